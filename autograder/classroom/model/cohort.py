"""A graded class, opened from its folder alone: the last run's results and staff's decisions.

with Cohort(folder) as cohort:
    actions.mark(cohort, "Ann", ["1042"], "Q1b", full=True)
    print(cohort.standing("1042").total)
    write_outputs(cohort)
"""

from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from autograder.classroom.database import locked
from autograder.classroom.hand_edits import reminders
from autograder.classroom.model.decisions import EVERYONE, Mark, RubricItem, SavedComment
from autograder.classroom.model.log import LOG_FILE, DecisionLog
from autograder.classroom.model.marks import (
    Marked,
    answer_digest,
    assess,
    open_disputes,
    rubric_of,
)
from autograder.classroom.model.policy import Policy
from autograder.classroom.model.results import Details, Summary, WrittenAnswer
from autograder.classroom.model.snapshot import Snapshot
from autograder.classroom.model.standing import Standing, work_out
from autograder.classroom.model.store import STATE_FILE, Store
from autograder.classroom.names import short_hash
from autograder.errors import Refused

WRITING_LOCK, LONGEST_WRITING_SECONDS = ".writing.lock", 900
SHEET_ERRORS = "sheet_errors"  # the setting that says what in the sheets could not be used


class Cohort:
    """Threads may share one. Students go by their IDs, and written questions by their labels."""

    def __init__(self, folder: Path, snapshot: Snapshot | None = None) -> None:
        """A run gives the `snapshot` that it has just made."""
        self.folder = folder
        self.sheet_notices: list[str] = []  # of the sheets, if this process has read them
        if not snapshot and not all((folder / name).is_file() for name in (STATE_FILE, LOG_FILE)):
            raise self._not_graded()
        with ExitStack() as opened:
            self.log = opened.enter_context(DecisionLog(folder))
            self.store = opened.enter_context(Store(folder))
            self.lock = self.log.lock
            self._saved_generation = self.store.recall("generation")
            self._load(snapshot or self._saved_snapshot())
            self._opened = opened.pop_all()

    def refresh(self) -> bool:
        """Take in what other processes have done. Says whether there was anything."""
        with self.lock:
            generation = self.store.recall("generation")
            is_new = bool(generation != self._saved_generation)
            if is_new:
                self._load(self._saved_snapshot())
                self._saved_generation = generation
            return self.log.refresh() or is_new

    def revise(self, **changes: object) -> None:
        """Change fields of the snapshot. `save` keeps that."""
        with self.lock:
            take = self._load if "students" in changes else self._adopt
            take(self.snapshot.revised(changes))

    def save(self) -> None:
        with self.lock:
            with self.store.db.transaction():
                self.store.remember("snapshot", self.snapshot.model_dump(mode="json"))
                self.store.remember("generation", self.generation)
            self._saved_generation = self.generation

    def writing(self) -> AbstractContextManager[None]:
        """To hold while reading sheets or writing files, which a run and the site both do."""
        return locked(self.folder / WRITING_LOCK, LONGEST_WRITING_SECONDS)

    @property
    def published(self) -> bool:
        return bool(self.log.setting("published"))

    @property
    def errors(self) -> list[str]:
        """In staff's own files."""
        disputed = (each.text for each in open_disputes(self.log, self.students).values())
        texts = [*(self.log.setting(SHEET_ERRORS) or []), *disputed, *self.policy.unused]
        return [*dict.fromkeys(texts), *reminders(self.folder)]

    @property
    def notices(self) -> list[str]:
        return [*self.sheet_notices, *self.snapshot.notices]

    def team(self, student: str) -> list[str]:
        """Those who share this student's upload, the student among them."""
        return self._teams.get(self.students[student].team, [student])

    def details(self, student: str) -> Details | None:
        return self.store.details(self.keys.get(student, ""))

    def answer(self, student: str, question: str) -> WrittenAnswer | None:
        return self.summaries[student].write_ups.answers.get(self.paper.written[question].id)

    def digest(self, student: str, question: str) -> str:
        answer = self.answer(student, question)
        return answer_digest(answer) if answer else ""

    def code_digest(self, student: str, question: str) -> str:
        """Of the module that holds a function, or else of what a file or typed answer says."""
        details = self.details(student)
        texts = {**details.excerpts, **details.sources} if details else {}
        return short_hash(texts.get(self.paper.manifest.module_of.get(question, question), ""), 12)

    def criteria(self, question: str) -> tuple[RubricItem, ...]:
        return rubric_of(self.log, question).criteria

    def worded(self, student: str, text: str) -> str:
        """A prompt, a criterion or a model answer, with the numbers of the student's edition."""
        return self.paper.worded(self.summaries[student].edition, text)

    def ticks(self, student: str, question: str) -> tuple[RubricItem, ...]:
        """The criteria that the student's final answers meet."""
        answer = self.answer(student, question)
        if not (answer and answer.finals):
            return ()
        right = {key for key, final in answer.finals.items() if final.is_right}
        return tuple(
            each
            for each in self.criteria(question)
            if (keys := self.paper.tied_keys(question, each)) and right.issuperset(keys)
        )

    def comments(self, question: str) -> list[SavedComment]:
        saved = (entry.decision for entry in self.log.in_force(SavedComment, EVERYONE))
        return [each for each in saved if each.question == question and each.text]

    def marked(self, student: str, question: str) -> Marked:
        with self.lock:
            for dispute in open_disputes(self.log, self.team(student)).values():
                if dispute.name == (question, self.digest(student, question)):
                    return Marked(waits_for=dispute.text)
            return self.recorded(student, question)

    def recorded(self, student: str, question: str) -> Marked:
        """What the log says, whether or not a sheet disputes it, or else what the ticks earn."""
        team, digest = [student, *self.team(student)], self.digest(student, question)
        marked = assess(self.log, team, self.paper.written[question], digest)
        if marked.mark or marked.earlier:
            return marked
        ticks = self.ticks(student, question)
        if not ticks or any(c.points > 0 and c not in ticks for c in self.criteria(question)):
            return marked
        worth = self.paper.worth[question]
        mark = Mark(student=student, question=question, answer=digest, out_of=worth, full=True)
        return Marked(worth, ticked=ticks, mark=mark)

    def last_change(self, student: str) -> int:
        return self.log.last_change(self.team(student))

    def standing(self, student: str) -> Standing:
        with self.lock:
            change, kept = self.last_change(student), self._standings.get(student)
            if kept and kept[0] == change:
                return kept[1]
            marks = {
                q: self.marked(student, q) for q in self.paper.written if self.answer(student, q)
            }
            standing = self._work_out(student, marks)
            self._standings[student] = change, standing
            return standing

    def standings(self) -> list[Standing]:
        return [self.standing(student) for student in self.students]

    def as_shown(self, standing: Standing) -> Standing:
        """For the student, who does not learn before publication that a final answer is right."""
        hidden = {q: Marked() for q, marked in standing.marks.items() if marked.is_automatic}
        if self.published or not hidden:
            return standing
        return self._work_out(standing.student.id, standing.marks | hidden)

    def _work_out(self, student: str, marks: dict[str, Marked]) -> Standing:
        return work_out(
            self.students[student],
            self.summaries[student],
            marks,
            self.paper.manifest,
            self.policy,
            self.log,
            partial(self.code_digest, student),
        )

    def _saved_snapshot(self) -> Snapshot:
        try:
            return Snapshot.model_validate(self.store.recall("snapshot"))
        except ValidationError as error:  # there is none, or another version wrote it
            raise self._not_graded() from error

    def _load(self, snapshot: Snapshot) -> None:
        listed = snapshot.students
        try:
            self.summaries = {
                each.id: each.summary
                or Summary.model_validate_json(self.store.stored_summary(each.key) or "")
                for each in listed
            }
        except ValidationError as error:
            raise self._not_graded() from error
        self.students = {each.id: each.student() for each in listed}
        self.keys = {each.id: each.key for each in listed if each.key}
        self.paper, self.system = snapshot.paper, snapshot.system
        self.graded_now, self.reused = snapshot.graded_now, snapshot.reused
        self.policy = Policy(snapshot.policy_name, snapshot.policy_text, self.students.values())
        self._teams: dict[str, list[str]] = {}
        for each in listed:
            if each.team:
                self._teams.setdefault(each.team, []).append(each.id)
        self.authors = [
            student
            for student, summary in self.summaries.items()
            if summary.write_ups.answers and self.team(student)[0] == student
        ]
        self._adopt(snapshot)

    def _adopt(self, snapshot: Snapshot) -> None:
        self.snapshot, self.generation, self.moves = snapshot, snapshot.generation, snapshot.moves
        self._standings: dict[str, tuple[int, Standing]] = {}

    def _not_graded(self) -> Refused:
        return Refused(
            f"{self.folder} holds no class that this version has graded. Run `autograder class` "
            f"with --out {self.folder} first. Any marks that are there will be kept."
        )

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
