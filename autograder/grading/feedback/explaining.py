"""Once the marks are settled: a hint for each failed check, and a small call that shows it."""

import contextlib
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from autograder.checks.calls import Call
from autograder.grading.cases import Observation
from autograder.grading.clues import observations_of
from autograder.grading.feedback import advice
from autograder.grading.feedback.code_facts import StudentCode
from autograder.grading.feedback.diagnosis import DIAGNOSIS_SECONDS, ending
from autograder.grading.feedback.hints import IN_SOME, Behaviour, Hint, only_one
from autograder.grading.feedback.kit_hints import KitHints
from autograder.grading.feedback.recognition import gives_answers_of
from autograder.grading.feedback.small_calls import fails_alike, smallest
from autograder.grading.program import Program
from autograder.grading.student import StudentFixture
from autograder.result import Row, Status
from autograder.text import printable

SMALLER = "A smaller call that goes wrong in the same way:\n"
KEEPS_STATE = (
    "Its result changes from call to call. Does a global variable or a default argument keep "
    "values between calls?"
)


def explain_failures(judged: Sequence[tuple[Row, StudentFixture]], kit: KitHints | None) -> None:
    """With `kit`, only what a kit holds is used. Without it, the reference is."""
    failures = [Failed(row, student, kit) for row, student in judged if row.status is Status.FAILED]
    # Code that has seen a hidden input could show it in a public check's message.
    failures.sort(key=lambda each: each.row.hidden)
    if failures and (copy := failures[0].student.program.copy):
        copy.close()
    for each in failures:
        with contextlib.suppress(Exception):  # here and below: a hint must never cost the marks
            each.try_near_calls()
    behaviours = {}
    for each in failures:
        target = each.row.target
        alike = [other for other in failures if other.row.target == target]
        if target not in behaviours:
            own = [(row, student.clues) for row, student in judged if row.target == target]
            seen = observations_of(own) + [case for other in alike for case in other.near]
            behaviours[target] = Behaviour(each.values, target, seen)
        with contextlib.suppress(Exception):
            each.explain(behaviours[target], alike)


