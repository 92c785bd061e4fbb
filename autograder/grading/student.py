"""The `student` fixture: a check's only way to the function or file that it judges."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from autograder.checks.calls import Call
from autograder.checks.compare import difference, unwanted
from autograder.checks.plots import Plot
from autograder.checks.verdicts import Explained, Unloadable
from autograder.evidence.observations import Compare
from autograder.evidence.reference import as_received, evaluate
from autograder.grading import answer_checks
from autograder.grading.check_run import CheckRun
from autograder.sandbox.connection import Reply
from autograder.sandbox.values import Drawn
from autograder.text import decode

MAX_TEXT_BYTES = 4 * 2**20

Case = Call | tuple[Any, ...]


class StudentFixture:
    """docs/checks.md describes its methods. All that it has seen is in the current `CheckRun`."""

    def __init__(self, run: CheckRun) -> None:
        self.target, self._run = run.target, run

    def begin(self, run: CheckRun) -> None:
        """For the engine: another try at the check."""
        self._run = run

    def expect(self, *arguments: Any, returns: Any, compare: Compare = difference) -> None:
        """The function returns this value. For public checks, which have no reference.

        student.expect("ACGGT", returns=0.6)
        """
        self.expect_each([(arguments, returns)], compare)

    def expect_each(self, cases: Iterable[tuple[Case, Any]], compare: Compare = difference) -> None:
        """The same for pairs of arguments and value."""
        pairs = [(Call.of(case), as_received(value)) for case, value in cases]
        stated = {id(call): value for call, value in pairs}

        def accepted(call: Call) -> Iterator[Any]:
            right = self._run.parts.values.right
            yield right(self.target, call) if call.is_derived else stated[id(call)]

        self._run.try_cases([call for call, _ in pairs], compare, accepted)

    def agrees(
        self,
        cases: Iterable[Case],
        compare: Compare = difference,
        also_right: Callable[..., Any] | None = None,
    ) -> None:
        """The function returns what the reference does, or what `also_right` does, in each case.

        student.agrees([("ACGT",), ("gcgc",)])
        """
        if not self._run.check.hidden:
            raise TypeError("only a hidden check may use the reference")

        def accepted(call: Call) -> Iterator[Any]:
            yield self._run.parts.values.right(self.target, call)
            if also_right:
                reference = self._run.program.assignment.solution.reference
                given = Call(call.values) if "." in self.target else call
                yield evaluate(lambda name: getattr(reference, name) if name else also_right, given)

        self._run.try_cases(list(map(Call.of, cases)), compare, accepted)

    def satisfies(self, cases: Iterable[Case], fault: Callable[..., str | None]) -> None:
        """`fault(value, *arguments)` finds nothing wrong. For a function with many right values."""

        def compare(got: Any, want: Any) -> str | None:
            # `want` is a value when the work is set beside a known mistake, or its own parts.
            return fault(got, *want.values) if isinstance(want, Call) else difference(got, want)

        self._run.try_cases(list(map(Call.of, cases)), compare, lambda call: iter([call]))

    def call(self, *arguments: Any) -> Any:
        """What the function returns. It could be anything, so test its kind before you use it."""
        return self._run.request("call", Call.of(arguments)).value

    def raises(self, error: type[BaseException] | str, *arguments: Any) -> None:
        """The function raises this exception, or a subclass of it.

        student.raises(ValueError, "ACGX")
        """
        self._run.require_error(getattr(error, "__name__", str(error)), Call.of(arguments))

    def make(self, *arguments: Any) -> Any:
        """An object of the class. It stays in the child, and its methods are called from here.

        model = student.make(states); model.fit(data); assert model.count == 3
        """
        return self._run.request("call", Call(arguments), hold=True).value

    def value(self) -> Any:
        """That of the variable. It could be anything, so test its kind before you use it."""
        return self.call(Call((), reads=True))

    def equals(self, value: Any, compare: Compare = difference) -> None:
        """The variable has this value."""
        self.expect(Call((), reads=True), returns=value, compare=compare)

    def sample(self, times: int, *arguments: Any) -> list[Any]:
        """What the function returns in `times` calls, made in one go."""
        values = self._run.request("call", Call.of(arguments), times=times).value
        if not isinstance(values, list) or len(values) != times:
            raise Explained("It wrote to the grader's own channel, so its reply could not be read.")
        return values

    def run(self, *arguments: Any) -> Reply:
        """One call, with its `value`, what it `printed`, and the `files` that it wrote."""
        return self._run.request("call", Call.of(arguments), collect=True)

    def figure(self, *arguments: Any) -> Plot:
        """The figure that the function returns. Its last one is drawn for the HTML report."""
        value = self._run.request("plot", call := Call.of(arguments)).value
        self._run.figure = call
        if isinstance(value, list | tuple) and value and isinstance(value[0], Drawn):
            value = value[0]  # the pair that plt.subplots gives
        if not isinstance(value, Drawn):
            raise unwanted(value, difference(value, Drawn(None)))
        return Plot(value)

    def script(self, *arguments: Any, files: Mapping[str, bytes] | None = None) -> Reply:
        """Run the target as `python FILE arguments`, with `files` added to its folder."""
        return self._run.script(arguments, dict(files or {}))

    def text(self, name: str | None = None) -> str:
        """The target, or another file that was handed in, with `\\n` line ends."""
        name = name or self.target
        if len(content := self._run.content(name)) > MAX_TEXT_BYTES:
            limit = MAX_TEXT_BYTES >> 20
            raise Unloadable(f"{name} has {len(content):,} bytes. The size limit is {limit} MB.")
        if "\0" in (text := decode(content)) or (content.strip() and not text):
            raise Unloadable(f"{name} is not plain text. Save it as text, in UTF-8.")
        return text

    def answers_are_readable(self, prefix: str = "") -> None:
        answer_checks.require_complete(self.text(), prefix, self._run.program.manifest)

    def answers_are_right(self, *keys: str) -> None:
        wrong = answer_checks.require_right(self.text(), keys, self._run.program.assignment)
        self._run.wrong_answers = wrong.given
        if wrong.is_slip:
            with self.slip(keeps=0.5):
                raise Explained(wrong.complaint)
        elif wrong.given:
            raise Explained(wrong.complaint)

    def suspect(self, mistake: str, shows: Callable[[], bool]) -> None:
        """If this check fails and `shows()` is true, give that known mistake's hint."""
        self._run.suspicions[mistake] = shows

    @contextmanager
    def slip(self, keeps: float = 0.5) -> Iterator[None]:
        """What fails in this block leaves that share of the check's points, if the rest passes.

        with student.slip(keeps=0.5):
            assert len(states) == 5, "there should be 5 states."
        """
        if not 0 < keeps < 1:
            raise ValueError("a slip keeps more than 0 and less than 1")
        outer, self._run.keeps = self._run.keeps, keeps
        try:
            yield
        except Unloadable:
            raise
        except AssertionError as error:
            self._run.fall_short(error)
        finally:
            self._run.keeps = outer
