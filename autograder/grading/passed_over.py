"""The top-level statements of a submission that failed, and what the student is told of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.course.manifest import Manifest
from autograder.errors import GraderFault
from autograder.feedback.failures import explain
from autograder.loading.newer_syntax import OLDEST_PYTHON
from autograder.result import Note
from autograder.sandbox.connection import Failure, Reply
from autograder.submission.contents import MAX_TEXT_BYTES
from autograder.submission.notebooks import place_of

MAX_REPORTED, MAX_NOTES = 100, 5
Place = tuple[str, int]  # file and line


class TooNew(GraderFault):
    """A function that only a newer Python could run may well be right, so it has no mark."""


@dataclass
class PassedOver:
    manifest: Manifest
    causes: dict[str, str] = field(default_factory=dict)  # in words, by the statement's place
    needed: dict[str, list[Failure]] = field(default_factory=dict)  # by graded function
    remarks: dict[str, None] = field(default_factory=dict)  # notes on what cost nothing
    only_needed: set[str] = field(default_factory=set)  # files of which nothing else is run
    fatal: dict[Place, Failure] = field(default_factory=dict)  # statements that ended a child
    seen: set[str] = field(default_factory=set)  # each new child reports the same again
    running: Place | None = None  # the last that a child asked about

    def for_another_load(self) -> "PassedOver":
        """It spares other children what has ended these."""
        return PassedOver(self.manifest, only_needed=set(self.only_needed), fatal=dict(self.fatal))

    def answer(self, question: Any) -> Reply | None:
        """A child that is loading asks whether there is any reason not to run a statement."""
        match question:
            case {"statement": (str(file), int(line))} if line > 0:
                self.running = file, line
                failure = self.fatal.get(self.running)
                return Reply(failure and {"fatal at": self.running, **vars(failure)})
        return None

    def avoid(self, module: str, failure: Failure, files: Mapping[str, bytes]) -> bool:
        """Loading `module` has ended a child. Returns whether another try could go better.

        First go the statements that no function needs. Until then the one that was running is not
        blamed, as those before it may have used up the time.
        """
        if failure.kind == "total time":
            return False
        place = self.running
        if place and not failure.lines:
            failure.lines = [(*place, "<module>")]
        if (involved := {module, place[0] if place else module}) <= self.only_needed:
            return place is not None and self.fatal.setdefault(place, failure) is failure
        self.only_needed |= involved
        cause = explain(failure, self.manifest, files)
        self.remarks[f"Code outside your functions was run only if they need it. {cause}"] = None
        return True

    def record(self, report: Any, files: Mapping[str, bytes]) -> None:
        """`report` is a child's, so it could be anything."""
        for entry in report if isinstance(report, list) else []:
            if len(self.seen) >= MAX_REPORTED or (key := ascii(entry)) in self.seen:
                continue
            self.seen.add(key)
            match entry:
                case {"fatal at": (str(file), int(line))} if (file, line) in self.fatal:
                    self.add(self.fatal[file, line], entry.get("needed_by"), files)
                case _ if failure := Failure.read(entry):
                    self.add(replace(failure, values=""), entry.get("needed_by"), files)

    def add(self, failure: Failure, needed_by: Any, files: Mapping[str, bytes]) -> None:
        # The statement itself is named, and the line inside it or elsewhere that went wrong.
        lines = [*failure.lines[:1], *failure.lines[-1:]]
        files = {name: files[name][:MAX_TEXT_BYTES] for name, _, _ in lines if name in files}
        cause = explain(failure := replace(failure, lines=lines), self.manifest, files)
        if failure.kind == "name reused":
            self.remarks[cause] = None
            return
        file, line, _ = lines[0] if lines else ("", 0, "")
        # A notebook's statement is met once for each module, and is reported once.
        self.causes.setdefault(place_of(file, files.get(file, b""), line), cause)
        for function in needed_by if isinstance(needed_by, list) else []:
            self.needed.setdefault(str(function), []).append(failure)

    def too_new(self, failure: Failure, files: Mapping[str, bytes]) -> TooNew:
        return TooNew(
            f"There is no mark for this yet. {explain(failure, self.manifest, files)}\n"
            f"Write it as Python {'.'.join(map(str, OLDEST_PYTHON))} would have it."
        )

    def notes(self) -> list[Note]:
        causes = list(self.causes.values())
        notes = [f"A statement was passed over. {cause}" for cause in causes[:MAX_NOTES]]
        if causes[MAX_NOTES:]:
            notes.append("More statements were passed over. Mend these first.")
        notes += list(self.remarks)[:MAX_NOTES]
        return [Note(text=text, cause="passed over") for text in notes]
