"""A class of distinct submissions, seven in ten with mistakes. No run reuses a result."""

import csv
import json
import shutil
import tempfile
from pathlib import Path
from statistics import mean

from autograder.classroom.made_up import write_class
from autograder.classroom.store import student_seconds
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from benchmarks.timing import seconds, seconds_and_megabytes
from benchmarks.yardstick import Yardstick

NAME = "pca_gp"  # for the long runs
STUDENTS, THROUGH_OTTER = 30, 10
SIZES = (100, 1000)


def _made_up(course: Course, name: str, folder: Path, count: int) -> Path:
    download = folder / f"{name}-{count}"
    if not download.exists():
        write_class(Assignment(course, name), download, count, own_outputs=count <= STUDENTS)
    return download


def _command(name: str, download: Path, jobs: int) -> tuple[list[object], Path]:
    out = Path(tempfile.mkdtemp(dir=download.parent)) / "out"
    return ["autograder", "class", name, download, "--out", out, "--jobs", jobs], out


def one_core(course: Course, folder: Path, yardstick: Yardstick) -> None:
    for name in course.names:
        download = _made_up(course, name, folder, STUDENTS)
        command, out = _command(name, download, jobs=1)
        before = yardstick.seconds(cores=1)
        wall = seconds(command, folder, cores=1) / STUDENTS
        trivial = mean([before, yardstick.seconds(cores=1)])
        own = wall - mean(student_seconds(out).values())
        peer = _through_otter(name, download, out / "gradebook.csv")
        print(
            f"{name}: {wall:.2f} s a student, {peer / wall:.1f} times otter run with our zip "
            f"({peer:.2f} s). Own cost {1000 * own:.0f} ms, 1/{trivial / own:.0f} of a trivial "
            f"otter run ({trivial:.2f} s)",
            flush=True,
        )


def _through_otter(name: str, download: Path, gradebook: Path) -> float:
    """The mean time for the first ten students, who have each number of mistakes once."""
    folder, times = download.parent, []
    with gradebook.open(encoding="utf-8-sig") as file:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    seconds(["autograder", "gradescope", name, "--out", f"{name}.zip"], folder)
    for work in sorted(download.iterdir())[:THROUGH_OTTER]:
        archive = shutil.make_archive(str(folder / "work"), "zip", work)
        times.append(seconds(["otter", "run", "-a", f"{name}.zip", archive], folder, cores=1))
        if json.loads((folder / "results.json").read_text())["score"] != scores[work.name]:
            raise SystemExit(f"Otter gave {work.name} other marks in {name}")
    return mean(times)


def two_cores(course: Course, folder: Path, yardstick: Yardstick) -> None:
    download = _made_up(course, NAME, folder, SIZES[0])
    one, two = (seconds(_command(NAME, download, jobs)[0], folder, cores=jobs) for jobs in (1, 2))
    print(
        f"{SIZES[0]} students: {one:.0f} s on one core, {two:.0f} s on two, {one / two:.2f} times"
    )


def scale(course: Course, folder: Path, yardstick: Yardstick) -> None:
    for count in SIZES:
        command, _ = _command(NAME, _made_up(course, NAME, folder, count), jobs=2)
        wall, megabytes = seconds_and_megabytes(command, folder, interval=0.5)
        print(f"{count:,} students: {wall:.0f} s, {wall / count:.3f} s each, {megabytes:.0f} MB")
