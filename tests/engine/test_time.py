"""A student pays for their own code's time, and for nothing else. The toy's limit is one second."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from autograder.course.assignment import Assignment
from autograder.grading.grader import Grader
from autograder.reports import results_json
from autograder.sandbox import clock
from tests.support import autograder, lost, said

WORK = """
import os, signal, subprocess, sys, threading, time
def work(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass
"""


def largest(statement):
    """The statement runs in one call, that of the public check."""
    code = f"def largest(v):\n    if v == [1, 5, 2]: {statement}\n    return max(v)\n"
    return {"sums.py": WORK + code}


def changed(course, file, old, new):
    path = course.source("toy") / file
    path.write_text(path.read_text().replace(old, new))
    return Assignment(course, "toy")


def test_a_pause_past_every_limit_changes_no_mark(toy_copy, hand_in, tmp_path):
    changed(toy_copy, "assignment.toml", "call_seconds = 1", "call_seconds = 1, total_seconds = 2")
    work, results = hand_in(largest("open('begun', 'w'); work(0.4)")), tmp_path / "results.json"
    command = ["grade", "toy", work, "--course", toy_copy.root, "--json", results]
    with subprocess.Popen(
        [sys.executable, "-m", "autograder", *command], env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as grader:
        while grader.poll() is None and not list(tmp_path.glob("autograder-*/*/begun")):
            time.sleep(0.02)
        grader.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        assert grader.poll() is None
        grader.send_signal(signal.SIGCONT)
    assert json.loads(results.read_text())["score"] == 11


def test_waiting_for_a_core_costs_nothing(toy_grader, hand_in, launcher):
    server, core = psutil.Process(launcher.server.pid), [min(os.sched_getaffinity(0))]
    with ExitStack() as undo:
        undo.callback(server.cpu_affinity, server.cpu_affinity())
        server.cpu_affinity(core)
        for _ in range(7):
            # Each in a session of its own, as the kernel may share a core out by session.
            spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 20: pass"]
            rival = undo.enter_context(psutil.Popen(spin, start_new_session=True))
            undo.callback(rival.kill)
            rival.cpu_affinity(core)
        assert not lost(toy_grader.grade(hand_in(largest("work(0.7)"))))


@pytest.mark.parametrize(
    "statement",
    [
        "work(1.3)",
        "time.sleep(60)",
        "threading.Event().wait()",
        "os.read(os.pipe()[0], 1)",
        "[time.sleep(0.01) for _ in range(10**5)]",
        "subprocess.run([sys.executable, '-c', 'while True: pass'])",
        "subprocess.run(['/bin/sleep', '60'])",
    ],
)
def test_own_work_sleep_and_blocking_all_end_at_the_limit(grade, statement):
    result = grade(largest(statement))
    assert "time limit of 1 seconds" in said(result, "largest") and not result.faulty
    timed_out = results_json.results(result)["extra_data"]["timed_out"]
    assert timed_out == ["largest: Picks one of three"]


def test_waiting_for_ones_own_thread_is_not_charged_twice(grade):
    threaded = "t = threading.Thread(target=work, args=[0.75]); t.start(); t.join()"
    assert not lost(grade(largest(threaded)))


def test_the_total_limit_counts_the_students_own_time(launcher, toy_copy, hand_in):
    toy = changed(toy_copy, "assignment.toml", "call_seconds = 1", "total_seconds = 1")
    code = WORK + "def largest(v): return work(0.2) or max(v)"
    assert "total time limit" in said(Grader(launcher, toy).grade(hand_in({"sums.py": code})))


def test_a_slow_stand_in_is_not_charged_to_its_caller(launcher, toy_copy, hand_in):
    slow = "if values[0] == -1: work(0.4)\n    return sum(values)"
    changed(toy_copy, "sums.py", "def total", f"{WORK}\ndef total")
    toy = changed(toy_copy, "sums.py", "return sum(values)", slow)
    code = """
def total(v): return None
def mean(v):
    if len(v) == 5: [total([-1, n]) for n in range(4)]
    return total(v) / len(v)"""
    assert lost(Grader(launcher, toy).grade(hand_in({"sums.py": code}))) == {"total"}


def test_the_cost_of_reaching_a_stand_in_is_not_charged(launcher, toy_copy, hand_in):
    toy = changed(toy_copy, "assignment.toml", "call_seconds = 1", "call_seconds = 0.3")
    code = """
def total(v): return None
def mean(v):
    many = list(range(200_000))
    if len(v) == 5: [total(many) for _ in range(15)]
    return total(v) / len(v)"""
    assert lost(Grader(launcher, toy).grade(hand_in({"sums.py": code}))) == {"total"}


def test_a_loop_that_only_calls_a_stand_in_ends(launcher, toy_copy, hand_in):
    toy = changed(toy_copy, "assignment.toml", "call_seconds = 1", "call_seconds = 0.1")
    code = "def total(v): return None\ndef mean(v):\n    while True: total(v)"
    result = Grader(launcher, toy).grade(hand_in({"sums.py": code}))
    assert lost(result) == {"total", "mean"} and not result.faulty


def test_a_child_that_neither_runs_nor_sleeps_gives_no_mark(grade, monkeypatch):
    monkeypatch.setattr(clock, "PATIENCE_SECONDS", 0.5)
    result = grade(largest("os.kill(os.getpid(), signal.SIGSTOP)"))
    assert result.faulty and "score" not in results_json.results(result)
    assert "cannot be told" in said(result, "largest")


@pytest.mark.parametrize(("load", "verdict"), [(0, "time limit"), (100, "cannot be told")])
def test_off_linux_sleep_is_told_by_a_free_core(grade, monkeypatch, load, verdict):
    monkeypatch.setattr(clock, "HAS_STATES", False)
    monkeypatch.setattr(clock, "PATIENCE_SECONDS", 2)
    monkeypatch.setattr(psutil, "cpu_percent", lambda percpu: [100, load])
    assert verdict in said(grade(largest("time.sleep(60)")), "largest")


def test_under_wine_a_loop_is_timed_by_its_threads(grade, monkeypatch):
    monkeypatch.setattr(clock, "HAS_STATES", False)
    monkeypatch.setattr(clock, "IS_WINE", True)
    monkeypatch.setattr(psutil, "cpu_percent", lambda percpu: [100, 100])
    monkeypatch.delattr(psutil.Process, "cpu_times")
    assert "time limit" in said(grade(largest("work(3)")), "largest")


def test_staff_hear_of_a_time_out_in_a_hidden_check(toy_course, hand_in):
    work = hand_in({"sums.py": "def largest(v):\n    while len(v) > 3: pass\n    return max(v)"})
    graded = autograder("grade", "toy", work, "--course", toy_course.root)
    assert "Staff: largest ran past a time limit." in graded.stdout
