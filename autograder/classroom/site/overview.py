"""The class as a whole: the figures on its page, who is behind each, and who needs a person."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.classroom.lms.route import Upload
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Attempt, Choice
from autograder.classroom.model.standing import Standing
from autograder.classroom.model.summaries import CheckScore, Outcome
from autograder.classroom.names import Student, file_stem
from autograder.course.manifest import ANSWERS_FILE
from autograder.text import printable, shorten

BINS = 10
PART = re.compile(r"\d[\w.]*(?=[,:] )")  # as in "3e, the mean stay in W"
WOULD_MOVE = (
    "The marks stay as they were given, but today's checks give others. See who would move on the "
    "class page, and accept there or with --regrade."
)


@dataclass
class Item:
    text: str
    students: list[Student] = field(default_factory=list)


@dataclass
class Subset:
    """The students behind one figure of the class page."""

    name: str
    title: str
    standings: list[Standing]
    note: str = ""
    question: str = ""  # the function, file or written question
    label: str = ""  # what to call the points beside each student
    points: dict[str, float] = field(default_factory=dict)  # by student
    share: float = 0  # of that question's points, which the whole class earned

    @property
    def path(self) -> str:
        return f"lists/{file_stem(self.name)}.html"


class Overview:
    def __init__(
        self, cohort: Cohort, uploads: Sequence[Upload] = (), warnings: Sequence[str] = ()
    ) -> None:
        self.cohort, self.uploads, self.warnings = cohort, uploads, list(warnings)
        self.standings = cohort.standings()
        self.scores = [each.score for each in self.standings if each.score is not None]
        self.median = round(statistics.median(self.scores or [0]), 2)
        self.final = sum(each.total is not None for each in self.standings)
        self.unmarked = Counter(question for each in self.standings for question in each.pending)
        self.would_move = [each for each in self.standings if each.would_move]
        self.outcomes = Counter(each.status for each in self.standings)

    @cached_property
    def histogram(self) -> list[Subset]:
        most, step = self.cohort.paper.manifest.autograded_points or 1, 100 // BINS
        bins = [
            Subset(f"from-{low}", f"{low} to {low + step}% of the autograded points", [])
            for low in range(0, 100, step)
        ]
        for each in self.standings:
            if each.score is not None:
                bins[min(BINS - 1, int(BINS * each.score / most + 1e-9))].standings.append(each)
        return bins

    @cached_property
    def hardest(self) -> list[Subset]:
        """Those who lost marks on each question."""
        paper, subsets = self.cohort.paper, []
        checks = next((each.summary.checks for each in self.standings if each.checks), [])
        labels = _labels(checks, paper.manifest.outputs)
        regrouped = {target for target, _ in labels}
        rows = {q: (q, worth) for q, worth in paper.worth.items() if q not in regrouped}
        points = {question: self._points_for(question) for question in rows}
        for check in checks:
            if label := labels.get((check.target, check.title)):
                question, worth = rows.get(label, (check.target, 0))
                rows[label], points[label] = (question, worth + check.max_score), {}
        for each in self.standings if labels else ():
            id = each.student.id
            for check, score in zip(each.summary.checks, each.checks, strict=False):
                if check.target in regrouped and (label := labels.get((check.target, check.title))):
                    points[label][id] = points[label].get(id, 0) + score
        for label, (question, worth) in rows.items():
            given = points[label]
            losers = [s for s in self.standings if given.get(s.student.id, worth) < worth - 1e-3]
            if losers:
                losers.sort(key=lambda each: given[each.student.id])
                share = statistics.fmean(given.values()) / worth
                name, title = f"lost-{label}", f"Lost marks on {label}"
                subsets.append(Subset(name, title, losers, "", question, label, given, share))
        return sorted(subsets, key=lambda subset: subset.share)

    def _points_for(self, question: str) -> dict[str, float]:
        own = ((each.student.id, each.points.get(question)) for each in self.standings)
        return {student: points for student, points in own if points is not None}

    @cached_property
    def mistakes(self) -> list[Subset]:
        subsets = []
        for each in self.cohort.paper.mistakes:
            if makers := [s for s in self.standings if each.name in s.summary.mistakes]:
                title = f"{each.target}: {each.name.replace('-', ' ')}"
                subset = Subset(f"mistake-{each.name}", title, makers, each.hint, each.target)
                subset.label, subset.points = each.target, self._points_for(each.target)
                subsets.append(subset)
        return sorted(subsets, key=lambda subset: -len(subset.standings))

    @property
    def left_out(self) -> list[Item]:
        """Of the files for the LMS: those with no total, by the reason."""
        reasons: dict[str, list[Student]] = {}
        for each in self.standings:
            if each.total is None and not each.excused:
                reason = "Pending: written marks." if each.pending else each.why_no_total
                reasons.setdefault(printable(shorten(reason, 400)), []).append(each.student)
        return [Item(reason, students) for reason, students in reasons.items()]

    def missing_from(self, upload: Upload) -> list[Student]:
        """Though nothing of theirs waits."""
        held, done = set(upload.students), (s for s in self.standings if s.total is not None)
        return [each.student for each in done if each.student.id not in held]

    def attention(self) -> list[Item]:
        """Students with the same trouble share an item."""
        shared: dict[str, list[Student]] = {}
        for each in self.standings:
            for text in troubles(self.cohort, each):
                shared.setdefault(text, []).append(each.student)
        texts = [*self.cohort.errors, *self.warnings, *self.cohort.notices]
        general = [Item(text, shared.pop(text, [])) for text in map(printable, texts)]
        return general + [Item(text, students) for text, students in shared.items()]


def _labels(checks: Sequence[CheckScore], outputs: Sequence[str]) -> dict[tuple[str, str], str]:
    """The row of each check of a typed answer or an output file, by its target and title.

    Files are alike, and share a row, if their checks' titles differ only in numbers.
    """
    labels, kinds = {}, dict[str, list[str]]()
    for name in outputs:
        titles = " ".join(each.title for each in checks if each.target == name)
        kinds.setdefault(re.sub(r"\d+", "", titles), []).append(name)
    alike = {name: names for names in kinds.values() if names[1:] for name in names}
    for each in (each for each in checks if each.max_score):
        if each.target == ANSWERS_FILE:
            part = PART.match(each.title)
            labels[each.target, each.title] = f"Answer {part[0]}" if part else each.title
        elif names := alike.get(each.target):
            labels[each.target, each.title] = f"{names[0]} and {len(names) - 1} like it"
    return labels


def troubles(cohort: Cohort, each: Standing, with_lapses: bool = True) -> list[str]:
    texts, summary = [*each.student.flags, *_doubts_over_attempts(cohort, each)], each.summary
    if each.would_move and (new := each.regraded):
        stuck = f"The marks stay as they were given, since a regrade gives none: {new.why_no_total}"
        texts.append(WOULD_MOVE if new.summary.has_score else stuck)
    if summary.outcome is Outcome.NOT_STARTED and not each.holds:
        texts.append("No work was found in the upload, so it scores 0. Is it the right one?")
    else:
        texts += summary.flags
    if summary.loads_in_part and any(check.failure for check in summary.checks):
        texts.append("A module does not load whole. The rest of it was graded, and checks failed.")
    for check in summary.checks:
        if check.unloadable:
            module = cohort.paper.manifest.module_of.get(check.target, check.target)
            texts.append(f"{module} does not load, so its checks failed.")
        if check.timed_out:
            texts.append(f"{check.target} ran out of time.")
    waiting = (mark for q, mark in each.marks.items() if mark.disputed or q in each.pending)
    texts += [mark.waits_for for mark in waiting if mark.waits_for]
    if each.total is None and not each.excused:
        texts += _reasons_to_wait(each)
        texts += [f"{lapse} Keep or drop it on the site." for lapse in each.lapses if with_lapses]
    return list(dict.fromkeys(printable(shorten(text, 400)) for text in texts))


def _doubts_over_attempts(cohort: Cohort, each: Standing) -> list[str]:
    attempts, counting = cohort.register.live_attempts(each.student.id), each.attempt
    if not (counting and attempts[1:]):
        return []
    last, case = attempts[-1], cohort.case(each.student.id)
    for choice in cohort.log.in_force(Choice, each.student.id):
        if choice.order < cohort.log.history(Attempt, last.student, last.id)[0].order:
            return ["Staff chose an attempt, and another has come since. The choice stands."]
    if last.id != counting.id:
        if case.lateness(case.timed(last)).is_closed:
            return ["The last attempt came after closing, so an earlier one counts."]
    elif last.files and not last.submitted and last.files in (old.files for old in attempts[:-2]):
        return ["Earlier files have come again, and count. If the download is old, withdraw it."]
    return []


def _reasons_to_wait(each: Standing) -> list[str]:
    texts = [f"The total waits for staff: {hold}" for hold in each.holds]
    if each.summary.cause:
        texts.append(f"{each.summary.outcome.value.capitalize()}: {each.summary.cause}")
    elif not each.summary.has_score:
        texts.append(each.why_no_total)
    if each.lateness.percent is None:
        cause = "Canvas says late, but not by how much" if each.student.late else "No time is known"
        remedy = "" if each.student.late else ", or assume_on_time = true"
        texts.append(
            f"{cause}. Set it on the site, or give the policy a [[submitted]] entry{remedy}."
        )
    return texts
