"""A class of distinct submissions, seven in ten with mistakes. No run reuses a result."""

import csv
import json
import shutil
import tempfile
from pathlib import Path
from statistics import mean, median

from autograder.classroom.made_up import write_class
from autograder.classroom.store import student_seconds
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from benchmarks.timing import seconds, seconds_and_megabytes
from benchmarks.yardstick import Yardstick

NAME = "markov"
STUDENTS, THROUGH_OTTER = 60, 10
SIZES = (100, 1000)


def _made_up(course: Course, name: str, folder: Path, count: int) -> Path:
    download = folder / f"{name}-{count}"
    if not download.exists():
        write_class(Assignment(course, name), download, count, own_outputs=count <= STUDENTS)
    return download


def _command(name: str, download: Path, jobs: int) -> tuple[list[object], Path]:
    out = Path(tempfile.mkdtemp(dir=download.parent)) / "out"
    return ["autograder", "class", name, download, "--out", out, "--jobs", jobs], out


def own_cost(course: Course, folder: Path, yardstick: Yardstick) -> None:
    for name in course.names:
        command, out = _command(name, _made_up(course, name, folder, STUDENTS), jobs=1)
        before = [yardstick.seconds(cores=1) for _ in range(2)]
        wall = seconds(command, folder, cores=1) / STUDENTS
        otter = median([*before, *(yardstick.seconds(cores=1) for _ in range(2))])
        own = wall - mean(student_seconds(out).values())
        print(
            f"{name}, one core: {wall:.2f} s a student, {1000 * own:.0f} ms of it our own, "
            f"1/{otter / own:.0f} of a trivial otter run ({otter:.2f} s)"
        )


def throughput(course: Course, folder: Path, yardstick: Yardstick) -> None:
    download = _made_up(course, NAME, folder, STUDENTS)
    command, out = _command(NAME, download, jobs=1)
    one = seconds(command, folder, cores=1)
    two = seconds(_command(NAME, download, jobs=2)[0], folder, cores=2)
    print(
        f"{STUDENTS} students: {one:.1f} s on one core, {two:.1f} s on two, {one / two:.2f} times"
    )

    with (out / "gradebook.csv").open(encoding="utf-8-sig") as file:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    seconds(["autograder", "gradescope", NAME, "--out", "course.zip"], folder)
    times = []
    # The first ten have each of the class's numbers of mistakes once.
    for work in sorted(download.iterdir())[:THROUGH_OTTER]:
        archive = shutil.make_archive(str(folder / "work"), "zip", work)
        times.append(seconds(["otter", "run", "-a", "course.zip", archive], folder, cores=1))
        if json.loads((folder / "results.json").read_text())["score"] != scores[work.name]:
            raise SystemExit(f"Otter gave {work.name} other marks")
    ratio = mean(times) / (one / STUDENTS)
    print(
        f"otter run with our zip, same marks: {mean(times):.2f} s each; ours is {ratio:.1f} times"
    )


def scale(course: Course, folder: Path, yardstick: Yardstick) -> None:
    for count in SIZES:
        command, _ = _command(NAME, _made_up(course, NAME, folder, count), jobs=2)
        wall, megabytes = seconds_and_megabytes(command, folder, interval=0.5)
        print(f"{count:,} students: {wall:.0f} s, {wall / count:.3f} s each, {megabytes:.0f} MB")
