"""The submissions that an assignment's own folder describes, built in memory."""

from collections.abc import Iterator

from autograder.course.assignment import Assignment
from autograder.course.filling import fill
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.errors import GraderFault
from autograder.grading.preparing import run_scripts, with_outputs
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import locate
from autograder.submission.reading import Allowance, Files, read_upload
from autograder.text import decode

# Values that no function should get a mark for, and that no check should break on.
NONSENSE = {
    "None": "None",
    "0": "0",
    "NaN": 'float("nan")',
    "text": '"text"',
    "an empty list": "[]",
    "an empty dict": "{}",
    "a ragged pair": '([1, "a", [None], {}], {(1, 2): []})',
    "a pair of arrays": '(__import__("numpy").zeros(2), __import__("numpy").zeros((2, 2)))',
    "a function": "lambda *more: None",
    "equal to anything": 'type("Anything", (), {"__eq__": lambda self, other: True})()',
}


class Samples:
    def __init__(self, launcher: Launcher, assignment: Assignment) -> None:
        self.launcher, self.assignment, self.manifest = launcher, assignment, assignment.manifest
        self.reference = with_outputs(launcher, assignment, assignment.reference_files).files

    @property
    def correct_names(self) -> list[str]:
        return sorted(folder.name for folder in self.assignment.source.glob("correct/*/"))

    def correct(self, name: str) -> Files:
        """A folder under `correct/`, with the reference's answers unless it has its own.

        Those may name what a student is given, and nothing of the key, which they are to test.
        """
        answers = {n: c for n, c in self.assignment.reference_files.items() if n == ANSWERS_FILE}
        folder = self.assignment.source / "correct" / name
        own = read_upload(folder, Allowance(self.manifest.limits))
        if ANSWERS_FILE in own:
            given = self.assignment.parameters.given | {"data": self.assignment.data}
            typed = fill(decode(own[ANSWERS_FILE]), given.copy, folder / ANSWERS_FILE)
            own[ANSWERS_FILE] = typed.encode()
        return with_outputs(self.launcher, self.assignment, answers | own).files

    def correct_solutions(self) -> Iterator[tuple[str, Files]]:
        return ((name, self.correct(name)) for name in self.correct_names)

    def mistaken(self, mistake: Mistake) -> Files:
        """The reference, wrong in the mistake's target and nowhere else."""
        edited = apply_mistake(mistake, self.assignment.reference_files)
        if mistake.target not in self.manifest.outputs:
            return self.reference | edited
        made, _, failures = run_scripts(
            self.launcher, self.assignment, locate(self.assignment, edited)
        )
        if mistake.target not in made:
            raise GraderFault(
                f"Mistake {mistake.name} made no {mistake.target}. {' '.join(failures)}"
            )
        return self.reference | {mistake.target: made[mistake.target]}

    def nonsense(self) -> Iterator[tuple[str, Files]]:
        for name, value in NONSENSE.items():
            files = dict.fromkeys([*self.manifest.outputs, ANSWERS_FILE], value)
            for module, functions in self.manifest.modules.items():
                files[module] = "".join(
                    f"def {f}(*given):\n    return {value}\n" for f in functions
                )
            yield name, {file: text.encode() for file, text in files.items()}
