"""What a class's totals should be, worked out from its events with none of the grader's code.

The course has one function, with a public and a hidden check, and one written question.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

CHECKS = {"first": (3, 3), "second": (1, 5)}  # their points, in each version of the course
WRITTEN, WORTH, PERCENT_A_DAY, LAST_DAY = 3, 9, 10, 2
NOTHING = "nothing"
UNREAD = "unread"  # an answer in an archive that cannot be opened, for which the total is held


class HandIn(NamedTuple):
    day: int  # after the deadline
    minute: int  # no two have the same
    student: str
    code: str  # "right", or "partly" if it fails the hidden check
    answer: str


class Fact(NamedTuple):
    """A decision. With None for its value, it lifts or drops one."""

    kind: str
    student: str
    about: object
    value: object
    origin: str = "site"


class Outcome(NamedTuple):
    hand_in: HandIn | None
    total: float | None
    version: str = ""  # of the checks by which it is scored
    most: float = 0  # that it could still earn
    is_held: bool = False


@dataclass
class SimpleClass:
    downloads: dict[int, list[HandIn]] = field(default_factory=dict)  # less those withdrawn
    facts: list[Fact] = field(default_factory=list)  # less those undone
    rule: str = "latest"
    version: str = "first"
    is_published: bool = False
    published: dict[HandIn, str] = field(default_factory=dict)  # with the version of the checks

    def hand_ins(self, student):
        brought = {each for held in self.downloads.values() for each in held}
        own = [each for each in brought if each.student == student]
        own.sort(key=lambda each: (self.time(each), each.minute))
        return [each for each in own if not self.decided("withdrawn", student, each)]

    def decided(self, kind, student, about=None):
        """The site's decision about this goes before the policy's."""
        last = {f.origin: f.value for f in self.facts if f[:3] == (kind, student, about)}
        return last.get("policy") if last.get("site") is None else last["site"]

    def lapsed(self, kind, student, work):
        """The last word, if that was about other work and nothing has been said of this."""
        own = [f for f in self.facts if f[:2] == (kind, student)]
        by_origin = ([f for f in own if f.origin == origin] for origin in ("site", "policy"))
        last = [
            said[-1].value for said in by_origin if said and work not in (f.about for f in said)
        ]
        return [value for value in last if value is not None]

    def time(self, hand_in):
        return self.decided("time", hand_in.student, hand_in) or hand_in[:2]

    def days_late(self, student, time):
        return max(0, time[0] - (self.decided("extension", student) or 0))

    def code_points(self, hand_in, version):
        """And whether they wait for a decision that has lapsed."""
        student, code = hand_in.student, hand_in.code
        public, hidden = CHECKS[version]
        check = self.decided("check", student, code)
        points = public + (check or (hidden if code == "right" else 0))
        waits = self.lapsed("check", student, code)
        if override := self.decided("function", student, code):
            return override, waits
        waits = waits or any(credit > points for credit in self.lapsed("credit", student, code))
        points = max(points, self.decided("credit", student, code) or 0)
        return points, waits or self.lapsed("function", student, code)

    def earned(self, hand_in):
        student, versions = hand_in.student, [self.version, self.published.get(hand_in)]
        version = max(filter(None, versions), key=lambda v: self.code_points(hand_in, v)[0])
        points, waits = self.code_points(hand_in, version)
        mark = self.decided("mark", student, hand_in.answer)
        is_held = hand_in.answer == UNREAD and not self.decided("release", student, hand_in)
        days = self.days_late(student, self.time(hand_in))
        if not self.decided("time", student, hand_in):
            entered = self.lapsed("time", student, hand_in)
            waits = waits or any(self.days_late(student, each) != days for each in entered)
        share = 1 - days * PERCENT_A_DAY / 100
        most = WORTH if is_held else points + (WRITTEN if mark is None else mark)
        bonus = sum(f.value for f in self.facts if f.kind == "bonus" and f.student in (student, ""))
        total = None if waits or is_held or mark is None else round(most * share + bonus, 4)
        return Outcome(hand_in, total, version, round(most * share, 4), is_held)

    def outcome(self, student):
        own = self.hand_ins(student)
        chosen = [each for each in own if each == self.decided("choice", student)]
        in_time = [each for each in own if self.days_late(student, self.time(each)) <= LAST_DAY]
        candidates = chosen or (in_time[-1:] if self.rule == "latest" else in_time)
        outcome = max(
            map(self.earned, reversed(candidates)),
            key=lambda each: (each.most, each.total is not None),
            default=Outcome(None, None),
        )
        work = outcome.hand_in or NOTHING
        if self.decided("excused", student):
            return outcome._replace(total=None, is_held=False)
        if (total := self.decided("total", student, work)) is not None:
            return outcome._replace(total=total, is_held=False)
        return outcome._replace(total=None) if self.lapsed("total", student, work) else outcome

    def write(self, students):
        """What staff have published, students have seen."""
        for outcome in map(self.outcome, students if self.is_published else ()):
            if outcome.hand_in:
                self.published[outcome.hand_in] = outcome.version

    def regrade(self, students):
        behind = [s for s in students if self.outcome(s).version not in ("", self.version)]
        self.published = {k: v for k, v in self.published.items() if k.student not in behind}
