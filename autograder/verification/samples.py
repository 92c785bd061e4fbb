"""The submissions that an assignment's own folder describes, built in memory."""

import re
from collections.abc import Collection, Mapping

from autograder.checks.calls import show
from autograder.course.assignment import Assignment
from autograder.course.filling import fill
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.errors import BrokenAssignment
from autograder.evidence.observations import observations_of
from autograder.grading.grader import Grader
from autograder.grading.preparing import run_scripts, with_outputs
from autograder.loading.functions import functions_in
from autograder.loading.needs import functions_used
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
    "always raising": "raising()",
}
# What it raises counts as each common exception, and as each that the reference raises.
RAISING = """
def raising():
    kind = Exception
    for name in ["ValueError", "TypeError", "LookupError", "KeyError", "IndexError", *{}, "Any"]:
        kind = type(name, (kind,), {{}})
    raise kind
"""
# A variable that rightly has one of these is left out, since nonsense or junk would be right.
PLAIN_VALUES = ("None", "0", "0.0", "False", "1", "1.0", "True", "[]", "()", "{}", "np.nan")
# Values that look like work. They may pass a public check, and must keep nothing hidden.
JUNK = {
    "1": "1",
    "its first argument": "given[0]",
    "its second argument": "given[1]",
    "its last argument": "given[-1]",
}
MAX_TYPED_IN = 10_000


class Samples:
    """Without `has_outputs`, no script is run to make the output files."""

    def __init__(
        self, launcher: Launcher, assignment: Assignment, has_outputs: bool = True
    ) -> None:
        self.launcher, self.assignment, self.manifest = launcher, assignment, assignment.manifest
        self.has_outputs = has_outputs
        self.reference = self.completed(assignment.solution.files)

    def completed(self, files: Files) -> Files:
        return (
            with_outputs(self.launcher, self.assignment, files).files if self.has_outputs else files
        )

    @property
    def correct_names(self) -> list[str]:
        return sorted(folder.name for folder in self.assignment.source.glob("correct/*/"))

    def correct(self, name: str) -> Files:
        """A folder under `correct/`, with the reference's answers unless it has its own.

        Those may name what a student is given, and nothing of the key, which they are to test.
        """
        answers = {n: c for n, c in self.assignment.solution.files.items() if n == ANSWERS_FILE}
        folder = self.assignment.source / "correct" / name
        own = read_upload(folder, Allowance(self.manifest.limits))
        if ANSWERS_FILE in own:
            given = self.assignment.parameters.given | {"data": self.assignment.data}
            typed = fill(decode(own[ANSWERS_FILE]), given.copy, folder / ANSWERS_FILE)
            own[ANSWERS_FILE] = typed.encode()
        return self.completed(answers | own)

    def mistaken(self, mistake: Mistake) -> Files:
        """The reference, wrong in the mistake's target and nowhere else."""
        edited = apply_mistake(mistake, self.assignment.solution.files)
        if mistake.target not in self.manifest.outputs:
            return self.reference | edited
        made, _, failures = run_scripts(
            self.launcher, self.assignment, locate(self.assignment, edited)
        )
        if mistake.target not in made:
            raise BrokenAssignment(
                f"Mistake {mistake.name} made no {mistake.target}. {' '.join(failures)}"
            )
        return self.reference | {mistake.target: made[mistake.target]}

    def nonsense(self, value: str) -> Files:
        others = dict.fromkeys([*self.manifest.outputs, ANSWERS_FILE], value.encode())
        return others | self.returning(value)

    def typed_in(self, grader: Grader, targets: Collection[str] | None) -> Files:
        """Each function returns the value of one of its public cases."""
        with grader.judged(locate(self.assignment, self.reference), targets) as judging:
            public = observations_of([each for each in judging.in_order if not each.check.hidden])
        values = {one.expectation.function: show(one.reply.value, MAX_TYPED_IN) for one in public}
        return self.returning("None", values)

    def returning(self, value: str, exceptions: Mapping[str, str] = {}) -> Files:
        """Every function and method returns `value`, and every attribute that is not set has it."""
        modules = {}
        for module, targets in self.manifest.modules.items():
            source = decode(self.reference[module])
            raised = sorted({*re.findall(r"raise (\w+)", source), "ZeroDivisionError"})
            lines = ["import numpy as np", RAISING.format(raised)]
            if owners := {each.partition(".")[0] for each in targets if "." in each}:
                lines.append(decode(self.assignment.blanks[module]))  # it has the given methods
            for target in [*targets, *(f"{owner}.__getattr__" for owner in owners)]:
                owner, _, name = target.rpartition(".")
                own = exceptions.get(target, value)
                if owner:
                    body = own if name == "__init__" else f"return {own}"
                    lines.append(f"class {owner}({owner}):\n def {name}(self, *given): {body}")
                elif name in functions_in(source):
                    lines.append(f"def {name}(*given): return {own}")
                elif show(getattr(self.assignment.solution.reference, name)) not in PLAIN_VALUES:
                    lines.append(f"{name} = {value}")
            modules[module] = "\n".join(lines).encode()
        return modules


def touched_by(mistake: Mistake, assignment: Assignment) -> set[str]:
    """The functions and files whose checks the mistake could reach."""
    manifest, edited = assignment.manifest, mistake.inside or mistake.target
    if mistake.target == ANSWERS_FILE:
        return {ANSWERS_FILE}
    if mistake.target in manifest.outputs:
        return set(manifest.outputs)

    def used_by(function: str, files: Files) -> set[str]:
        code = files | assignment.provided_files
        return functions_used(
            [decode(code[name]) for name in code if name.endswith(".py")], function
        )

    right = assignment.solution.files
    users = (f for f in manifest.module_of if edited in right or edited in used_by(f, right))
    newly_named = used_by(edited, apply_mistake(mistake, right)) - used_by(edited, right)
    # A check of one method may call any other.
    kin = (f for f in manifest.module_of if f.partition(".")[0] == edited.partition(".")[0])
    return {mistake.target, edited, *users, *kin, *newly_named, *manifest.modules}
