"""Several workers, here and on a cluster, and what a kill leaves."""

import multiprocessing
import os
import signal
import subprocess
import sys

import pytest

from autograder.classroom.batch import grading
from autograder.classroom.model.store import Store
from autograder.errors import Refused
from tests.classroom.support import PARTLY, RIGHT, gradebook, work

SLOW = b"import time\ntime.sleep(0.1)\n"
CODES = {f"s{n}": PARTLY if n % 3 else RIGHT for n in range(10)}
FILES = {n: c for s, code in CODES.items() for n, c in work(f"{s}/", SLOW + code).items()}
SCORES = {student: "6" if code == RIGHT else "1" for student, code in CODES.items()}


def scores(out):
    return {student: row["score"] for student, row in gradebook(out).items()}


@pytest.fixture
def after_third(monkeypatch):
    """Has something happen as the third result is stored."""

    def arrange(action):
        put, stored = Store.put, []

        def put_and_act(store, key, record):
            put(store, key, record)
            stored.append(key)
            if len(stored) == 3:
                action()

        monkeypatch.setattr(Store, "put", put_and_act)
        return stored

    return arrange


def test_a_killed_worker_process_costs_nothing(run, out, after_third):
    killed = []

    def kill_one():
        killed.append(multiprocessing.active_children()[0])
        killed[0].kill()

    after_third(kill_one)
    run(FILES, jobs=2)
    assert scores(out) == SCORES and killed[0].exitcode == -signal.SIGKILL
    assert not multiprocessing.active_children()


def test_workers_import_nothing_from_the_working_folder(run, out, tmp_path, monkeypatch):
    for name in ("pickle", "struct", "signal", "multiprocessing"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('stray')")
    monkeypatch.chdir(tmp_path)
    run(work("ann/"), jobs=2)
    assert scores(out) == {"ann": "6"}


def test_a_worker_with_another_version_is_refused(run, monkeypatch):
    monkeypatch.setattr(grading, "grader_digest", lambda *arguments: "another")
    with pytest.raises(Refused, match="another version"):
        run(work("ann/"), jobs=2)


KILL_IN_THIRD_WRITE = """
import os, pathlib, sys
from autograder.cli import main
from autograder.classroom.model.store import Store
phase = sys.argv.pop(1)
owner, name = (Store, "put") if phase == "grading" else (pathlib.Path, "replace")
original, calls = getattr(owner, name), []
def fatal(*arguments):
    if phase != "writing" or "reports" in str(arguments[0]):
        calls.append(1)
    return os.kill(os.getpid(), 9) if len(calls) == 3 else original(*arguments)
setattr(owner, name, fatal)
main()
"""


@pytest.mark.parametrize(("phase", "kept"), [("keeping", 0), ("grading", 2), ("writing", 10)])
def test_a_killed_run_resumes(run, out, gc, download_of, phase, kept):
    arguments = ["class", "gc", download_of(FILES), "--out", out, "--course", gc.course.root, "-j1"]
    command = [sys.executable, "-c", KILL_IN_THIRD_WRITE, phase, *arguments]
    assert subprocess.run(command, timeout=120).returncode == -signal.SIGKILL
    assert all(page.read_text().rstrip().endswith("</html>") for page in out.rglob("*.html"))
    resumed = run(FILES)
    assert (resumed.snapshot.reused, resumed.snapshot.graded_now) == (kept, 10 - kept)
    assert scores(out) == SCORES and not list(out.rglob("*.partial"))


def test_a_cluster_that_loses_a_worker_gives_the_same_gradebook(run, out, after_third, tmp_path):
    distributed = pytest.importorskip("distributed")
    run(FILES)
    local = (out / "gradebook.csv").read_bytes()
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        address, pid = client.run(os.getpid).popitem()
        stored = after_third(lambda: os.kill(pid, signal.SIGKILL))
        run(FILES, cluster=cluster.scheduler_address, regrade=True)
        assert address not in client.nthreads()
    assert len(stored) == 10 and (out / "gradebook.csv").read_bytes() == local
