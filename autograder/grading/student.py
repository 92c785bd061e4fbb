"""The `student` fixture: a check's only way to the function or file that it judges."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from autograder.checks.calls import Call, show
from autograder.checks.compare import difference
from autograder.checks.plots import Plot
from autograder.checks.verdicts import Explained, NotStarted, Unloadable
from autograder.grading import answer_checks
from autograder.grading.exact import Exact, Trial
from autograder.grading.failures import explain, explain_loading
from autograder.grading.hints import Clues, Compare, Observation
from autograder.grading.oracle import Raised, evaluate
from autograder.grading.plans import Step, holds_no_state
from autograder.grading.program import Program
from autograder.sandbox.child import Reply
from autograder.sandbox.values import Drawn, Handle
from autograder.text import decode

if TYPE_CHECKING:
    from autograder.grading.attempt import Attempt, Check

MAX_TEXT_BYTES = 4 * 2**20
MAX_PICTURE_BYTES = 2**20
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"

Case = Call | tuple[Any, ...]


class Student:
    def __init__(self, attempt: "Attempt", check: "Check") -> None:
        self.attempt, self.check, self.target = attempt, check, check.target
        self.manifest = attempt.assignment.manifest
        self.begin(attempt.program)

    def begin(self, program: Program) -> None:
        """Forget any earlier try at this check."""
        self.program, program.seed = program, self.check.seed
        self.clues = Clues()
        self.last_call: Callable[[], str] | None = None  # put before the message of an assert
        self.diagnose: Callable[[], str] | None = None  # a better message, if it is wanted
        self.printed = ""
        self.steps: list[Step] = []
        self.pictures: list[str] = []

    def expect(self, *arguments: Any, returns: Any, compare: Compare = difference) -> None:
        """The function returns this value. For public checks, which have no reference."""
        self.expect_each([(arguments, returns)], compare)

    def expect_each(self, cases: Iterable[tuple[Case, Any]], compare: Compare = difference) -> None:
        """The same for pairs of arguments and value."""
        pairs = [(Call.of(case), value) for case, value in cases]
        stated = {id(call): value for call, value in pairs}
        right = partial(self.attempt.oracle.right, self.target)

        def accepted(call: Call) -> Iterator[Any]:
            yield stated[id(call)] if id(call) in stated else right(call)

        exact = Exact(self.target, compare, accepted)
        self.take(Step(exact, [call for call, _ in pairs], holds_no_state(compare)))

    def agrees(
        self,
        cases: Iterable[Case],
        compare: Compare = difference,
        also_right: Callable[..., Any] | None = None,
    ) -> None:
        """The function returns what the reference does, or what `also_right` does, in each case."""
        if not self.check.hidden:
            raise TypeError("only a hidden check may use the reference")
        oracle, target = self.attempt.oracle, self.target

        def accepted(call: Call) -> Iterator[Any]:
            yield oracle.right(target, call)
            if also_right and repeatable:
                yield oracle.remembered(also_right, also_right, call)
            elif also_right:
                yield evaluate(also_right, call)

        repeatable = holds_no_state(compare) and holds_no_state(also_right)
        self.take(Step(Exact(target, compare, accepted), list(map(Call.of, cases)), repeatable))

    def satisfies(self, cases: Iterable[Case], fault: Callable[..., str | None]) -> None:
        """`fault(value, *arguments)` finds nothing wrong. For a function with many right values."""

        def compare(got: Any, want: Any) -> str | None:
            # `want` is a value when the work is set beside a known mistake, or its own parts.
            return fault(got, *want.values) if isinstance(want, Call) else difference(got, want)

        exact = Exact(self.target, compare, lambda call: iter([call]))
        self.take(Step(exact, list(map(Call.of, cases)), repeatable=False))

    def call(self, *arguments: Any) -> Any:
        """What the function returns. It could be anything, so test its kind before you use it."""
        return self.run(*arguments, collect=False).value

    def sample(self, times: int, *arguments: Any) -> list[Any]:
        """What the function returns in `times` calls, made in one go."""
        values = self.request(Call(arguments), times=times).value
        self.last_call = lambda: f"{times:,} calls of {Call(arguments).written(self.target)}"
        if not isinstance(values, list) or len(values) != times:
            raise Explained("It wrote to the grader's own channel, so its reply could not be read.")
        return values

    def run(self, *arguments: Any, collect: bool = True) -> Reply:
        """One call, with its `value`, what it `printed`, and the `files` that it wrote."""
        reply = self.request(Call(arguments), collect=collect)
        if isinstance(reply.value, Handle):
            reply.value = partial(self.call_returned, Call(arguments), reply.value)
        return reply

    def call_returned(self, first: Call, handle: Handle, *arguments: Any) -> Any:
        return self.request(Call(first.arguments, arguments), handle=handle).value

    def figure(self, *arguments: Any) -> Plot:
        """The figure that the function returns. Its picture goes into the HTML report."""
        # A picture takes time and room, so each function gets one.
        rows = self.attempt.rows.values()
        has_one = self.pictures or any(row.pictures for row in rows if row.target == self.target)
        wanted = self.attempt.pictures and not has_one
        value = self.request(Call(arguments), pictures=wanted).value
        if isinstance(value, list | tuple) and value and isinstance(value[0], Drawn):
            value = value[0]  # the pair that plt.subplots gives
        assert isinstance(value, Drawn), difference(value, Drawn(None, b""))
        if wanted:
            is_png = isinstance(value.picture, bytes) and value.picture.startswith(PNG_SIGNATURE)
            picture = value.picture if is_png else b""
            if 0 < len(picture) < MAX_PICTURE_BYTES:
                self.pictures.append(b64encode(picture).decode())
        return Plot(value)

    def script(self, *arguments: Any, files: Mapping[str, bytes] | None = None) -> Reply:
        """Run the target as `python FILE arguments`, with `files` added to its folder."""
        self.content()
        command = " ".join(["python", self.target, *(show(a).strip('"') for a in arguments)])
        self.last_call = lambda: command
        return self.accept(self.program.script(self.target, arguments, files or {}), command)

    def text(self, name: str | None = None) -> str:
        """The target, or another file that was handed in, with `\\n` line ends."""
        name = name or self.target
        if len(content := self.content(name)) > MAX_TEXT_BYTES:
            limit = MAX_TEXT_BYTES >> 20
            raise Unloadable(f"{name} has {len(content):,} bytes. The size limit is {limit} MB.")
        if name not in self.attempt.texts:
            self.attempt.texts[name] = decode(content)
        if content.strip() and (not self.attempt.texts[name] or "\0" in self.attempt.texts[name]):
            raise Unloadable(f"{name} is not plain text. Save it as text, in UTF-8.")
        return self.attempt.texts[name]

    def handed_in(self, name: str) -> bool:
        return name in self.attempt.submission.found

    def answers_are_readable(self, prefix: str = "") -> None:
        answer_checks.require_complete(self.text(), prefix, self.manifest)

    def answers_are_right(self, *keys: str) -> None:
        answer_checks.require_right(self.text(), keys, self.attempt.assignment, self.clues)

    def suspect(self, mistake: str, shows: Callable[[], bool]) -> None:
        """If this check fails and `shows()` is true, give that known mistake's hint."""
        self.clues.suspicions[mistake] = shows

    def content(self, name: str | None = None) -> bytes:
        name, submission = name or self.target, self.attempt.submission
        if name in submission.ambiguous:
            candidates = " and ".join(submission.ambiguous[name][:5])
            raise Unloadable(f"{candidates} could each be {name}, and they differ. Keep one.")
        if (content := submission.content(name)) is None:
            is_made = name in self.manifest.outputs
            advice = " Running the assignment's scripts makes it." if is_made else ""
            raise NotStarted(f"Not started: there is no {name}.{advice}")
        return content

    def load(self) -> None:
        module = self.manifest.module_of[self.target]
        self.content(module)
        if (reply := self.program.load(module)) and reply.failure:
            files = self.program.files_for(module)
            raise Unloadable(explain_loading(module, reply.failure, self.manifest.limits, files))

    def request(self, call: Call, **options: Any) -> Reply:
        self.load()
        arguments = call.arguments if call.then is None else call.then
        reply = self.program.call(self.target, arguments, **options)
        value = reply.value
        self.last_call = lambda: f"{call.written(self.target)}\n  returned: {show(value, 120)}"
        return self.accept(reply, call.written(self.target) if reply.failure else "")

    def accept(self, reply: Reply, written: str) -> Reply:
        self.printed = reply.printed
        if reply.failure:
            self.notice_stub(reply)
            files = self.program.files_for(self.manifest.module_of.get(self.target, self.target))
            raise Explained(f"{written}\n{explain(reply.failure, self.manifest.limits, files)}")
        return reply

    def notice_stub(self, reply: Reply) -> None:
        if reply.failure and reply.failure.kind == "NotImplementedError" and reply.failure.lines:
            file, line, function = reply.failure.lines[-1]
            if function not in self.manifest.parts_of(self.target) or not self.attempt.has_begun(
                self.target
            ):
                raise NotStarted(f"Not started: {file}, line {line} raises NotImplementedError.")

    def take(self, step: Step) -> None:
        self.steps.append(step)
        exact, calls = step.exact, step.calls
        if not calls:
            raise ValueError("a check needs at least one case")
        self.load()
        trials = exact.attempt(self.program, calls)
        for trial in trials:
            self.notice_stub(trial.reply)
            if not ((failure := trial.reply.failure) and failure.is_costly):
                value = Raised if failure else trial.reply.value
                seen = Observation(trial.call, value, exact.compare, bool(trial.complaint))
                self.clues.observations.append(seen)
        self.last_call = None
        failed = next((trial for trial in trials if trial.complaint), None)
        if failed and not self.follows_from_own_parts(exact, trials):
            self.printed = failed.reply.printed
            self.diagnose = partial(exact.smallest, self.attempt.oracle, self.program, failed)
            raise Explained(failed.describe(self.target))

    def follows_from_own_parts(self, exact: Exact, trials: list[Trial]) -> bool:
        parts = self.attempt.broken_parts(self.check)
        if not (self.check.hidden and parts) or self.program.lender:
            return False
        reference = self.attempt.oracle.borrower.renew(self.program, parts)
        return exact.follows_from_own_parts(reference, trials)
