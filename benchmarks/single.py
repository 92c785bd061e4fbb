"""Single commands from a cold start, beside a trivial `otter run`."""

from pathlib import Path
from statistics import median

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from benchmarks.timing import seconds, seconds_and_megabytes
from benchmarks.yardstick import Yardstick

ROUNDS = 5
WITH_PICTURES = ("--html", "report.html", "--published")


def references(course: Course, folder: Path, yardstick: Yardstick) -> None:
    """Each reference, with the pictures of an HTML report."""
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


def demo(course: Course, folder: Path, yardstick: Yardstick) -> None:
    otter = median(yardstick.seconds() for _ in range(3))
    ours = seconds(["autograder", "demo", "--out", "demo"], folder)
    print(f"demo: {ours:.1f} s, {ours / otter:.1f} trivial otter runs ({otter:.2f} s)")


def one_function(course: Course, folder: Path, yardstick: Yardstick) -> None:
    """`verify NAME FUNCTION`, for every function."""
    for name in course.names:
        otter = yardstick.seconds()
        functions = Assignment(course, name).manifest.module_of
        times = {f: seconds(["autograder", "verify", name, f], folder) / otter for f in functions}
        slowest = max(times, key=times.__getitem__)
        print(
            f"verify {name} FUNCTION: {median(times.values()):.1f} trivial otter runs as a median, "
            f"and {times[slowest]:.1f} for {slowest}"
        )
