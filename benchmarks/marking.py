"""The site, one more upload and further attempts, beside an unchanged rerun of `autograder class`.

Pages are timed by the clock. Runs are timed by the processor, which a busy machine does not slow.
"""

import re
import shutil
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
from autograder.classroom.batch.record import make_record
from autograder.classroom.batch.workers import Job
from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.summaries import Record
from autograder.classroom.run import run_class
from autograder.classroom.settings import Options
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.files import write_tree
from autograder.result import Result
from autograder.submission.locating import locate
from benchmarks.classes import made_up
from benchmarks.timing import processor_seconds
from benchmarks.yardstick import Yardstick

NAME, SIZES, GRADED, ATTEMPTS = "markov", (100, 1000), 10, 5
ROUNDS, MARKS, PAUSE_SECONDS = 3, 40, 0.25  # long enough for the files to be rewritten meanwhile


def marking(course: Course, folder: Path, yardstick: Yardstick | None = None) -> None:
    assignment, download = Assignment(course, NAME), made_up(course, NAME, GRADED, folder)
    with run_class(Options(NAME, download, folder / "marking-few", jobs=2)).cohort as cohort:
        results = [details.result for details in map(cohort.details, cohort.students) if details]
    outs = {size: folder / f"marking-{size}" for size in SIZES}
    records: dict[int, list[Record]] = {size: [] for size in SIZES}

    def hand_in(size: int, attempt: int) -> float:
        _copy_students(assignment, download, many := _download(outs[size], attempt), size, attempt)
        started = time.process_time()
        reuse = partial(_reuse_records, assignment, results, records[size])
        with mock.patch.object(workers, "grade", reuse):
            run_class(Options(NAME, many, outs[size])).cohort.close()
        return time.process_time() - started

    reruns = {}
    for size, out in outs.items():
        hand_in(size, attempt=1)
        with Cohort(out) as cohort:
            for question in islice(cohort.paper.written, len(cohort.paper.written) // 2):
                Staff(cohort, "Benchmark").mark(cohort.authors, question, full=True)
        _class_seconds(out)  # which writes the marks out
        reruns[size] = median(_class_seconds(out, _download(out, 1)) for _ in range(ROUNDS))
    _report_pages(assignment, outs, reruns)
    _report_one_upload(download, outs[SIZES[-1]], SIZES[-1])
    for size, out in outs.items():
        megabytes = _megabytes(out)
        added = ", ".join(f"{hand_in(size, each):.1f}" for each in range(2, ATTEMPTS + 1))
        rerun = _class_seconds(out, _download(out, ATTEMPTS))
        print(
            f"{size:,} students: further attempts take {added} s, less their grading. With "
            f"{ATTEMPTS} each, an unchanged rerun takes {rerun:.1f} s, {rerun / reruns[size]:.2f} "
            f"times as long, and {megabytes:.0f} MB have become {_megabytes(out):.0f} MB"
        )


def _report_pages(assignment: Assignment, outs: dict[int, Path], reruns: dict[int, float]) -> None:
    # The sizes take turns, so that a change in the machine's load falls on both.
    marks: dict[int, list[float]] = {size: [] for size in SIZES}
    pages: dict[int, list[float]] = {size: [] for size in SIZES}
    for item, size in product(assignment.manifest.written[-ROUNDS:], SIZES):
        _time_site(outs[size], f"Q{item.id}", marks[size], pages[size])
    for size, rerun in reruns.items():
        for what, times in (("a mark and the next answer", marks), ("the class page", pages)):
            typical, slow = (
                median(times[size]),
                quantiles(times[size], n=20, method="inclusive")[-1],
            )
            print(
                f"{size:,} students: {what} {1000 * typical:.1f} ms (95% within "
                f"{1000 * slow:.1f} ms), 1/{rerun / typical:.0f} of an unchanged rerun "
                f"({rerun:.1f} s)"
            )


def _report_one_upload(download: Path, out: Path, size: int) -> None:
    added, reruns, graded = [], [], []
    for number, work in enumerate(sorted(download.iterdir())[:ROUNDS], start=size):
        late = out.with_name(f"latecomer-{number}")
        own = shutil.copytree(work, late / f"student{number:04}")
        reruns.append(_class_seconds(out, _download(out, 1)))
        added.append(_class_seconds(out, late))
        graded.append(processor_seconds(["autograder", "grade", NAME, own], late))
    one, rerun, grading = map(median, (added, reruns, graded))
    print(
        f"Adding one upload takes {one:.1f} s, {one / (rerun + grading):.2f} of an unchanged rerun "
        f"({rerun:.1f} s) and one grading ({grading:.1f} s)"
    )


def _class_seconds(out: Path, *download: Path) -> float:
    return processor_seconds(["autograder", "class", NAME, *download, "--out", out], out.parent)


def _download(out: Path, attempt: int) -> Path:
    return out.with_name(f"{out.name}-download-{attempt}")


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*")) / 2**20


def _copy_students(assignment: Assignment, few: Path, many: Path, size: int, attempt: int) -> None:
    """Each copy of the `few` has answers of its own, and its code changes with each attempt."""
    works = [{p.name: p.read_bytes() for p in work.iterdir()} for work in sorted(few.iterdir())]
    for number, files in enumerate(islice(cycle(works), size)):
        own = f".\nSo says student {number}.\n\n## ".encode()
        changed = {
            name: (content + b"\n## ").replace(b".\n\n## ", own).removesuffix(b"\n## ")
            for name, content in files.items()
            if name.startswith("README")
        }
        for name in assignment.manifest.modules:
            changed[name] = files[name] + f"# Attempt {attempt} of {number}.\n".encode()
        write_tree(many / f"student{number:04}", files | changed)


def _reuse_records(
    assignment: Assignment,
    results: list[Result],
    records: list[Record],
    job: Job,
    uploads: workers.Uploads,
) -> workers.Records:
    """In place of grading: later attempts have the `records` of the first."""
    for at, (key, files, _) in enumerate(uploads):
        if at == len(records):
            result = results[at % len(results)]
            records.append(make_record(assignment, locate(assignment, files), result))
        yield key, records[at]


def reuse_results(
    assignment: Assignment,
    results: list[Result],
    job: Job,
    uploads: workers.Uploads,
) -> workers.Records:
    """In place of grading: each copy has the result of its original."""
    for (key, files, _), result in zip(uploads, cycle(results)):
        yield key, make_record(assignment, locate(assignment, files), result)


def _time_site(out: Path, question: str, marks: list[float], pages: list[float]) -> None:
    """Adds the seconds of each mark, and of the class page after some of them."""
    program, browser = Path(sys.executable).with_name("autograder"), build_opener(ProxyHandler({}))
    command = [str(program), "mark", str(out), "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line.split()[-1] for line in server.stdout or [] if "http://" in line)
            reply = browser.open(f"{link}mark/{question}")
            page = reply.read().decode()
            for number in range(MARKS):
                [seen] = re.findall(r'name="seen" value="(.*?)"', page)
                form = urlencode({"seen": seen, "verdict": "full"}).encode()
                started = time.perf_counter()
                reply = browser.open(reply.url, form)
                page = reply.read().decode()
                marks.append((marked := time.perf_counter()) - started)
                if number % 4 == 0:
                    browser.open(link).read()
                    pages.append(time.perf_counter() - marked)
                time.sleep(PAUSE_SECONDS)
        finally:
            server.terminate()
            server.communicate()
