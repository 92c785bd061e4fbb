"""Building the zip: Otter generates it, and our scripts, engine and course go in."""

import contextlib
import json
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.layout import PACKAGE
from autograder.errors import GraderFault, Refused
from autograder.files import make_zip, write_tree
from autograder.release.gradescope import bundle
from autograder.release.gradescope.bundle import COURSE, DATA, ENGINE, LABEL, Label
from autograder.release.kit_files import read_tree
from autograder.reports.results_json import dumps
from autograder.verification.consistency import require_consistent

DISTRIBUTION = "biomodels-autograder"
SCRIPTS = Path(__file__).with_name("scripts")
LEFT_OUT = {"_course", "correct"}
DEFAULT_MINUTES = 10  # Gradescope's own default
MARGIN_SECONDS = 30
OTTER_CONFIG = {
    "plugins": ["autograder.release.gradescope.otter_plugin.Handover"],
    "print_summary": False,  # it would print what hidden rows hold
    "print_score": False,
}
EMPTY_NOTEBOOK = b'{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'
OTTER_INPUTS = {
    "otter_config.json": json.dumps(OTTER_CONFIG).encode(),
    "tests/placeholder.py": b"# Otter needs this folder. The checks are under course/.\n",
}
FOR_OTTERS_SETUP = ("environment.yml", "run_otter.py")
UNFINISHED = (
    "The grader could not start, or was stopped for lack of time or memory. "
    "The autograder's output on this page says which."
)


def build_zip(
    assignment: Assignment,
    out: Path,
    minutes: int = DEFAULT_MINUTES,
    check: bool = False,
    editions: Sequence[str] = (),
) -> str:
    """Write the zip to `out`. With `check`, only if it gives the reference full marks.

    `minutes` is the time-out set on Gradescope. Returns what the check found.
    """
    bundle.require_otter()
    if out.suffix != ".zip" or out.is_dir():
        raise Refused(f"--out {out}: give the name of a file that ends in .zip.")
    given = assignment.in_editions(editions)
    for edition in given:
        require_consistent(edition)
    files = pack(given) | _for_gradescope(assignment, minutes)
    verdict = ""
    if check:
        with tempfile.TemporaryDirectory() as folder:
            write_tree(Path(folder), files)
            ended = bundle.run_unpacked(Path(folder), "check", "--trust")
        if ended.returncode:
            raise GraderFault(f"No zip was written. {ended.stderr.strip()}")
        verdict = ended.stdout.strip()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as folder:
        partial = Path(folder, out.name)
        partial.write_bytes(make_zip(_from_otter(f"{assignment.name}.ipynb") | files))
        partial.chmod(0o600)  # without Landlock, only its permissions hide the solutions
        partial.replace(out)
    return verdict


def pack(editions: list[Assignment]) -> dict[str, bytes]:
    assignment = editions[0]
    name, data = assignment.name, assignment.chosen_data
    files = read_tree(PACKAGE, f"{ENGINE}/{PACKAGE.name}/")
    files |= read_tree(assignment.source, f"{COURSE}/solutions/{name}/")
    files = {path: files[path] for path in files if LEFT_OUT.isdisjoint(path.split("/"))}
    if assignment.manifest.libraries:
        files[f"{COURSE}/constraints.txt"] = assignment.course.pins.read_bytes()
    # The shipped set goes in even beside another: checks use it to recognise work done on it.
    files |= read_tree(assignment.course.root / "data" / name, f"{COURSE}/data/{name}/")
    if data.in_use != assignment.on_shipped_data().chosen_data.in_use:
        files |= {f"{DATA}/{name}/{file}": content for file, content in data.files.items()}
    label = Label(assignment=name, data=data.in_use, editions=[each.edition for each in editions])
    return files | {LABEL: label.model_dump_json().encode()}


def _from_otter(notebook: str) -> dict[str, bytes]:
    """With a notebook to choose, Otter puts up with any number of .py files.

    A second notebook stops it before any plugin is loaded, but one of the same name is overwritten
    in Otter's copy of the work. So this one has the name of the kit's.
    """
    from otter.generate import main as generate

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_tree(Path(folder), OTTER_INPUTS | {notebook: EMPTY_NOTEBOOK})
        generate(output_path="generated.zip", files=[notebook])
        with zipfile.ZipFile("generated.zip") as archive:
            names = set(archive.namelist()).difference(FOR_OTTERS_SETUP)
            return {name: archive.read(name) for name in names}


def _for_gradescope(assignment: Assignment, minutes: int) -> dict[str, bytes]:
    pins = assignment.course.root / "constraints.txt"
    if not pins.is_file():
        raise Refused(f"{pins} is missing. It pins the libraries that Gradescope installs.")
    needs = [line for line in metadata.requires(DISTRIBUTION) or [] if "extra ==" not in line]
    needs += assignment.manifest.libraries
    texts = {
        "requirements.txt": "".join(f"{line}\n" for line in needs),
        "unfinished.json": dumps(bundle.with_score(bundle.fault(UNFINISHED))),
    }
    for name in ("setup.sh", "run_autograder", "fetch_python.py"):
        texts[name] = (
            (SCRIPTS / name)
            .read_text("utf-8")
            # Python words its errors differently from one version to the next.
            .replace("@PYTHON@", f"{sys.version_info.major}.{sys.version_info.minor}")
            .replace("@SECONDS@", str(60 * minutes - MARGIN_SECONDS))
        )
    return {name: text.encode() for name, text in texts.items()} | {pins.name: pins.read_bytes()}
