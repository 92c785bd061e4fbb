"""Several markers at once, beside `autograder class`, and with the server killed."""

import itertools
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Mark
from autograder.classroom.site.live.queues import alias_of
from tests.classroom.support import gradebook
from tests.site.support import RIGHT, Server, grade, seen, send, upload

KILLS = int(os.environ.get("SITE_KILLS", 4))
FULL = {"verdict": "full"}


def test_markers_never_meet_the_same_answer(server):
    pages = {link: send(link, "mark/Q1b") for link in server.links.values()}
    met = []
    while pages := {link: page for link, page in pages.items() if 'id="marking"' in page.text}:
        met += [page.path.rpartition("/")[2] for page in pages.values()]
        pages = {link: send(link, page.path, seen(page) | FULL) for link, page in pages.items()}
    assert len(met) == len(set(met)) == 7


def test_a_mark_that_was_not_seen_is_not_overwritten(server, cohort):
    (ann, ben), path = server.links.values(), f"mark/Q1b/{alias_of('adenine')}"
    first, second = send(ann, path), send(ben, path)
    assert "Ann has this answer open too" in second.text
    send(ann, path, seen(first) | FULL)
    refusal = send(ben, path, seen(second) | {"verdict": "zero"})
    assert refusal.status == 409 and all(
        each in refusal.text for each in ("Ann", "Gave 3", "Gave 0")
    )
    send(ben, path, seen(send(ben, path)) | {"verdict": "zero"})
    cohort.refresh()
    assert (cohort.marked("adenine", "Q1b").points, cohort.marked("adenine", "Q1b").who) == (
        0,
        "Ben",
    )


def test_one_of_two_identical_answers_keeps_a_mark_of_its_own(server, cohort):
    alone = send(server.link, f"mark/Q1b/{alias_of('guanine')}?alone=1")
    send(server.link, alone.path, seen(alone) | {"adjustment": "1"})
    other = send(server.link, f"mark/Q1b/{alias_of('cytosine')}")
    send(server.link, other.path, seen(other) | FULL)
    cohort.refresh()
    assert [cohort.marked(each, "Q1b").points for each in ("guanine", "cytosine")] == [1, 3]


def test_a_new_download_is_taken_in_while_the_site_runs(tmp_path):
    out = grade(tmp_path, {"a": upload(RIGHT, "Old."), "b": upload(RIGHT, "Other.")})
    with Server(out) as server:
        page = send(server.link, f"mark/Q1b/{alias_of('a')}")
        grade(tmp_path, {"a": upload(RIGHT, "New."), "late": upload(RIGHT, "Late.")})
        assert "A newer answer" in send(server.link, page.path, seen(page) | FULL).text
        page = send(server.link, page.path)
        assert "New." in page.text and "3 of 3 to mark" in page.text
        send(server.link, page.path, seen(page) | FULL)
        assert server.stop() == 0
    assert gradebook(out)["a"]["Q1b"] == "3"


def test_a_groups_answer_is_marked_once_and_a_held_total_is_released(tmp_path):
    (tmp_path / "groups.csv").write_text("student,group\na,Red\nb,Red\n")
    (tmp_path / "roster.csv").write_text("student\na\nb\nc\n")
    works = {"a": upload(RIGHT, "Ours."), "c": {"work.rar": b"Rar!", "composition.py": b""}}
    out = grade(tmp_path, works, groups=tmp_path / "groups.csv", roster=tmp_path / "roster.csv")
    with Server(out) as server:
        for question in ("Q1b", "Q1c"):
            page = send(server.link, f"mark/{question}")
            assert "2 of 2 to mark" in page.text
            for _ in range(2):
                page = send(server.link, page.path, seen(page) | FULL)
        page = send(server.link, "reports/c.html")
        assert "release the total" in page.text
        send(server.link, "release", seen(page) | {"student": "c"})
    assert [row["total"] for row in gradebook(out).values()] == ["11", "11", "4"]


def test_four_markers_lose_no_acknowledged_mark_when_the_server_is_killed(out):
    """SITE_KILLS=100 makes this the long form."""
    students = {"Ann": "adenine", "Ben": "alanine", "Cy": "glycine", "Di": "cytosine"}
    acknowledged, serial, chance = [], itertools.count(), random.Random(0)

    def mark_until_killed(marker, link, has_marked):
        path = f"mark/Q1b/{alias_of(students[marker])}"
        try:
            while True:
                form = seen(send(link, path)) | FULL | {"comment": f"Mark {next(serial)}"}
                assert send(link, path, form, follow=False).status == 303
                acknowledged.append((marker, students[marker], form["comment"]))
                has_marked.set()
        except (OSError, HTTPException):
            pass
        finally:
            has_marked.set()

    for _ in range(KILLS):
        with ThreadPoolExecutor(4) as pool, Server(out, *students) as server:
            events = [threading.Event() for _ in students]
            markers = pool.map(mark_until_killed, students, server.links.values(), events)
            for event in events:
                event.wait()
            time.sleep(chance.uniform(0, 0.2))
            server.stop(signal.SIGKILL)
            list(markers)
    with Cohort(out) as cohort:
        marks = ((a.who, d) for a in cohort.log.actions for d in a.decisions if isinstance(d, Mark))
        kept = {(who, mark.student, mark.comment) for who, mark in marks}
    assert len(acknowledged) >= 4 * KILLS and kept >= set(acknowledged)
    print(f"{len(acknowledged)} marks were acknowledged, across {KILLS} kills.")
