"""A class of distinct submissions. No run reuses a result."""

import csv
import json
import shutil
import tempfile
from itertools import product
from pathlib import Path
from statistics import mean, median

from autograder.classroom.batch.store import student_seconds
from autograder.course.layout import Course
from benchmarks.classes import KINDS, made_up
from benchmarks.timing import seconds, seconds_and_megabytes
from benchmarks.yardstick import Yardstick

STUDENTS, THROUGH_OTTER = 100, 10
QUICKEST, ROUNDS = "pca_gp", 3  # start-up, which a second core cannot share, weighs most in it
MANY, MANY_OF = 1000, "protease"


def _command(name: str, download: Path, jobs: int) -> tuple[list[object], Path]:
    out = Path(tempfile.mkdtemp(dir=download.parent)) / "out"
    return ["autograder", "class", name, download, "--out", out, "--jobs", jobs], out


def one_core(course: Course, folder: Path, yardstick: Yardstick) -> None:
    for name, kind in product(course.names, KINDS):
        download = made_up(course, name, kind, STUDENTS, folder)
        command, out = _command(name, download, jobs=1)
        before = yardstick.seconds(cores=1)
        wall = seconds(command, folder, cores=1) / STUDENTS
        trivial = mean([before, yardstick.seconds(cores=1)])
        inside = student_seconds(out)
        own = wall - mean(inside.values())
        peer = _through_otter(name, download, out / "gradebook.csv")
        # Students' code differs widely in speed, so both sides are given the same students.
        theirs, their_code = mean(peer.values()), mean(inside[student] for student in peer)
        print(
            f"{name}, {kind}: {wall:.2f} s a student. Own cost {1000 * own:.0f} ms, "
            f"1/{trivial / own:.1f} of a trivial otter run ({trivial:.2f} s). "
            f"{theirs / (own + their_code):.1f} times otter run with our zip ({theirs:.2f} s); "
            f"{theirs / their_code:.1f} if the own cost were 0",
            flush=True,
        )


def _through_otter(name: str, download: Path, gradebook: Path) -> dict[str, float]:
    """The times for the first ten students, who have each number of mistakes once."""
    folder, times = download.parent, {}
    with gradebook.open(encoding="utf-8-sig") as file:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    seconds(["autograder", "gradescope", name, "--out", f"{name}.zip"], folder)
    for work in sorted(download.iterdir())[:THROUGH_OTTER]:
        archive = shutil.make_archive(str(folder / "work"), "zip", work)
        times[work.name] = seconds(["otter", "run", "-a", f"{name}.zip", archive], folder, cores=1)
        if json.loads((folder / "results.json").read_text())["score"] != scores[work.name]:
            raise SystemExit(f"Otter gave {work.name} other marks in {name}")
    return times


def two_cores(course: Course, folder: Path, yardstick: Yardstick) -> None:
    download = made_up(course, QUICKEST, "mixed", STUDENTS, folder)
    rounds = [
        [seconds(_command(QUICKEST, download, n)[0], folder, cores=n) for n in (1, 2)]
        for _ in range(ROUNDS)
    ]
    one, two = map(median, zip(*rounds, strict=True))
    each = ", ".join(f"{first / second:.2f}" for first, second in rounds)
    print(
        f"{QUICKEST}: {one:.0f} s on one core, {two:.0f} s on two, {one / two:.2f} times ({each})"
    )


def scale(course: Course, folder: Path, yardstick: Yardstick) -> None:
    for count in (STUDENTS, MANY):
        download = made_up(course, MANY_OF, "mixed", count, folder)
        command, _ = _command(MANY_OF, download, jobs=2)
        wall, megabytes = seconds_and_megabytes(command, folder, interval=0.5)
        print(f"{count:,} students: {wall:.0f} s, {wall / count:.3f} s each, {megabytes:.0f} MB")
