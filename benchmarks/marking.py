"""Saving a mark and showing the next answer, beside an unchanged rerun of `autograder class`."""

import re
import subprocess
import sys
import time
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from statistics import median, quantiles
from unittest import mock
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from autograder.classroom.batch import workers
from autograder.classroom.batch.job import Job
from autograder.classroom.batch.record import make_record
from autograder.classroom.marking import actions
from autograder.classroom.run import run_class
from autograder.classroom.settings import Options
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.files import write_tree
from autograder.result import Result
from autograder.submission.locating import locate
from benchmarks.classes import made_up
from benchmarks.timing import seconds
from benchmarks.yardstick import Yardstick

NAME, SIZES, GRADED = "markov", (100, 1000), 10
ROUNDS, MARKS, PAUSE_SECONDS = 3, 40, 0.25  # long enough for the files to be rewritten meanwhile


def marking(course: Course, folder: Path, yardstick: Yardstick | None = None) -> None:
    assignment, download = Assignment(course, NAME), made_up(course, NAME, GRADED, folder)
    with run_class(Options(NAME, download, folder / "marking-few", jobs=2)).cohort as cohort:
        results = [details.result for details in map(cohort.details, cohort.students) if details]
    outs = {size: folder / f"marking-{size}-out" for size in SIZES}
    reruns = {}
    for size, out in outs.items():
        many = folder / f"marking-{size}"
        _copy_students(download, many, size)
        _grade_and_half_mark(assignment, many, out, results)
        command: list[object] = ["autograder", "class", NAME, many, "--out", out]
        seconds(command, folder)  # which takes the marks in
        reruns[size] = median(seconds(command, folder) for _ in range(3))
    # The sizes take turns, so that a change in the machine's load falls on both.
    times: dict[int, list[float]] = {size: [] for size in SIZES}
    for item, size in product(assignment.manifest.written[-ROUNDS:], SIZES):
        times[size] += _time_marks(outs[size], f"Q{item.id}")
    typical = {size: median(times[size]) for size in SIZES}
    for size, rerun in reruns.items():
        print(
            f"{size:,} students: a mark and the next answer take {1000 * typical[size]:.1f} ms "
            f"(95% within {1000 * quantiles(times[size], n=20)[-1]:.1f} ms), "
            f"1/{rerun / typical[size]:.0f} of an unchanged rerun ({rerun:.1f} s)"
        )
    few, most = SIZES
    print(f"At {most:,} a mark takes {typical[most] / typical[few]:.2f} times as long as at {few}")


def _copy_students(download: Path, many: Path, size: int) -> None:
    """Each copy has answers of its own."""
    works = [
        {p.name: p.read_bytes() for p in work.iterdir()} for work in sorted(download.iterdir())
    ]
    for number, files in enumerate(islice(cycle(works), size)):
        own = f".\nSo says student {number}.\n\n## ".encode()
        write_ups = {
            name: (content + b"\n## ").replace(b".\n\n## ", own).removesuffix(b"\n## ")
            for name, content in files.items()
            if name.startswith("README")
        }
        write_tree(many / f"student{number:04}", files | write_ups)


def _grade_and_half_mark(
    assignment: Assignment, many: Path, out: Path, results: list[Result]
) -> None:
    reuse = partial(reuse_results, assignment, results)
    with mock.patch.object(workers, "grade_here", reuse):
        cohort = run_class(Options(NAME, many, out)).cohort
    with cohort:
        for question in islice(cohort.paper.written, len(cohort.paper.written) // 2):
            actions.mark(cohort, "Benchmark", cohort.authors, question, full=True)


def reuse_results(
    assignment: Assignment,
    results: list[Result],
    jobs: int,
    job: Job,
    uploads: workers.Uploads,
    deliver: workers.Deliver,
) -> None:
    """In place of grading: each copy has the result of its original."""
    for (key, files), result in zip(uploads, cycle(results)):
        deliver(key, make_record(assignment, locate(assignment, files), result))


def _time_marks(out: Path, question: str) -> list[float]:
    program, browser = Path(sys.executable).with_name("autograder"), build_opener(ProxyHandler({}))
    command = [str(program), "mark", str(out), "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line.split()[-1] for line in server.stdout or [] if "http://" in line)
            reply = browser.open(f"{link}mark/{question}")
            page, times = reply.read().decode(), []
            for _ in range(MARKS):
                [seen] = re.findall(r'name="seen" value="(.*?)"', page)
                form = urlencode({"seen": seen, "verdict": "full"}).encode()
                started = time.perf_counter()
                reply = browser.open(reply.url, form)
                page = reply.read().decode()
                times.append(time.perf_counter() - started)
                time.sleep(PAUSE_SECONDS)
        finally:
            server.terminate()
            server.communicate()
    return times
