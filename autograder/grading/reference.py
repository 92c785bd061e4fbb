"""The course's solution in confined children, where it can meet values that a student has made."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.course.assignment import Assignment
from autograder.grading.ledger import Ledger
from autograder.grading.memo import Memo
from autograder.grading.program import Loan, Program
from autograder.sandbox.child import Child
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import Submission

MAX_KEPT_BYTES = 32 * 2**20


class Reference(Program):
    """Its children serve one submission after another, with the modules loaded anew for each.

    The source is never in their folders, so no file name that a student supplies can reach it.
    """

    def __init__(self, launcher: Launcher, assignment: Assignment, pure: Collection[str]) -> None:
        super().__init__(launcher, assignment, Submission({}))
        self.pure = pure
        self.loans: Memo[Loan, bytes] = Memo(MAX_KEPT_BYTES)
        self.renewed: set[str] = set()

    def renew(self, lender: Program | None = None, borrowed: Sequence[str] = ()) -> "Reference":
        """Forget the last user."""
        self.ledger, self.lender, self.borrowed = Ledger(), lender, tuple(borrowed)
        self.renewed.clear()
        return self

    @cached_property
    def sources(self) -> dict[str, bytes]:
        files = self.assignment.reference_files | self.assignment.provided_files
        return {Path(name).stem: content for name, content in files.items() if _is_module(name)}

    def files_for(self, module: str) -> dict[str, bytes]:
        files = self.assignment.provided_files | self.assignment.data.files
        return {name: content for name, content in files.items() if not _is_module(name)}

    def start(self, module: str, extra: Mapping[str, bytes] | None = None) -> Child:
        self.launcher.expect(self.sources.values())
        return super().start(module, extra)

    def is_ready(self, module: str) -> bool:
        if module not in self.renewed and super().is_ready(module):
            self.children[module].make_way()
            if super().is_ready(module) and self.import_in(self.children[module], module).failure:
                self.children[module].close()
        self.renewed.add(module)
        return super().is_ready(module)

    def how_to_import(self, module: str) -> dict[str, Any]:
        return super().how_to_import(module) | {"sources": self.sources}

    def is_pure(self, function: str) -> bool:
        return function in self.pure

    def lend(self, loan: Loan) -> tuple[bytes, bool]:
        if kept := self.loans.get(loan):
            return kept, True
        answer, repeatable = super().lend(loan)
        if repeatable:
            self.loans.keep(loan, answer, len(loan.arguments) + len(answer))
        return answer, repeatable


def _is_module(name: str) -> bool:
    return name.endswith(".py") and "/" not in name