class Failed:
    """One failed check."""

    def __init__(self, row: Row, student: StudentFixture, kit: KitHints | None) -> None:
        self.row, self.student, self.clues, self.kit = row, student, student.clues, kit
        self.values = kit or student.reference_values
        self.known = [each for each in self.values.mistakes if each.target == row.target]
        # First, as a check's own tests may go by every call that its comparison has met.
        self.suspected = [each for each in self.known if self.clues.confirms(each.name)]
        worst = self.clues.worst
        self.case, self.failure = (worst.case, worst.reply.failure) if worst else (None, None)
        failures = (each.reply.failure for each in self.clues.shortfalls)
        self.may_call = not any(failure and failure.is_costly for failure in failures)
        self.near: list[Observation] = []  # what came of the calls that a kit adds
        self.chosen: Observation | None = None  # the case that the hint is about

    def try_near_calls(self) -> None:
        if not (self.kit and self.case and self.may_call):
            return
        for expectation, call in self.kit.calls_near(self.case):
            seen = expectation.observe(self.student.program, None, call)
            if seen.reply.failure and seen.reply.failure.is_costly:
                return
            # A larger call that crashes may be outside what the handout allows.
            if _is_smaller(seen, self.case) or not seen.reply.failure:
                self.near.append(seen)

    def explain(self, behaviour: Behaviour, alike: list["Failed"]) -> None:
        """`alike` are all the failed checks of this target."""
        earlier = alike[: alike.index(self)]
        sure = behaviour.certain_hint or self.by_suspicion(alike)
        hint = sure or self.by_symptom()
        if self.case and self.may_call:
            hint = self.explain_case(self.case, hint, behaviour, earlier) or self.by_symptom()
        hint = hint or self.by_answers() or self.in_general()
        code = alike[0].code
        fact = code.defect or ("" if sure else code.fact)
        if code.defect or (fact and hint.text.startswith(IN_SOME)):
            hint = Hint("")  # the fact is surer than what the values look like
        self.row.hint, self.row.mistake = f"{hint.text} {fact}".strip(), hint.mistake

    def explain_case(
        self, case: Observation, hint: Hint | None, behaviour: Behaviour, earlier: list["Failed"]
    ) -> Hint | None:
        # A kit has no hidden input to keep from the code, and no time to start it afresh.
        program = self.student.program
        program = program if self.kit else program.for_feedback(DIAGNOSIS_SECONDS)
        if behaviour.keeps_state is None:
            behaviour.keeps_state = _keeps_state(case, partial(self.observe, program, case))
        if behaviour.keeps_state:
            return behaviour.certain_hint or Hint(KEEPS_STATE)
        failed = [case, *(each for each in self.clues.observations if each.complaint)]
        hint = hint or behaviour.hint_for(failed)
        shows = (hint or Hint("")).shows_in
        self.chosen = chosen = next(filter(shows, failed), case)
        # Shrinking takes many calls, and one small call for each kind of failure is enough.
        is_new = not any(each.chosen and fails_alike(each.chosen, chosen) for each in earlier)
        self.show(self.smallest(program, chosen, shows) if is_new or self.kit else chosen)
        return hint

    def observe(self, program: Program, like: Observation, call: Call) -> Observation:
        return like.expectation.observe(program, self.student.stand_ins, call)

    def smallest(
        self, program: Program, case: Observation, shows: Callable[[Observation], bool]
    ) -> Observation:
        if self.kit is None:
            return smallest(program.assignment, case, partial(self.observe, program, case), shows)
        smaller = [each for each in self.near if _is_smaller(each, case)]
        alike = [each for each in smaller if fails_alike(case, each) and shows(each)]
        return min(alike, key=lambda each: len(each.describe()), default=case)

    def show(self, other: Observation) -> None:
        """In place of the case that failed first."""
        if self.case and (old := printable(self.case.describe())) in self.row.message:
            new = SMALLER + other.describe() if other.call.is_derived else other.describe()
            self.row.message = self.row.message.replace(old, printable(new))
            self.row.show_printed(other.reply.printed)

    def by_suspicion(self, alike: list["Failed"]) -> Hint | None:
        """One check has been misled, if most of the others that ask the same find otherwise."""

        def is_upheld(name: str) -> bool:
            found = [each.clues.confirms(name) for each in alike if name in each.clues.suspicions]
            return sum(found) >= len(found) / 3

        return only_one([each for each in self.suspected if is_upheld(each.name)])

    def by_symptom(self) -> Hint | None:
        unsuspected = [each for each in self.known if each.name not in self.clues.suspicions]
        return only_one(
            [m for m in unsuspected if m.symptom and m.symptom.search(self.row.message)]
        )

    def by_answers(self) -> Hint | None:
        assignment, wrong = self.student.program.assignment, self.clues.answers
        return only_one([m for m in self.known if gives_answers_of(assignment, m, wrong)])

    def in_general(self) -> Hint:
        if self.failure:
            return Hint(advice.about_exception(self.failure))
        is_none = self.case and self.case.reply.value is None and self.case.expected is not None
        return Hint(advice.RETURNS_NONE if is_none else advice.about_complaint(self.row.message))

    @cached_property
    def code(self) -> StudentCode:
        """Empty for a target that is no function, or whose file is at fault."""
        module_of = self.student.manifest.module_of
        module = "" if self.row.unloadable else module_of.get(self.row.target, "")
        source = self.student.program.submission.content(module) or b""
        return StudentCode(module, source, self.row.target, module_of)


def _keeps_state(case: Observation, observe: Callable[[Call], Observation]) -> bool:
    repeats = (observe(case.call) for _ in range(2))
    odd = next((each for each in repeats if ending(each) != ending(case)), None)
    return odd is not None and not (odd.reply.failure and odd.reply.failure.fatal)


def _is_smaller(one: Observation, other: Observation) -> bool:
    return len(one.call.written("")) < len(other.call.written(""))
