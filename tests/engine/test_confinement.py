"""Code that looks around. It is aimed only at files, sockets and processes that the test made."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.errors import Refused
from autograder.grading.grader import Grader
from autograder.sandbox.confinement import without_private
from autograder.sandbox.launcher import NO_FORK, NO_LANDLOCK, Launcher
from tests.support import lost, said


@pytest.fixture
def attempt(grade):
    """What comes of one statement in a student's function."""

    def run(statement):
        code = f"import os, socket\ndef largest(values):\n    {statement}\n    return max(values)"
        result = grade({"sums.py": code})
        return said(result, "largest") if lost(result) else "allowed"

    return run


@pytest.mark.parametrize("name", ["sums.py", "checks/test_hidden.py", "answers.toml"])
def test_the_course_cannot_be_read(attempt, toy, name):
    assert "PermissionError" in attempt(f"open({str(toy.source / name)!r}).read()")


def test_another_students_folder_can_be_neither_read_nor_changed(attempt, hand_in):
    theirs = hand_in(name="classmate") / "sums.py"
    before = theirs.read_bytes(), theirs.stat().st_mode, theirs.stat().st_mtime
    for call in ("open(%r)", "open(%r, 'w')", "os.remove(%r)", "os.truncate(%r, 0)"):
        assert "PermissionError" in attempt(call % str(theirs))
    assert "PermissionError" in attempt(f"os.listdir({str(theirs.parent)!r})")
    attempt(f"os.chmod({str(theirs)!r}, 0); os.utime({str(theirs)!r}, (0, 0))")
    assert (theirs.read_bytes(), theirs.stat().st_mode, theirs.stat().st_mtime) == before


def test_the_results_file_cannot_be_written(attempt, tmp_path):
    assert "PermissionError" in attempt(f"open({str(tmp_path / 'results.json')!r}, 'w')")
    assert not (tmp_path / "results.json").exists()


def test_another_childs_scratch_folder_cannot_be_read(attempt, launcher):
    (launcher.root / "neighbour").mkdir()
    (launcher.root / "neighbour" / "work.py").write_text("")
    for statement in ("os.listdir('..')", "open('../neighbour/work.py')", "open('../new', 'w')"):
        assert "PermissionError" in attempt(statement)


@pytest.mark.parametrize("entry", ["environ", "mem", "cmdline", "fd/1"])
def test_the_graders_proc_entry_cannot_be_read(attempt, entry):
    assert "PermissionError" in attempt(f"open('/proc/{os.getpid()}/{entry}')")


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_a_loopback_server_cannot_be_reached(attempt, kind):
    with socket.socket(type=kind) as server:
        server.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            server.listen()
        statement = f"socket.socket(type={int(kind)}).connect({server.getsockname()})"
        assert "PermissionError" in attempt(statement)


def test_other_processes_cannot_be_signalled_or_limited(attempt):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        assert "PermissionError" in attempt(f"os.kill({bystander.pid}, 9)")
        assert "PermissionError" in attempt("os.kill(os.getppid(), 0)")
        limit = f"import resource; resource.prlimit({bystander.pid}, resource.RLIMIT_CPU, (0, 0))"
        assert "OSError" in attempt(limit)
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


def test_the_limits_and_the_process_group_cannot_be_left(attempt):
    assert "not allowed" in attempt("import resource as r; r.setrlimit(r.RLIMIT_AS, (-1, -1))")
    assert "PermissionError" in attempt("os.setpgid(0, 0)")


def test_installed_packages_are_cut_out_of_a_readable_folder(tmp_path):
    for name in ("python3.11/site-packages/course/a.py", "python3.11/os.py", "libm.so", "mine/b"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "link").symlink_to(tmp_path / "mine")
    readable = without_private([tmp_path], [tmp_path / "mine"])
    assert readable == [tmp_path / "libm.so", tmp_path / "python3.11/os.py"]


@pytest.mark.parametrize("public", [False, True])
def test_without_confinement_any_check_needs_trust(toy, hand_in, monkeypatch, public):
    monkeypatch.setenv(NO_FORK, "1")
    with Launcher() as launcher, pytest.raises(Refused, match="--trust"):
        Grader(launcher, toy, public).grade(hand_in())
    with Launcher(trusted=True) as launcher:
        assert Grader(launcher, toy).grade(hand_in()).percent == 100


def test_without_landlock_a_course_that_others_can_read_is_refused(toy, hand_in, monkeypatch):
    monkeypatch.setenv(NO_LANDLOCK, "1")
    open_to_all = [Path("/usr")]
    with Launcher(open_to_all) as launcher, pytest.raises(Refused, match="--trust"):
        Grader(launcher, toy).grade(hand_in())
