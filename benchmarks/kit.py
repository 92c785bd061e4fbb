"""A student's checks in each kit, against `otter check` on the same kit with right work."""

import compileall
import time
from pathlib import Path
from statistics import median

import nbformat
from jupyter_client.manager import run_kernel

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.mistakes import apply_mistake
from autograder.files import write_tree
from autograder.grading.grader import Grader
from autograder.grading.preparing import with_outputs
from autograder.release.build import scanned_kit
from autograder.sandbox.launcher import Launcher
from autograder.submission.reading import Files
from autograder.submission.slots import slots_of
from benchmarks.timing import seconds
from benchmarks.yardstick import Yardstick

ROUNDS = 3
COMMANDS = {
    "otter": ("right", ["otter", "check", "grade.py"]),
    "right": ("right", ["python", "grade.py"]),
    "wrong": ("wrong", ["python", "grade.py"]),
}


def kit(course: Course, folder: Path, yardstick: Yardstick) -> None:
    for name in course.names:
        measure(Assignment(course, name), folder / "kits" / name)


def measure(assignment: Assignment, folder: Path) -> None:
    files = scanned_kit(assignment)
    with Launcher(trusted=True) as launcher:
        right = with_outputs(launcher, assignment, assignment.solution.files)
        grader, manifest = Grader(launcher, assignment, public=True), assignment.manifest
        own_seconds = {
            function: grader.grade(right, [function, *manifest.parts_of(function)]).student_seconds
            for function in manifest.module_of
        }
    write_tree(folder / "right", files | right.files)
    write_tree(folder / "wrong", files | with_mistakes(assignment, right.files))
    write_tree(folder / "notebook", files)
    # As after a student's first check, even where PYTHONDONTWRITEBYTECODE is set.
    for grader_folder in folder.glob("*/.grader"):
        compileall.compile_dir(grader_folder, quiet=1)
    # Taken in turns, so that a change in the machine's speed reaches all alike.
    _, *rounds = (
        {key: seconds([*command], folder / work) for key, (work, command) in COMMANDS.items()}
        for _ in range(1 + ROUNDS)  # the first fills the caches
    )
    otter, good, bad = (median(times[key] for times in rounds) for key in COMMANDS)
    in_notebook = notebook_seconds(assignment, folder / "notebook")
    again = {function: in_notebook[function] - own_seconds[function] for function in own_seconds}
    slowest = max(again, key=again.__getitem__)
    print(f"{assignment.name}: otter check {otter:.2f} s (median of {ROUNDS})")
    for what, taken, aim in (
        ("right work", good, 0.3),
        ("wrong work", bad, 0.4),
        ("one function again in a notebook, median", median(again.values()), 0.1),
        (f"the slowest, {slowest}", again[slowest], 0.1),
    ):
        print(f"  {what}: {taken:.2f} s, {taken / otter:.2f} of Otter (aim {aim})")


def with_mistakes(assignment: Assignment, files: Files) -> Files:
    """The first known mistake of each module."""
    for functions in assignment.manifest.modules.values():
        for mistake in [each for each in assignment.solution.mistakes if each.target in functions][
            :1
        ]:
            files = apply_mistake(mistake, files)
    return files


def notebook_seconds(assignment: Assignment, folder: Path) -> dict[str, float]:
    """For each function, the time from asking a real kernel for its check to the reply."""
    manifest, reference = assignment.manifest, assignment.solution.files
    # Helpers go straight into the files. Each function is then stored from its cell.
    write_tree(folder, {file: reference[file] for file in manifest.modules})
    cells = {
        slot.name: f"{header}\n{slot.read(reference[slot.file].decode())}"
        for header, slot in slots_of(manifest).items()
        if slot.kind == "code"
    }
    notebook = nbformat.read(folder / f"{assignment.name}.ipynb", 4)  # type: ignore[no-untyped-call]
    first_cell = next(cell.source for cell in notebook.cells if cell.cell_type == "code")
    with run_kernel(cwd=str(folder)) as kernel:

        def run(code: str) -> float:
            started, outputs = time.perf_counter(), list[object]()
            kernel.execute_interactive(code, output_hook=outputs.append)  # type: ignore[attr-defined]
            if code.startswith("%check") and "passed" not in str(outputs):
                raise SystemExit(f"{code} did not pass in the notebook of {assignment.name}")
            return time.perf_counter() - started

        def check_again(name: str) -> float:
            cell = cells[name.partition(".")[0]]  # a method is in the cell of its class
            run(f"{cell}\n    # edited at {time.time()}")
            return run(f"%check {name}")

        for code in (first_cell, *cells.values(), "%check"):
            run(code)
        return {
            name: median(check_again(name) for _ in range(ROUNDS)) for name in manifest.module_of
        }
