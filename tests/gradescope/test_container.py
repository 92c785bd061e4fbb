"""`setup.sh` and `run_autograder`, in a temporary root."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from autograder.files import write_tree
from autograder.release.gradescope.bundle import STAFF_ROW
from autograder.reports import results_json
from tests.gradescope.helpers import Container, findings, shown_to_students, spying

SYSTEM_PYTHON = Path("/usr/bin/python{}.{}".format(*sys.version_info))
PACKAGES = Path(sysconfig.get_path("purelib"))
# Each module has a process of its own, and these two would not fit side by side.
HOLDING = b"""
def display_dict(*arguments, hoard=[]):
    if not hoard:
        hoard.append(b"x" * 300 * 2**20)
"""
HUNGRY = b"""
def generate_HMM_sequence(*arguments):
    hoard = []
    while True:
        hoard.append(b"x" * 2**24)
"""


@pytest.fixture
def container(zip_of):
    with tempfile.TemporaryDirectory() as root:  # pytest's own folders are closed to other users
        yield Container(Path(root), zip_of("markov"))


@pytest.fixture
def ready(container):
    container.python.symlink_to(sys.prefix)
    return container


def assert_is_a_fault(results):
    assert results["score"] == 0
    assert results["extra_data"]["status"] == "grader fault"
    assert "fault of the grader" in results["output"] and "not a mark" in results["output"]


def open_to_all(folder):
    return all(path.stat().st_mode & 0o001 for path in (folder, *folder.parents))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give student code its own user")
@pytest.mark.skipif(
    not (SYSTEM_PYTHON.exists() and open_to_all(PACKAGES)),
    reason=f"other users need to read {SYSTEM_PYTHON} and this environment's packages",
)
def test_rehearsal_as_root_without_landlock(container, perfect, grader_of):
    # Nothing is downloaded: Python is in place, pip finds the pins met, and apt-get is a dummy.
    subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", container.python], check=True)
    (packages,) = container.python.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(str(PACKAGES))
    (container.root / "apt-get").symlink_to(shutil.which("true"))
    container.environment |= {
        "PATH": f"{container.root}:{os.environ['PATH']}",
        "PIP_NO_INDEX": "1",
        "AUTOGRADER_NO_LANDLOCK": "1",
    }
    ended = container.set_up()
    assert ended.returncode == 0, ended.stderr
    assert "The reference solution gets all" in ended.stdout

    private = [
        container.source / "course/solutions/markov/language.py",
        container.source / "course/solutions/markov/checks/test_hidden.py",
        *(container.source, container.results, container.results.parent, container.upload),
        *(container.home / "submission_metadata.json", container.home / "submission"),
    ]
    control = container.python / "pyvenv.cfg"
    files = spying(perfect("markov"), list(map(str, [*private, control])))
    files["language.py"] += HOLDING
    files["generate_HMM_sequence.py"] += HUNGRY
    results = container.grade(files)

    assert results["extra_data"]["confinement"] == "own user"
    assert findings(results) == [*["PermissionError"] * len(private), "READ"]
    assert 300 < container.peak_mb < 768
    assert container.printed == ""
    expected = results_json.results(grader_of("markov").grade(container.home / "submission"))
    assert results["score"] == expected["score"] > 0
    for row, same in zip(results["tests"], expected["tests"], strict=True):
        assert row == same or "spied" in row["output"]


def test_a_failed_set_up_is_a_fault(container):
    assert_is_a_fault(container.grade({}))
    assert "the log of the image's build" in container.printed


def test_a_killed_grader_is_a_fault(ready):
    def kill_grader(processes):
        for process in processes:
            if process.name() == "python":
                process.kill()

    assert_is_a_fault(ready.grade({}, kill_grader))
    assert "killed" in ready.printed


def test_the_grader_stops_before_gradescope_would(ready):
    script = ready.home / "run_autograder"
    script.write_text(script.read_text().replace("570", "1"))
    write_tree(ready.source, {"engine/autograder/__init__.py": b"import time; time.sleep(60)"})
    assert_is_a_fault(ready.grade({}))
    assert "ran out of time" in ready.printed


def test_the_cause_of_a_fault_is_for_staff_alone(ready):
    broken = b"print('secret print')\nraise KeyError('secret input')\n"
    write_tree(ready.source, {"course/solutions/markov/checks/test_hidden.py": broken})
    results = ready.grade({})
    assert_is_a_fault(results)
    assert "secret" not in shown_to_students(results) + ready.printed
    (row,) = results["tests"]
    assert (row["name"], row["visibility"]) == (STAFF_ROW, "hidden")
    assert "secret input" in row["output"] and "secret print" in row["output"]


def test_work_on_other_data_is_refused(ready):
    stamp = {"assignment": "markov", "data": "0123456789ab", "practice": False}
    results = ready.grade({"data-stamp.json": json.dumps(stamp).encode()})
    assert (results["score"], results["tests"]) == (0, [])
    assert results["extra_data"]["status"] == "refused"
    assert "not a mark" in results["output"] and "done on other data" in results["output"]
