"""Choosing, for each failed check, its hint and the call that shows the mistake best."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from autograder.checks.calls import Call
from autograder.checks.verdicts import Unloadable
from autograder.evidence.observations import Evidence, Observation, by_target, observations_of
from autograder.evidence.recognition import MistakenValues, gives_answers_of
from autograder.feedback import advice
from autograder.feedback.code_facts import StudentCode
from autograder.feedback.hints import Hint, ValueHints, only_one
from autograder.feedback.kit_hints import KitHints
from autograder.feedback.messages import Work, describe, ending
from autograder.feedback.small_calls import fails_alike, smallest
from autograder.feedback.traces import changed_argument, trace_of
from autograder.result import Status

KEEPS_STATE = (
    "Its result changes from call to call. Does a global variable, a default argument or an "
    "attribute of the class itself keep values between calls?"
)


@dataclass(frozen=True)
class Words:
    message: str
    printed: str = ""
    trace: str = ""
    hint: str = ""
    mistake: str = ""  # the name of the known mistake behind the hint


def explain(
    evidence: Sequence[Evidence], work: Work, values: MistakenValues | None
) -> dict[Evidence, Words]:
    """`values` are the reference's or a kit's; without any, no hints."""
    words = {
        each: Words(describe(each, work), each.worst.reply.printed if each.worst else "")
        for each in evidence
    }
    groups = by_target(evidence)
    for target, own in groups.items():
        if values and any(each.worst for each in own):
            parts = [groups[p] for p in work.assignment.manifest.parts_of(target) if p in groups]
            with contextlib.suppress(Exception):  # a hint must never cost the marks
                words |= Diagnosis(own, parts, work, values).words()
    return words


class Diagnosis:
    """Of one function or file, from all of its checks."""

    def __init__(
        self, own: list[Evidence], parts: list[list[Evidence]], work: Work, values: MistakenValues
    ) -> None:
        self.own, self.parts, self.work, self.values = own, parts, work, values
        self.target = own[0].check.target
        self.known = [each for each in values.mistakes if each.target == self.target]
        self.failed = [each for each in own if each.status is Status.FAILED]
        self.waiting = [each for each in own if each.status is Status.WAITING and each.worst]
        self.near = {each: self.try_near_calls(each) for each in self.failed}
        near = [seen for each in self.near.values() for seen in each]
        self.by_values = ValueHints(values, observations_of(own) + near)
        self.keeps_state: bool | None = None  # until a call has been repeated
        self.shrunk: list[Observation] = []

    def words(self) -> dict[Evidence, Words]:
        words = {each: self.about_failed(each) for each in self.failed}
        # Hidden checks have given it right parts, and so know whose mistake it is.
        is_settled = any(each.check.hidden for each in self.own)
        known = [each.hint for each in words.values() if each.mistake]
        for each in self.waiting if self.failed or not is_settled else ():
            hint = known[0] if known else self.hint_despite_parts(each)
            words[each] = self.with_case(each, _case_to_call(each), Hint(hint))
        return words

    def about_failed(self, evidence: Evidence) -> Words:
        sure = self.by_values.certain or self.by_suspicion(evidence, self.failed)
        hint = sure or self.by_failure(evidence) or self.by_answers(evidence)
        if (case := _case_to_call(evidence)) and self.changes_between_calls(evidence, case):
            hint, case = self.by_values.certain or Hint(KEEPS_STATE), None
        elif case:
            wrong = [case, *(each for each in evidence.observations if each.is_wrong)]
            hint = hint or self.by_values.likely(wrong)
            case = self.small_case(
                evidence, next(filter((hint or Hint()).shows_in, wrong), case), hint
            )
        hint = hint or Hint(advice.in_general(evidence, self.by_values.seen, self.code.parameters))
        if self.code.defect:  # which is surer than what the values look like
            hint = Hint(self.code.defect)
        elif not sure and self.code.fact:
            hint = Hint() if hint.is_partial else hint
            hint = Hint(f"{hint.text} {self.code.fact}".strip(), hint.mistake)
        return self.with_case(evidence, case, hint)

    def hint_despite_parts(self, evidence: Evidence) -> str:
        """Its values may be wrong through a failed part, so a mere likeness tells nothing."""
        failure = evidence.worst.reply.failure if evidence.worst else None
        is_in_part = failure and any(line[2] in evidence.failed_parts for line in failure.lines)
        hint = ValueHints(self.values, evidence.observations).certain
        hint = hint or self.by_suspicion(evidence, self.waiting) or self.by_failure(evidence)
        if hint and not is_in_part:
            return f"If {evidence.failed_parts[0]} is not the cause: {hint.text}"
        general = advice.in_general(evidence, evidence.observations, self.code.parameters)
        return self.code.defect or f"{'' if is_in_part else general} {self.code.fact}".strip()

    def with_case(self, evidence: Evidence, case: Observation | None, hint: Hint) -> Words:
        message, trace = describe(evidence, self.work, case), ""
        if case:
            trace = trace_of(case, evidence, self.work)
        if not evidence.failed_parts:
            message += self.side_effect_of_a_part
        printed = shown.reply.printed if (shown := case or evidence.worst) else ""
        return Words(message, printed, trace, hint.text, hint.mistake)

    def observe(self, evidence: Evidence, like: Observation, call: Call) -> Observation:
        return self.work.observe(evidence, like.expectation, call, False)

    def try_near_calls(self, evidence: Evidence) -> list[Observation]:
        """A kit has few cases, and so holds more calls like each."""
        if not (isinstance(self.values, KitHints) and (case := _case_to_call(evidence))):
            return []
        # Two mistakes that raise look alike, unless one also raises near a case that passes.
        passed = [
            each for each in evidence.observations if case.reply.failure and not each.is_wrong
        ]
        near: list[Observation] = []
        for like in (case, *passed[:1]):
            for expectation, call in self.values.calls_near(like):
                seen = self.work.observe(evidence, expectation, call, False)
                if seen.reply.failure and seen.reply.failure.is_costly:
                    return near
                # A larger call that crashes may be outside what the handout allows.
                if _size(seen) < _size(like) or not seen.reply.failure:
                    near.append(seen)
        return near

    def changes_between_calls(self, evidence: Evidence, case: Observation) -> bool:
        if self.keeps_state is None:
            repeats = (self.observe(evidence, case, case.call) for _ in range(2))
            odd = next((each for each in repeats if ending(each) != ending(case)), None)
            self.keeps_state = bool(odd and not (odd.reply.failure and odd.reply.failure.fatal))
        return self.keeps_state

    def small_case(self, evidence: Evidence, case: Observation, hint: Hint | None) -> Observation:
        shows_in = (hint or Hint()).shows_in
        if isinstance(self.values, KitHints):
            smaller = [each for each in self.near[evidence] if _size(each) < _size(case)]
            alike = [each for each in smaller if fails_alike(case, each) and shows_in(each)]
            return min(alike, key=_size, default=case)
        # Shrinking takes many calls, and one small call for each kind of failure is enough.
        if any(fails_alike(earlier, case) for earlier in self.shrunk):
            return case
        self.shrunk.append(case)
        domains = self.work.assignment.solution.domains
        return smallest(case, domains, partial(self.observe, evidence, case), shows_in)

    def by_suspicion(self, evidence: Evidence, alike: list[Evidence]) -> Hint | None:
        """One check has been misled, if most of the others that ask the same find otherwise."""

        def is_upheld(name: str) -> bool:
            found = [each.suspicions[name] for each in alike if name in each.suspicions]
            return evidence.suspicions.get(name, False) and sum(found) >= len(found) / 3

        return only_one([each for each in self.known if is_upheld(each.name)])

    def by_failure(self, evidence: Evidence) -> Hint | None:
        message = describe(evidence, self.work)
        return only_one(
            [
                each
                for each in self.known
                if each.is_told_by_failure and each.name not in evidence.suspicions
                if each.cause in (None, evidence.cause)
                if each.symptom is None or each.symptom.search(message)
            ]
        )

    def by_answers(self, evidence: Evidence) -> Hint | None:
        assignment, wrong = self.work.assignment, evidence.wrong_answers
        return only_one([m for m in self.known if gives_answers_of(assignment, m, wrong)])

    @cached_property
    def code(self) -> StudentCode:
        """Empty for a target that is no function, or whose file is at fault."""
        errors = (each.worst.error for each in self.own if each.worst)
        is_unloadable = any(isinstance(error, Unloadable) for error in errors)
        source = b"" if is_unloadable else self.work.source_of(self.target)
        graded = self.work.assignment.manifest.module_of
        return StudentCode(self.work.module_of(self.target), source, self.target, graded)

    @cached_property
    def side_effect_of_a_part(self) -> str:
        """A part can pass all of its checks, and yet spoil a value that its caller uses again."""
        for part in self.parts:
            first = next((each for each in part if each.observations), None)
            if first and (place := changed_argument(first, self.work)):
                return (
                    f"\nYour {first.check.target} changes its argument number {place} in place, as "
                    f"`+=` does to an array. If you use that value again after calling it, have it "
                    f"work on a copy."
                )
        return ""


def _size(case: Observation) -> int:
    return len(case.call.written(""))


def _case_to_call(evidence: Evidence) -> Observation | None:
    """The case that failed, unless the code has cost too much to be called again."""
    failures = (each.reply.failure for each in evidence.shortfalls)
    is_costly = evidence.unfinished or any(failure and failure.is_costly for failure in failures)
    return evidence.worst.case if evidence.worst and not is_costly else None
