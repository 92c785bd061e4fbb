"""The log of decisions: what it keeps, and when."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.classroom.model.decisions import Bonus
from autograder.classroom.model.log import LOG_FILE, DecisionLog
from autograder.errors import Refused

STUDENTS = ["ann", "bo", "cy"]
RECORD_FOR_EVER = """
import itertools, pathlib, sys
from autograder.classroom.model.decisions import Bonus
from autograder.classroom.model.log import DecisionLog
log = DecisionLog(pathlib.Path(sys.argv[1]))
for points in range(10_000):
    both = [Bonus(student=student, points=points, reason="") for student in ("ann", "bo")]
    print(log.record("Ann", "", both).id, flush=True)
"""


def bonus(student, points):
    return Bonus(student=student, points=points, reason="")


def points_in(log):
    return {s: entry.decision.points for s in STUDENTS if (entry := log.latest(Bonus, s, ""))}


GRANTS = st.dictionaries(st.sampled_from(STUDENTS), st.floats(0, 10), min_size=1)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.booleans(), GRANTS | st.integers(0, 9)), max_size=8))
def test_it_holds_what_was_done_and_not_undone(tmp_path_factory, steps):
    folder, done = tmp_path_factory.mktemp("log"), {}
    with DecisionLog(folder) as first, DecisionLog(folder) as second:
        for is_first, step in steps:
            log = first if is_first else second
            if isinstance(step, dict):
                done[log.record("Ann", "", [bonus(*each) for each in step.items()]).id] = step
            elif done.get(step, {}).keys() - {s for id in done if id > step for s in done[id]}:
                assert log.undo(step, "Bo").undoes == step  # as some of it is still in force
                del done[step]
            else:
                with pytest.raises(Refused):
                    log.undo(step, "Bo")
        first.refresh(), second.refresh()
        expected = {student: points for step in done.values() for student, points in step.items()}
        with DecisionLog(folder) as reopened:
            assert points_in(first) == points_in(second) == points_in(reopened) == expected
            assert reopened.actions == first.actions
            kept = [a.id for a in reopened.actions if not (a.undoes or reopened.is_undone(a.id))]
            assert kept == sorted(done)


def test_threads_and_connections_lose_nothing(tmp_path):
    with DecisionLog(tmp_path) as first, DecisionLog(tmp_path) as second:

        def record(points):
            return (first, second)[points % 2].record("Ann", "", [bonus("ann", points)])

        with ThreadPoolExecutor(4) as pool:
            actions = list(pool.map(record, range(40)))
        first.refresh()
        assert sorted(actions, key=lambda action: action.id) == first.actions
        assert [action.decisions[0].points for action in actions] == list(range(40))


def test_a_kill_loses_no_action_that_was_acknowledged(tmp_path):
    command = [sys.executable, "-c", RECORD_FOR_EVER, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        acknowledged = [int(writer.stdout.readline()) for _ in range(20)]
        writer.kill()
        acknowledged += map(int, writer.stdout)
    with DecisionLog(tmp_path) as log:
        assert len(log.actions) >= acknowledged[-1]
        assert set(points_in(log).values()) == {len(log.actions) - 1}


def test_nothing_in_it_can_be_changed(tmp_path):
    with DecisionLog(tmp_path) as log, closing(sqlite3.connect(tmp_path / LOG_FILE)) as db:
        log.record("Ann", "", [bonus("ann", 1)])
        for statement in ("DELETE FROM actions", "UPDATE actions SET who = 'Bo'"):
            with pytest.raises(sqlite3.IntegrityError):
                db.execute(statement)


@pytest.mark.parametrize("trouble", ["max_page_count = 1", "query_only = 1"])
def test_a_full_or_read_only_disk_is_named_and_saves_nothing_by_halves(tmp_path, trouble):
    with DecisionLog(tmp_path) as log:
        log.record("Ann", "", [bonus("ann", 1)])
        log._db.run(f"PRAGMA {trouble}")
        with pytest.raises(Refused, match="disk full, or the folder read-only"):
            log.record("Ann", "", [bonus("ann", 2)] * 1000)
        assert points_in(log) == {"ann": 1}
        log._db.run("PRAGMA max_page_count = 1000"), log._db.run("PRAGMA query_only = 0")
        assert log.record("Ann", "", [bonus("ann", 3)]).id == 2


def test_a_newer_or_damaged_log_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / LOG_FILE)) as db:
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(Refused, match="newer"):
        DecisionLog(tmp_path)
    (tmp_path / LOG_FILE).write_text("not a database" * 100)
    with pytest.raises(Refused, match="put back its latest copy"):
        DecisionLog(tmp_path)
