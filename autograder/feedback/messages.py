"""What a failed check saw, in words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from autograder.checks.calls import Call, show
from autograder.checks.verdicts import Explained, Unloadable
from autograder.course.assignment import Assignment
from autograder.evidence.observations import Evidence, Expectation, Observation
from autograder.feedback.failures import explain
from autograder.feedback.pretty_printing import laid_out
from autograder.files import short_digest
from autograder.loading.functions import functions_in
from autograder.result import Status
from autograder.sandbox.connection import Failure
from autograder.submission.notebooks import place_of
from autograder.text import decode, sentence

MAX_PASSED_OVER = 2


@dataclass(frozen=True)
class Work:
    """The student's code, as far as feedback may reach it."""

    assignment: Assignment
    files_for: Callable[[str], Mapping[str, bytes]]  # the folder that holds a module
    passed_over: Mapping[str, list[Failure]]  # the failed statements that each function may need
    # Makes a call as that check would, with a trace or not. No hidden input reaches a public one.
    observe: Callable[[Evidence, Expectation, Call, bool], Observation]

    def module_of(self, function: str) -> str:
        return self.assignment.manifest.module_of.get(function, "")

    def source_of(self, function: str) -> bytes:
        module = self.module_of(function)
        return self.files_for(module).get(module, b"") if module else b""

    def explain(self, function: str, failure: Failure) -> str:
        return explain(failure, self.assignment.manifest, self.files_for(self.module_of(function)))


def describe(evidence: Evidence, work: Work, shown: Observation | None = None) -> str:
    """`shown` takes the place of the case that failed first."""
    if (worst := evidence.worst) is None:
        return evidence.reason
    target, parts = evidence.check.target, evidence.failed_parts
    if case := shown or worst.case:
        lines = [_describe_case(case, work)]
    else:
        lines = [str(worst.error) or f"This does not hold: {evidence.check.title}."]
        if worst.written_call and not isinstance(worst.error, Explained):
            lines = [worst.written_call(), sentence(lines[0])]
    if evidence.status is Status.WAITING:
        lines.insert(
            0,
            f"This needs {parts[0]}, so mend that first. The marks for {target} come from checks "
            f"that give it a right {parts[0]}. For now:",
        )
    elif parts:
        lines.insert(0, f"With a right {', '.join(parts)} in place of yours:")
    if not isinstance(worst.error, Unloadable):
        lines += _where_to_look(target, (case or worst).reply.failure, work)
    return "\n".join(lines)


def _describe_case(case: Observation, work: Work) -> str:
    function, failure = case.expectation.function, case.reply.failure
    lines = ["A smaller call that goes wrong in the same way:"] if case.call.is_derived else []
    lines.append(case.call.written(function))
    if not failure:
        lines.append(laid_out("  returned: ", case.reply.value))
    if has_one_value := not isinstance(case.expected, Call):
        lines.append(laid_out("  expected: ", case.expected))
    if failure:
        lines.append(work.explain(function, failure))
    else:
        complaint = case.complaint or ""
        lines.append(f"First difference: {complaint}" if has_one_value else sentence(complaint))
    return "\n".join(lines)


def _where_to_look(function: str, failure: Failure | None, work: Work) -> list[str]:
    """Less the places that the failure has named."""
    named = [line[:2] for line in failure.lines] if failure else []
    lines = [
        f"Your {function} may need a statement that was passed over. {work.explain(function, each)}"
        for each in work.passed_over.get(function, [])[:MAX_PASSED_OVER]
        if not (each.lines and each.lines[-1][:2] in named)
    ]
    module, source = work.module_of(function), work.source_of(function)
    if module not in dict(named) and (found := functions_in(decode(source)).get(function)):
        lines.append(f"Your {function} starts in {place_of(module, source, found.first_line)}.")
    return lines


def ending(seen: Observation) -> str:
    return seen.reply.failure.kind if seen.reply.failure else show(seen.reply.value)


def failure_key(evidence: Evidence, mistake: str) -> str:
    """Equal for all who fail a check in the same way, wherever in their files that is."""
    if (worst := evidence.worst) is None:
        return ""
    cases = enumerate(evidence.observations)
    if endings := [(number, ending(seen)) for number, seen in cases if seen.is_wrong]:
        way = ascii(endings)
    elif failure := worst.reply.failure:
        way = mistake or ascii((failure.kind, failure.text))
    else:
        way = mistake or ascii(str(worst.error))
    return short_digest(way.encode())
