"""The `student` fixture: a check's only way to the function or file that it judges."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from autograder.checks.calls import Call, show
from autograder.checks.compare import difference
from autograder.checks.plots import Plot
from autograder.checks.verdicts import Explained, NotStarted, Unloadable
from autograder.course.stubs import PLACEHOLDER
from autograder.errors import GraderFault, Refused
from autograder.grading import answer_checks
from autograder.grading.cases import Compare, Expectation, Observation
from autograder.grading.clues import Clues, Shortfall
from autograder.grading.collecting import Check
from autograder.grading.failures import explain, explain_loading
from autograder.grading.parts import Parts
from autograder.grading.program import Program, StandIns
from autograder.grading.reference import ReferenceValues, evaluate
from autograder.sandbox.connection import Reply
from autograder.sandbox.tables import without_pandas
from autograder.sandbox.values import Drawn, Handle
from autograder.submission.notebooks import place_of
from autograder.text import decode

MAX_TEXT_BYTES = 4 * 2**20

Case = Call | tuple[Any, ...]


class StudentFixture:
    """The methods without an underscore, from `expect` on, are what docs/checks.md describes."""

    def __init__(
        self, check: Check, program: Program, parts: Parts, values: ReferenceValues
    ) -> None:
        self.check, self.target, self.manifest = check, check.target, program.manifest
        self.program, self.parts, self.reference_values = program, parts, values
        self.begin(None)

    def begin(self, stand_ins: StandIns | None) -> None:
        """Start a try at the check, and forget any earlier one."""
        self.stand_ins, self.seeds = stand_ins, iter([self.check.seed])
        self.clues = Clues()
        self.last_call: Callable[[], str] | None = None  # put before the message of an assert
        self.keeps = 0.0  # what a failure would leave just now
        self.last_figure: Call | None = None
        self.last_reply = Reply()
        self.has_raised = self.has_timed_out = False

    def try_check(self, run_test: Callable[[], None]) -> Shortfall | None:
        try:
            run_test()
        except AssertionError as error:
            self._fall_short(error)
        except (GraderFault, Refused):
            raise
        except Exception as error:
            if all(each.keeps for each in self.clues.shortfalls):
                raise
            self._fall_short(AssertionError(error))  # it took a failed case for granted
        return self.clues.worst

    def expect(self, *arguments: Any, returns: Any, compare: Compare = difference) -> None:
        """The function returns this value. For public checks, which have no reference.

        student.expect("ACGGT", returns=0.6)
        """
        self.expect_each([(arguments, returns)], compare)

    def expect_each(self, cases: Iterable[tuple[Case, Any]], compare: Compare = difference) -> None:
        """The same for pairs of arguments and value."""
        pairs = [(Call.of(case), without_pandas(value)) for case, value in cases]
        stated = {id(call): value for call, value in pairs}

        def accepted(call: Call) -> Iterator[Any]:
            right = self.reference_values.right
            yield right(self.target, call) if call.is_derived else stated[id(call)]

        self._try_cases([call for call, _ in pairs], compare, accepted)

    def agrees(
        self,
        cases: Iterable[Case],
        compare: Compare = difference,
        also_right: Callable[..., Any] | None = None,
    ) -> None:
        """The function returns what the reference does, or what `also_right` does, in each case.

        student.agrees([("ACGT",), ("gcgc",)])
        """
        if not self.check.hidden:
            raise TypeError("only a hidden check may use the reference")

        def accepted(call: Call) -> Iterator[Any]:
            yield self.reference_values.right(self.target, call)
            if also_right:
                yield evaluate(also_right, call)

        self._try_cases(list(map(Call.of, cases)), compare, accepted)

    def satisfies(self, cases: Iterable[Case], fault: Callable[..., str | None]) -> None:
        """`fault(value, *arguments)` finds nothing wrong. For a function with many right values."""

        def compare(got: Any, want: Any) -> str | None:
            # `want` is a value when the work is set beside a known mistake, or its own parts.
            return fault(got, *want.values) if isinstance(want, Call) else difference(got, want)

        self._try_cases(list(map(Call.of, cases)), compare, lambda call: iter([call]))

    def call(self, *arguments: Any) -> Any:
        """What the function returns. It could be anything, so test its kind before you use it."""
        return self._request(Call(arguments)).value

    def sample(self, times: int, *arguments: Any) -> list[Any]:
        """What the function returns in `times` calls, made in one go."""
        values = self._request(Call(arguments), times=times).value
        self.last_call = lambda: f"{times:,} calls of {Call(arguments).written(self.target)}"
        if not isinstance(values, list) or len(values) != times:
            raise Explained("It wrote to the grader's own channel, so its reply could not be read.")
        return values

    def run(self, *arguments: Any) -> Reply:
        """One call, with its `value`, what it `printed`, and the `files` that it wrote."""
        return self._request(Call(arguments), collect=True)

    def figure(self, *arguments: Any) -> Plot:
        """The figure that the function returns. Its last one is drawn for the HTML report."""
        value = self._request(call := Call(arguments)).value
        if isinstance(value, list | tuple) and value and isinstance(value[0], Drawn):
            value = value[0]  # the pair that plt.subplots gives
        assert isinstance(value, Drawn), difference(value, Drawn(None))
        self.last_figure = call
        return Plot(value)

    def script(self, *arguments: Any, files: Mapping[str, bytes] | None = None) -> Reply:
        """Run the target as `python FILE arguments`, with `files` added to its folder."""
        self._content(self.target)
        command = " ".join(["python", self.target, *(show(a).strip('"') for a in arguments)])
        self.last_call = lambda: command
        packed = Call(arguments).packed[0]
        reply = self.program.script(self.target, packed, files or {}, self.stand_ins)
        return self._accept(reply, self.last_call)

    def text(self, name: str | None = None) -> str:
        """The target, or another file that was handed in, with `\\n` line ends."""
        name = name or self.target
        if len(content := self._content(name)) > MAX_TEXT_BYTES:
            limit = MAX_TEXT_BYTES >> 20
            raise Unloadable(f"{name} has {len(content):,} bytes. The size limit is {limit} MB.")
        if "\0" in (text := decode(content)) or (content.strip() and not text):
            raise Unloadable(f"{name} is not plain text. Save it as text, in UTF-8.")
        return text

    def answers_are_readable(self, prefix: str = "") -> None:
        answer_checks.require_complete(self.text(), prefix, self.manifest)

    def answers_are_right(self, *keys: str) -> None:
        wrong = answer_checks.require_right(self.text(), keys, self.program.assignment)
        self.clues.answers = wrong.given
        if wrong.is_slip:
            with self.slip(keeps=0.5):
                raise Explained(wrong.complaint)
        elif wrong.given:
            raise Explained(wrong.complaint)

    def suspect(self, mistake: str, shows: Callable[[], bool]) -> None:
        """If this check fails and `shows()` is true, give that known mistake's hint."""
        self.clues.suspicions[mistake] = shows

    @contextmanager
    def slip(self, keeps: float = 0.5) -> Iterator[None]:
        """What fails in this block leaves that share of the check's points, if the rest passes.

        with student.slip(keeps=0.5):
            assert len(states) == 5, "there should be 5 states."
        """
        if not 0 < keeps < 1:
            raise ValueError("a slip keeps more than 0 and less than 1")
        outer, self.keeps = self.keeps, keeps
        try:
            yield
        except Unloadable:
            raise
        except AssertionError as error:
            self._fall_short(error)
        finally:
            self.keeps = outer

    def _fall_short(self, error: AssertionError, case: Observation | None = None) -> None:
        reply = case.reply if case else self.last_reply
        self.clues.shortfalls.append(Shortfall(error, self.keeps, reply, self.last_call, case))

    def _try_cases(
        self, calls: list[Call], compare: Compare, accepted: Callable[[Call], Iterator[Any]]
    ) -> None:
        """The check goes on after a failed case, as only all of them tell mistakes apart."""
        if not calls:
            raise ValueError("a check needs at least one case")
        self._load()
        expectation, seen = Expectation(self.target, compare, accepted), []
        for call in calls:
            case = expectation.observe(self.program, self.stand_ins, call, next(self.seeds, None))
            self._notice(case.reply)
            seen.append(case)
            if case.reply.failure and case.reply.failure.is_costly:
                break
            self.clues.observations.append(case)
        self.last_call = None
        failed = next((case for case in seen if case.complaint), None)
        may_be_excused = self.check.hidden and not self.stand_ins
        if failed and not (may_be_excused and self.parts.are_to_blame(self.target, seen)):
            self._fall_short(error := Explained(failed.describe()), failed)
            if seen[-1].reply.failure and seen[-1].reply.failure.is_costly:
                self.last_reply = seen[-1].reply
                raise error

    def _request(self, call: Call, **options: Any) -> Reply:
        self._load()
        arguments, seed = call.packed[1] or call.packed[0], next(self.seeds, None)
        reply = self.program.call(self.target, arguments, self.stand_ins, seed=seed, **options)
        value = reply.value
        self.last_call = lambda: f"{call.written(self.target)}\n  returned: {show(value, 120)}"
        if isinstance(value, Handle):
            reply.value = partial(self._call_returned, call, value)
        return self._accept(reply, partial(call.written, self.target))

    def _call_returned(self, first: Call, handle: Handle, *arguments: Any) -> Any:
        return self._request(Call(first.arguments, arguments), handle=handle).value

    def _accept(self, reply: Reply, written: Callable[[], str]) -> Reply:
        self.last_reply = reply
        self._notice(reply)
        if reply.failure:
            files = self.program.files_for(self.manifest.module_of.get(self.target, self.target))
            raise Explained(f"{written()}\n{explain(reply.failure, self.manifest, files)}")
        return reply

    def _notice(self, reply: Reply) -> None:
        if (failure := reply.failure) is None:
            return
        self.has_raised |= not failure.is_costly
        self.has_timed_out |= failure.is_time_out
        if failure.kind == "NotImplementedError" and failure.lines:
            file, line, function = failure.lines[-1]
            if function not in self.manifest.parts_of(self.target) or self._is_all_stubs():
                place = place_of(file, self.program.submission.content(file) or b"", line)
                raise NotStarted(f"Not started: {place} raises NotImplementedError.")

    def _is_all_stubs(self) -> bool:
        """A script with every stub still in it is not started, although its driver runs."""
        functions = self.manifest.modules.get(self.target)
        source = self.program.submission.content(self.target) or b""
        return functions is not None and source.count(PLACEHOLDER.encode()) >= len(functions)

    def _load(self) -> None:
        module = self.manifest.module_of[self.target]
        self._content(module)
        if (reply := self.program.load(module, self.stand_ins)) and reply.failure:
            self.has_timed_out |= reply.failure.is_time_out
            files = self.program.files_for(module)
            raise Unloadable(explain_loading(module, reply.failure, self.manifest, files))

    def _content(self, name: str) -> bytes:
        submission = self.program.submission
        if name in submission.ambiguous:
            candidates = " and ".join(submission.ambiguous[name][:5])
            raise Unloadable(f"{candidates} could each be {name}, and they differ. Keep one.")
        if (content := submission.content(name)) is None:
            is_made = name in self.manifest.outputs
            advice = " Running the assignment's scripts makes it." if is_made else ""
            raise NotStarted(f"Not started: there is no {name}.{advice}")
        return content
