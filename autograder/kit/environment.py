"""Getting a Python that has the kit's packages. This imports only the standard library."""

import atexit
import gc
import importlib
import io
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from importlib import metadata
from pathlib import Path
from typing import Any

GRADER = Path(__file__).resolve().parents[2]
KIT = GRADER.parent
REQUIREMENTS, CONSTRAINTS = GRADER / "requirements.txt", GRADER / "constraints.txt"
VENV = KIT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
INSTALLED = VENV / "kit-constraints.txt"  # written last, so a set-up that was cut short is redone
HISTORY = ".history"  # in the kit: earlier versions, and what has passed, run and been packed
PIP_DESTINATIONS = {"PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON"}
PIP_LINES = 8  # of what it says when it fails; the reason comes last
NOTEBOOK_PACKAGES = VENV / f"notebook-{sys.implementation.cache_tag}"
# In a notebook's own Python. Of any other package, the pinned major version will do.
OLDEST = {"matplotlib": (3, 10), "pydantic": (2, 9), "rich": (13,)}


def start() -> int:
    """Where `grade.py` begins: in this Python if it has the kit's packages, or else in `.venv`."""
    try:
        return run("commands") if is_ready() else run_in_own([str(KIT / "grade.py"), *sys.argv[1:]])
    except KeyboardInterrupt:
        return 130


def run(program: str) -> int:
    """Calls that module's `main`. The launcher comes first, to warm up during the imports."""
    set_up_process()
    from autograder.sandbox.launcher import Launcher

    # It is the student's own code on their own machine, and there is nothing here to hide.
    with Launcher(trusted=True) as launcher:
        launcher.expect(path.read_bytes() for path in GRADER.glob("stubs/*.py"))
        return int(importlib.import_module(f"autograder.kit.{program}").main(launcher))


def set_up_process() -> None:
    """What `grade.py` and `autograder` each do before numpy is imported."""
    # The reference then adds up numbers in the same order as the children, on any machine.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Imports make many objects and little garbage; collecting it slows the start and the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def is_ready() -> bool:
    """Whether this Python is the kit's own, or has the same versions of its packages."""
    try:
        found = {name: metadata.version(name) for name in REQUIREMENTS.read_text("utf-8").split()}
    except metadata.PackageNotFoundError:
        if _is_own():
            INSTALLED.unlink(missing_ok=True)
        return False
    return all(found[name] in pins(name) for name in found) or (_is_own() and _is_set_up())


def pins(package: str) -> list[str]:
    """Its pinned versions. It may have one for each version of Python."""
    line = rf"(?im)^{package.replace('-', '[-_.]')} *== *([^\s;#]+)"
    return re.findall(line, CONSTRAINTS.read_text("utf-8"))


def manifest() -> dict[str, Any]:
    (path,) = GRADER.glob("solutions/*/assignment.toml")
    return tomllib.loads(path.read_text("utf-8"))


def run_in_own(arguments: list[str]) -> int:
    """Run `python ARGUMENTS` in the kit's own environment, which is set up first if need be."""
    if not _is_set_up() and (trouble := _set_up()):
        print(f"\nThe set-up failed. {trouble} Then run this again.", file=sys.stderr)
        return 2
    return subprocess.call([str(PYTHON), "-P", *arguments])


def _is_own() -> bool:
    return Path(sys.prefix).resolve() == VENV.resolve()


def _is_set_up() -> bool:
    done = PYTHON.exists() and INSTALLED.exists()
    return done and INSTALLED.read_bytes() == CONSTRAINTS.read_bytes()


def _set_up() -> str | None:
    print("Setting up .venv. This needs the internet and takes a minute, once.", file=sys.stderr)
    if not PYTHON.exists() or not _can_import("pip"):
        if os.path.lexists(PYTHON) and not PYTHON.exists():
            return "The Python that made .venv is gone. Delete the folder .venv."
        if subprocess.call([sys.executable, "-P", "-m", "venv", str(VENV)]):
            return (
                "If there is a folder .venv, delete it. On Debian or Ubuntu, install python3-venv."
            )
    if trouble := install(str(PYTHON), ["-r", str(REQUIREMENTS)]):
        return trouble
    # pip's own settings can send packages anywhere, and it then reports success.
    if not _can_import("pytest"):
        return "pip put the packages outside .venv. `pip config list` shows the setting to remove."
    INSTALLED.write_bytes(CONSTRAINTS.read_bytes())
    return None


def _can_import(package: str) -> bool:
    command = [str(PYTHON), "-P", "-c", f"import {package}"]
    return subprocess.run(command, capture_output=True).returncode == 0


def install(python: str, arguments: list[str]) -> str | None:
    """Have pip install the pinned versions. If it fails, gives its reason and what to do."""
    command = [python, "-P", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    command += ["--no-user", "--only-binary=:all:", "-c", str(CONSTRAINTS), *arguments]
    environment = {name: os.environ[name] for name in os.environ.keys() - PIP_DESTINATIONS}
    with tempfile.TemporaryDirectory() as folder:
        (log := Path(folder, "log")).touch()
        done = subprocess.run([*command, "--log", log], env=environment, capture_output=True)
        # Only there does pip tell of it. On the screen, it blames conflicting versions.
        refusal = re.search(r"Could not fetch URL \S+ ((?!404)\d{3} .*)", log.read_text("latin-1"))
    if done.returncode == 0:
        return None
    if refusal:
        return f"The package index refused: {refusal[1]}\nTry later, or on another network."
    lines = (done.stdout + done.stderr).decode(errors="replace").strip().splitlines()
    said = "\n  ".join(lines[-PIP_LINES:])
    if re.search("connection|proxy|ssl|timed out", said, re.IGNORECASE):
        advice = "Check your internet connection."
    elif re.search("No matching distribution|ResolutionImpossible", said):
        advice = (
            "If your Python is newer than 3.13, delete the folder .venv and use an older one. "
            "If not, show this to the course staff."
        )
    else:
        advice = "Mend that, or show it to the course staff."
    return f"pip says:\n  {said}\n{advice}"


def install_missing() -> str | None:
    """Into the kit, as a notebook's own Python is never changed. If that fails, gives why."""
    if not (names := missing()):
        return None
    print(f"Installing {', '.join(names)} for the kit. This needs the internet, once.", flush=True)
    return install(sys.executable, ["--target", str(NOTEBOOK_PACKAGES), "--upgrade", *names])


def missing() -> list[str]:
    """The packages that the checks need, and that are absent or too old for them."""
    libraries = manifest().get("libraries", [])

    def will_do(name: str) -> bool:
        found = metadata.distributions(name=name, path=[str(NOTEBOOK_PACKAGES), *sys.path])
        installed = next((_numbers(each.version) for each in found), ())
        pinned = list(map(_numbers, pins(name)))
        if name in libraries:  # another version could give other results than the grader's
            return installed in pinned
        return installed >= OLDEST.get(name, max(pinned, default=(0,))[:1])

    return [name for name in REQUIREMENTS.read_text("utf-8").split() if not will_do(name)]


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
