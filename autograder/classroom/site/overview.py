"""The class as a whole: the figures on its page, who is behind each, and who needs a person."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.classroom.lms.route import Upload
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Attempt, Choice
from autograder.classroom.model.results import Outcome
from autograder.classroom.model.standing import Standing
from autograder.classroom.names import file_stem
from autograder.classroom.student import Student
from autograder.text import printable, shorten

BINS = 10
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
    question: str = ""  # whose marks to list beside them
    share: float = 0  # of that question's points, which the whole class earned

    @property
    def path(self) -> str:
        return f"lists/{file_stem(self.name)}.html"


class Overview:
    def __init__(
        self, cohort: Cohort, uploads: Sequence[Upload] = (), warnings: Sequence[str] = ()
    ) -> None:
        self.upload_warnings = warnings
        self.cohort, self.uploads, self.standings = cohort, uploads, cohort.standings()
        self.scores = [each.score for each in self.standings if each.score is not None]
        self.final = sum(each.total is not None for each in self.standings)
        self.unmarked = Counter(question for each in self.standings for question in each.pending)
        self.would_move = [each for each in self.standings if each.would_move]
        self.outcomes = Counter(each.status for each in self.standings)

    @property
    def median(self) -> float:
        return round(statistics.median(self.scores), 2)

    @property
    def subsets(self) -> list[Subset]:
        return [each for each in (*self.histogram, *self.hardest, *self.mistakes) if each.standings]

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
        subsets = []
        for question, worth in self.cohort.paper.worth.items():
            given = [(p, s) for s in self.standings if (p := s.points.get(question)) is not None]
            given.sort(key=lambda each: each[0])
            if losers := [standing for points, standing in given if points < worth - 1e-6]:
                share = statistics.fmean(points for points, _ in given) / worth
                title = f"Lost marks on {question}"
                subsets.append(Subset(f"lost-{question}", title, losers, "", question, share))
        return sorted(subsets, key=lambda subset: subset.share)

    @cached_property
    def mistakes(self) -> list[Subset]:
        makers: dict[str, list[Standing]] = {}
        for each in self.standings:
            for name in each.summary.mistakes:
                makers.setdefault(name, []).append(each)
        subsets = [
            Subset(
                f"mistake-{mistake.name}",
                f"{mistake.target}: {mistake.name.replace('-', ' ')}",
                makers[mistake.name],
                mistake.hint,
                mistake.target,
            )
            for mistake in self.cohort.paper.mistakes
            if mistake.name in makers
        ]
        return sorted(subsets, key=lambda subset: -len(subset.standings))

    def attention(self) -> list[Item]:
        """Students with the same trouble share an item."""
        shared: dict[str, list[Student]] = {}
        for each in self.standings:
            for text in troubles(self.cohort, each):
                shared.setdefault(text, []).append(each.student)
        texts = [*self.cohort.errors, *self.upload_warnings, *self.cohort.notices]
        general = [Item(text, shared.pop(text, [])) for text in map(printable, texts)]
        return general + [Item(text, students) for text, students in shared.items()]


def troubles(cohort: Cohort, each: Standing, with_lapses: bool = True) -> list[str]:
    texts, summary = [*each.student.flags, *_doubts_over_attempts(cohort, each)], each.summary
    if each.would_move:
        texts.append(WOULD_MOVE)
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
        is_closed = case.lateness(case.timed(last)).is_closed
        return (
            ["The last attempt came after closing, so an earlier one counts."] if is_closed else []
        )
    if last.files and not last.submitted and last.files in (old.files for old in attempts[:-2]):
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
    return texts + [text for question in each.pending if (text := each.marks[question].waits_for)]
