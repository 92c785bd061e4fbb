"""One submission from a cold start: each reference, with the pictures of an HTML report."""

from pathlib import Path
from statistics import median

from autograder.course.layout import Course
from benchmarks.timing import seconds, seconds_and_megabytes
from benchmarks.yardstick import Yardstick

ROUNDS = 5
WITH_PICTURES = ("--html", "report.html", "--published")


def references(course: Course, folder: Path, yardstick: Yardstick) -> None:
    commands: dict[str, list[object]] = {
        name: ["autograder", "grade", name, course.source(name), "--min", 100, *WITH_PICTURES]
        for name in course.names
    }
    # Taken in turns, so that a change in the machine's speed reaches all alike.
    rounds = [
        (yardstick.seconds(), {name: seconds(commands[name], folder) for name in commands})
        for _ in range(ROUNDS)
    ]
    otter = median(trivial for trivial, _ in rounds)
    print(f"otter run, trivial: {otter:.2f} s (median of {ROUNDS})")
    for name, command in commands.items():
        ours = median(times[name] for _, times in rounds)
        _, megabytes = seconds_and_megabytes(command, folder)
        print(f"grade {name}: {ours:.2f} s, {ours / otter:.2f} of Otter, {megabytes:.0f} MB")
