"""A class of distinct submissions. No run reuses a result."""

import csv
import json
import shutil
import tempfile
from pathlib import Path
from statistics import mean

from autograder.classroom.model.cohort import Cohort
from autograder.course.layout import Course
from benchmarks.classes import made_up
from benchmarks.timing import seconds, seconds_and_megabytes
from benchmarks.yardstick import Yardstick

STUDENTS, THROUGH_OTTER = 100, 10
MANY, MANY_OF = 1000, "protease"


def _command(name: str, download: Path, jobs: int) -> tuple[list[object], Path]:
    out = Path(tempfile.mkdtemp(dir=download.parent)) / "out"
    return ["autograder", "class", name, download, "--out", out, "--jobs", jobs], out


def one_core(course: Course, folder: Path, yardstick: Yardstick) -> None:
    for name in course.names:
        download = made_up(course, name, STUDENTS, folder)
        command, out = _command(name, download, jobs=1)
        wall = seconds(command, folder, cores=1) / STUDENTS
        with Cohort(out) as cohort:
            inside = {s.student.id: s.summary.student_seconds for s in cohort.standings() if s.key}
        in_code = mean(inside.values())
        peer = _through_otter(name, download, out / "gradebook.csv")
        # Students' code differs widely in speed, so both sides are given the same students.
        ours = wall - in_code + mean(inside[student] for student in peer)
        print(
            f"{name}: {wall:.2f} s a student, {wall / in_code:.2f} times the students' own time. "
            f"{mean(peer.values()) / ours:.1f} times the throughput of otter run "
            f"({mean(peer.values()):.2f} s)",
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


def scale(course: Course, folder: Path, yardstick: Yardstick) -> None:
    for count in (STUDENTS, MANY):
        download = made_up(course, MANY_OF, count, folder)
        command, _ = _command(MANY_OF, download, jobs=2)
        wall, megabytes = seconds_and_megabytes(command, folder, interval=0.5)
        print(f"{count:,} students: {wall:.0f} s, {wall / count:.3f} s each, {megabytes:.0f} MB")
