"""A graded class, opened from its folder: each student's standing, kept in step with the log.

with Cohort(folder) as cohort:
    Staff(cohort, "Ann").mark(["1042"], "Q1b", full=True)
    print(cohort.standing("1042").total)
    write_outputs(cohort)
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from autograder.classroom.database import Closing, locked
from autograder.classroom.hand_edits import reminders
from autograder.classroom.model import decisions as kinds
from autograder.classroom.model.decisions import EVERYONE, Attempt, Decision
from autograder.classroom.model.log import LOG_FILE, WRITING_LOCK, DecisionLog
from autograder.classroom.model.policy import Policy
from autograder.classroom.model.standing import Marked, Standing, open_disputes, rubric_of, ticks
from autograder.classroom.model.store import Snapshot, Store
from autograder.classroom.model.summaries import Details, Summary, WrittenAnswer
from autograder.classroom.model.tally import Case, conclude, tally, work_out
from autograder.classroom.names import Student, letters
from autograder.errors import Refused

LONGEST_WRITING_SECONDS = 900
POLICY_SETTINGS = ("policy", "policy_text")


class Register:
    """Make it anew after a change to the students, the attempts or the downloads."""

    def __init__(self, log: DecisionLog) -> None:
        self.log = log
        self.downloads = log.decided(kinds.Delivery, EVERYONE)
        self.withdrawn = {int(each.of) for each in log.decided(kinds.Withdrawal, EVERYONE)}
        self.in_use = [each for each in self.downloads if each.number not in self.withdrawn]
        listed = {student for each in self.in_use for student in each.uploads}
        # An attempt that two downloads held stays until both are withdrawn.
        self._brought = {id for each in self.in_use for id in each.attempts}
        self.students: dict[str, Student] = {}
        self.owners: dict[str, list[str]] = {}  # of each attempt
        known = log.known_students().values()
        for each in sorted(known, key=lambda each: (letters(each.full_name), each.student)):
            id, attempts = each.student, self.attempts(each.student)
            is_brought = any(attempt.id in self._brought for attempt in attempts)
            if (id in listed or is_brought) and not (each.lifted or each.became):
                student = self.students[id] = Student(id, each.full_name, team=each.team)
                student.aliases, student.flags = [*each.aliases], [*each.flags]
                student.edition = each.edition
                for attempt in attempts:
                    self.owners.setdefault(attempt.id, []).append(id)

    def attempts(self, student: str) -> list[Attempt]:
        """In the order of arrival, withdrawn or not."""
        return sorted(self.log.decided(Attempt, student), key=lambda each: each.download)

    def with_partners(self, students: Collection[str]) -> set[str]:
        """And all with whom one of them has shared an attempt."""
        attempts = (each for student in students for each in self.attempts(student))
        return set(students).union(*(self.owners.get(each.id, []) for each in attempts))

    def is_withdrawn(self, attempt: Attempt) -> bool:
        own = self.log.current(kinds.Withdrawal, attempt.student, attempt.id)
        return attempt.id not in self._brought or bool(own)

    def live_attempts(self, student: str) -> list[Attempt]:
        return [each for each in self.attempts(student) if not self.is_withdrawn(each)]


class NotGraded(Refused):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"{folder} holds no graded class. Run `autograder class` with --out {folder} first."
        )


class Cohort(Closing):
    """Threads may share one. Students go by their IDs, and written questions by their labels."""

    def __init__(self, folder: Path, snapshot: Snapshot | None = None) -> None:
        """A run gives the `snapshot` that it has just made."""
        self.folder = folder
        self.sheet_notices: list[str] = []  # of the sheets, if this process has read them
        if not any((folder / name).exists() for name in (LOG_FILE, WRITING_LOCK)):
            raise NotGraded(folder)
        with ExitStack() as opened:
            self.log = opened.enter_context(DecisionLog(folder))
            self.store = opened.enter_context(Store(folder))
            self.lock, self._switches = self.log.lock, 0
            self._saved = self.store.recall("generation")
            self._load(snapshot or self._saved_snapshot())
            self._opened = opened.pop_all()

    def _load(self, snapshot: Snapshot) -> None:
        self.snapshot, self.paper = snapshot, snapshot.paper
        self._summaries: dict[str, Summary] = {}
        self._standings: dict[str, Standing] = {}
        self._authors: list[str] = []
        self._actions_seen: int | None = None

    def refresh(self) -> bool:
        """Take in what other processes have done. Says whether there was anything."""
        with self.lock:
            self.store.follow()
            generation = self.store.recall("generation")
            is_new = generation not in (None, self._saved, self.snapshot.generation)
            if is_new:
                self._load(self._saved_snapshot())
                self._saved = generation
            return self.log.refresh() or is_new

    def writing(self) -> AbstractContextManager[None]:
        """To hold while reading sheets or writing files, which a run and the site both do."""
        return locked(self.folder / WRITING_LOCK, LONGEST_WRITING_SECONDS)

    @property
    def published(self) -> bool:
        return bool(self.log.setting("published"))

    @property
    def errors(self) -> list[str]:
        """In staff's own files."""
        disputes = open_disputes(self.log, [EVERYONE, *self.students]).values()
        texts = [*(each.text for each in disputes), *self.snapshot.errors]
        return [*dict.fromkeys(texts), *reminders(self.folder)]

    @property
    def notices(self) -> list[str]:
        of_download = (text for each in self.register.in_use[-1:] for text in each.notices)
        return [*self.sheet_notices, *self.snapshot.notices, *of_download]

    @property
    def register(self) -> Register:
        return self._in_step()._register

    @property
    def students(self) -> dict[str, Student]:
        return self.register.students

    @property
    def policy(self) -> Policy:
        return self._in_step()._policy

    @property
    def authors(self) -> list[str]:
        """Those with answers to mark. One member stands for each group."""
        return self._in_step()._authors

    @property
    def version(self) -> tuple[str, int]:
        """It changes whenever other work, or another result, counts for someone."""
        return self.snapshot.generation, self._in_step()._switches

    def standing(self, student: str) -> Standing:
        return self._in_step()._standings[student]

    def standings(self) -> list[Standing]:
        return list(self._in_step()._standings.values())

    def case(self, student: str) -> Case:
        register, keys = self.register, self.snapshot.keys.get(student, {})
        own = register.students[student], register.live_attempts(student), register.owners, keys
        return Case(*own, self.snapshot.flags, self.result, self.log, self.paper, self._policy)

    def supposing(self, decisions: Sequence[Decision], students: Iterable[str]) -> list[Standing]:
        cases = list(map(self.case, students))
        with self.log.supposing(decisions):
            return list(map(work_out, cases))

    def as_shown(self, standing: Standing, shared: bool = False) -> Standing:
        """A student does not learn before publication that a final answer is right.

        What is `shared` with a whole group has none of one member's own overrides.
        """
        hides_ticks = not self.published and any(m.is_automatic for m in standing.marks.values())
        if not (standing.attempt and (shared or hides_ticks)):
            return standing
        case = replace(self.case(standing.student.id), hides_ticks=hides_ticks, is_shared=shared)
        shown = tally(case, standing.attempt, standing.key)
        shown.regraded = standing.regraded
        return shown if shared else conclude(case, shown)

    def as_of(self, student: str, download: int) -> Standing:
        """Without the attempts that came in later downloads."""
        case = self.case(student)
        earlier = [each for each in case.attempts if each.download <= download]
        if len(earlier) == len(case.attempts):
            return self.standing(student)
        return work_out(replace(case, attempts=earlier))

    def team(self, student: str) -> list[str]:
        """Those for whom the same attempt counts, the student among them."""
        id = self.standing(student).attempt_id
        owners = self._register.owners.get(id, [student])
        return [each for each in owners if self._standings[each].attempt_id == id]

    def summary(self, student: str) -> Summary:
        return self.standing(student).summary

    def details(self, student: str) -> Details | None:
        return self.store.details(self.standing(student).key)

    def answer(self, student: str, question: str) -> WrittenAnswer | None:
        summary, id = self.summary(student), self.paper.written[question].id
        return summary.write_ups.answers[id] if summary.has_score else None

    def digest(self, student: str, question: str) -> str:
        return self.standing(student).answers.get(question, "")

    def marked(self, student: str, question: str) -> Marked:
        return self.standing(student).marks.get(question, Marked())

    def recorded(self, student: str, question: str) -> Marked:
        """The mark, even if a sheet disputes it."""
        return (marked := self.marked(student, question)).disputed or marked

    def ticks(self, student: str, question: str) -> tuple[kinds.RubricItem, ...]:
        answer = self.answer(student, question)
        return ticks(self.log, self.paper, question, answer) if answer else ()

    def criteria(self, question: str) -> tuple[kinds.RubricItem, ...]:
        return rubric_of(self.log, question).criteria

    def comments(self, question: str) -> list[kinds.SavedComment]:
        saved = self.log.decided(kinds.SavedComment, EVERYONE)
        return [each for each in saved if each.question == question and each.text]

    def worded(self, student: str, text: str) -> str:
        return self.paper.worded(self.summary(student).edition, text)

    def _in_step(self) -> Self:
        with self.lock:
            if (seen := self._actions_seen) != len(self.log.actions):
                try:
                    self._actions_seen = len(self.log.actions)
                    self._work_out(None if seen is None else self.log.touched_since(seen))
                except BaseException:
                    self._actions_seen = None
                    raise
            return self

    def _work_out(self, news: list[Decision] | None) -> None:
        """Only those whom the `news` touch. With None, everyone."""
        before = self._standings
        if news is None or any(map(_is_general, news)):
            label, text = (self.log.setting(name) or "" for name in POLICY_SETTINGS)
            self._register, self._policy = Register(self.log), Policy(Path(label).name, text)
            new = self._standings = {id: work_out(self.case(id)) for id in self._register.students}
            has_switched = _counted(before, before) != _counted(new, new)
        else:
            touched = self._register.with_partners({each.student for each in news}) & before.keys()
            new = {id: work_out(self.case(id)) for id in touched}
            has_switched = _counted(before, new) != _counted(new, new)
            before.update(new)
        if has_switched:
            self._switches += 1
            graded = [id for id, each in self._standings.items() if each.marks]
            self._authors = [id for id in graded if self.team(id)[0] == id]

    def result(self, key: str) -> Summary:
        if key not in self._summaries:
            summary = self.store.summary(key) or Summary()
            for item in self.paper.manifest.written if summary.has_score else ():
                # A published result knows nothing of a question that was added later.
                blank = WrittenAnswer(text="", version="0" * 6)
                summary.write_ups.answers.setdefault(item.id, blank)
            self._summaries[key] = summary
        return self._summaries[key]

    def _saved_snapshot(self) -> Snapshot:
        try:
            return Snapshot.model_validate(self.store.recall("snapshot"))
        except ValidationError as error:  # there is none, or another version wrote it
            raise NotGraded(self.folder) from error

    def close(self) -> None:
        self._opened.close()


def _is_general(decision: Decision) -> bool:
    if isinstance(decision, kinds.Setting):
        return decision.option in POLICY_SETTINGS
    return decision.student == EVERYONE or isinstance(decision, Attempt | kinds.KnownStudent)


def _counted(standings: dict[str, Standing], students: Iterable[str]) -> dict[str, object]:
    return {id: (standings[id].attempt_id, standings[id].key) for id in students}
