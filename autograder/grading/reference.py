"""The course's solution in confined children, where it can meet values that a student has made."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.course.assignment import Assignment
from autograder.grading.ledger import Ledger
from autograder.grading.memo import Memo
from autograder.grading.program import Loan, Program
from autograder.sandbox.child import Child, Reply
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

    def restart_clock(self) -> None:
        """One check's calls, however long they took, leave the next check its full time."""
        self.ledger = Ledger()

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

    def load(self, module: str) -> Reply | None:
        if module not in self.renewed:
            self.renewed.add(module)
            self.reload(module)
        return super().load(module)

    def reload(self, module: str) -> None:
        """A child that cannot forget its last user is ended, and `load` starts another."""
        if child := self.children.get(module):
            child.make_way()
            if child.alive and self.import_in(child, module).failure:
                child.close()

    def how_to_import(self, module: str) -> tuple[Any, ...]:
        return *super().how_to_import(module), self.sources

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
