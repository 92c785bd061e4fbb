"""What came of one case, and of one check. None of it changes once the check has ended."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.checks.calls import Call
from autograder.checks.compare import same
from autograder.checks.verdicts import Wrong
from autograder.course.suite import Check
from autograder.result import Cause, Status
from autograder.sandbox.connection import Reply

MAX_ELEMENTS = 8

Compare = Callable[[Any, Any], str | None]


class Raised:
    """Stands for any exception in place of a value."""


class Unknown:
    """Stands for a value that is not to be had, as when a kit does not hold it."""


@dataclass(frozen=True, eq=False)
class Expectation:
    """What a check asks of a function, for any case."""

    function: str
    compare: Compare
    accepted: Callable[[Call], Iterator[Any]]  # the right value, then any others that count

    def judge(self, call: Call, reply: Reply) -> "Observation":
        expected = next(accepted := self.accepted(call))
        complaint = None if reply.failure else self.complain(reply.value, expected)
        if complaint and any(not self.complain(reply.value, other) for other in accepted):
            complaint = None
        return Observation(self, call, reply, expected, complaint)

    def complain(self, value: Any, expected: Any) -> str | None:
        try:
            return self.compare(value, expected)
        except AssertionError as error:
            return str(error)

    def passes(self, value: Any, other: Any) -> bool:
        """For values that the comparison was not written for, such as a wrong one as `other`."""
        try:
            return not self.compare(value, other)
        except Exception:
            return False


@dataclass(frozen=True, eq=False)
class Observation:
    """What came of one case; or, with a `key`, of one element of the returned tuple or dict."""

    expectation: Expectation
    call: Call
    reply: Reply
    expected: Any  # or the call itself, where many values are right
    complaint: str | None  # about the value, if one was returned
    key: Any = None
    whole: "Observation | None" = None  # that it is an element of

    @property
    def got(self) -> Any:
        return self.reply.value

    @property
    def is_wrong(self) -> bool:
        return bool(self.complaint or self.reply.failure)

    def agrees(self, other: Any) -> bool:
        """Whether the work gives `other`, as the check compares them."""
        if other is Raised or self.reply.failure:
            return other is Raised and bool(self.reply.failure)
        if other is Unknown or not self.expectation.passes(self.got, other):
            return False
        if isinstance(self.expected, Call) or not self.complaint:
            return True
        # Given a wrong value to go by, a check's comparison may let anything pass.
        return not self.expectation.passes(self.expected, other) or same(self.got, other)

    def element(self, key: Any) -> "Observation":
        """The case as if all the other elements were right. None is the key of the whole."""
        if key is None:
            return self

        def among_right(item: Any) -> Any:
            if isinstance(right := self.expected, dict):
                return right | {key: item}
            return (*right[:key], item, *right[key + 1 :])

        def compare(got: Any, want: Any) -> str | None:
            return self.expectation.compare(among_right(got), among_right(want))

        expectation = replace(self.expectation, compare=compare)
        got, want = element_of(self.got, key), element_of(self.expected, key)
        complaint = self.complaint if self.complaint and not expectation.passes(got, want) else None
        reply = replace(self.reply, value=got)
        return Observation(expectation, self.call, reply, want, complaint, key, self)


def element_of(value: Any, key: Any) -> Any:
    try:
        return value if key is None or value is Raised else value[key]
    except (LookupError, TypeError, ValueError):
        return Unknown


def wrong_values(seen: Sequence[Observation]) -> list[Observation]:
    """The cases that returned a wrong value, the smallest first, as those are quick to try."""
    return sorted((each for each in seen if each.complaint), key=lambda s: s.call.size)


def common_keys(wrong: Sequence[Observation]) -> list[Any]:
    """Of the elements of a small tuple or dict, if every returned and expected value has them."""

    def keys_of(value: Any) -> list[Any]:
        is_small = isinstance(value, dict | tuple) and 1 < len(value) <= MAX_ELEMENTS
        return list(value if isinstance(value, dict) else range(len(value))) if is_small else []

    keys = keys_of(wrong[0].expected) if wrong else []
    for each in wrong:
        got = tuple(each.got) if type(each.got) is list else each.got
        if keys_of(each.expected) != keys or set(keys_of(got)) != set(keys):
            return []
    return keys


@dataclass(frozen=True, eq=False)
class Shortfall:
    """One thing that a check found wrong: a failed case, or else a failed `assert`."""

    keeps: float  # the share of the check's points that it leaves
    case: Observation | None = None
    error: AssertionError | None = None
    reply: Reply = field(default_factory=Reply)  # the case's, or the last before the `assert`
    written_call: Callable[[], str] | None = None  # the call that gave that reply


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one check saw."""

    check: Check
    status: Status
    reason: str = ""  # why it has no verdict of its own
    shortfalls: tuple[Shortfall, ...] = ()
    observations: tuple[Observation, ...] = ()
    excused: tuple[Observation, ...] = ()  # cases that are wrong only through the student's parts
    unfinished: tuple[Observation, ...] = ()  # a case that ran past a limit, and those after it
    suspicions: Mapping[str, bool] = field(default_factory=dict)  # whether each mistake shows
    wrong_answers: Mapping[str, Any] = field(default_factory=dict)
    failed_parts: tuple[str, ...] = ()  # that it calls. In a hidden check they had stand-ins

    @property
    def worst(self) -> Shortfall | None:
        """The first of those that cost the most."""
        return min(self.shortfalls, key=lambda each: each.keeps, default=None)

    @property
    def share_kept(self) -> float:
        """Of the check's points, by its own verdict."""
        return self.worst.keeps if self.worst else float(self.status is Status.PASSED)

    @property
    def cause(self) -> Cause | None:
        error = self.worst.error if self.worst else None
        return error.cause if isinstance(error, Wrong) else None

    @property
    def cases(self) -> tuple[Observation, ...]:
        return self.observations + self.excused + self.unfinished

    @property
    def right_cases(self) -> int:
        return len(self.excused) + sum(not each.is_wrong for each in self.observations)

    @property
    def failed_only_cases(self) -> bool:
        """Whether its cases tell all that is wrong."""
        return all(each.case for each in self.shortfalls)


def observations_of(evidence: Sequence[Evidence]) -> list[Observation]:
    """What a waiting check saw may come from a failed part, and counts for nothing."""
    ran = (each for each in evidence if each.status is not Status.WAITING)
    return [seen for each in ran for seen in each.observations]


def by_target(evidence: Sequence[Evidence]) -> dict[str, list[Evidence]]:
    groups: dict[str, list[Evidence]] = {}
    for each in evidence:
        groups.setdefault(each.check.target, []).append(each)
    return groups
