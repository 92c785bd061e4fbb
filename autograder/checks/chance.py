"""The `chance` fixture: a check states a distribution, and the engine sets the tolerance."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from autograder.checks import tail_bounds
from autograder.checks.calls import show
from autograder.checks.tail_bounds import Codes, Floats
from autograder.checks.verdicts import Wrong
from autograder.result import Cause, Distribution
from autograder.text import counted

BUDGET = 1e-9  # the chance of failing right work, for a whole assignment
ORDERED_DRAWS = 20_000  # the tests of order need far fewer than those of frequency
FIT_LEVEL = 1e-3  # a sample fits a mistaken distribution unless it is rejected even at this

Table = Mapping[Any, Any]  # outcome -> probability; with `given`, context -> such a mapping


@dataclass
class Labelled:
    """A column of whole numbers that stand for `labels`. It is far faster than one of strings."""

    codes: Any
    labels: Sequence[Hashable]

    @classmethod
    def of_text(cls, text: str, letters: Sequence[str]) -> "Labelled":
        """`letters` has every character of `text`."""
        numbered = text.translate({ord(letter): index for index, letter in enumerate(letters)})
        if len(letters) < 256:
            return cls(np.frombuffer(numbered.encode("latin-1"), np.uint8), letters)
        return cls(np.array(list(map(ord, numbered))), letters)

    def __getitem__(self, index: Any) -> "Labelled":
        return Labelled(self.codes[index], self.labels)


class Departure(NamedTuple):
    evidence: float  # less the logarithm of its share of the level
    where: str
    rows: dict[Any, tuple[int, float]]  # each outcome's count and true probability
    remark: str = "the frequencies are further from the true ones than chance allows"
    cause: Cause = Cause.FREQUENCIES


class Chance:
    def __init__(self, budget: float) -> None:
        self.budget, self.comparisons = budget, 0

    def threshold(self) -> float:
        """The i-th comparison gets 1/(i(i + 1)) of the budget, and these shares sum to 1."""
        self.comparisons += 1
        return math.log(self.comparisons * (self.comparisons + 1) / self.budget)

    def draws(
        self,
        label: str,
        outcomes: Any,
        table: Table,
        given: tuple[str, Any] | None = None,
        regardless_of: Mapping[str, Any] | None = None,
    ) -> None:
        """Each outcome is a fresh draw from `table`, whatever came before it.

        `given` is the name of a context and its value at each draw, which picks the table's row.
        `regardless_of` has more such columns, which must make no difference. Every column has to
        be settled before its draw is made.
        """
        threshold = self.threshold()
        departures = _departures(outcomes, table, given, regardless_of or {})
        worst = max(departures, key=lambda departure: departure.evidence, default=None)
        if worst and worst.evidence >= threshold:
            draws = sum(count for count, _ in worst.rows.values())
            wrong = frequency_table(f"{label}: {worst.remark}.", worst.where, worst.rows, draws)
            raise Wrong(str(wrong), worst.cause, wrong.distribution)

    def fits(self, outcomes: Any, table: Table, given: tuple[str, Any] | None = None) -> bool:
        """Whether a sample agrees with a mistaken distribution. For hints; it never fails."""
        departures = _departures(outcomes, table, given, {})
        return all(departure.evidence < -math.log(FIT_LEVEL) for departure in departures)

    def normal(self, label: str, sample: Any, mean: float, variance: float) -> None:
        """The values are independent draws from one normal distribution."""
        threshold = self.threshold() + math.log(3)
        values = np.asarray(sample, float).ravel()
        standardised = np.nan_to_num((values - mean) / math.sqrt(variance)).clip(-1e100, 1e100)
        for test, complaint in (
            (tail_bounds.against_mean, "the mean is off"),
            (tail_bounds.against_variance, "the variance is off"),
            (tail_bounds.against_shape, "the shape is not a normal distribution's"),
        ):
            if test(standardised) >= threshold:
                with np.errstate(all="ignore"):
                    yours = f"mean {values.mean():.4g}, variance {values.var():.4g}"
                raise Wrong(
                    f"{label}: {complaint}, by more than chance allows in {len(values):,} values."
                    f"\n  yours: {yours}\n  true:  mean {mean:.4g}, variance {variance:.4g}",
                    Cause.FREQUENCIES,
                    _histogram(label, standardised, mean, variance),
                )

    def better_predictor(self, truth: Any, rivals: Mapping[str, Any]) -> str | None:
        """The name of a rival that predicted the draws better than chance allows, if any.

        `truth` and each rival hold the probability that they gave, beforehand, to each draw.
        """
        threshold = self.threshold() + math.log(len(rivals))
        scores = {
            name: tail_bounds.against_predictions(np.asarray(truth), np.asarray(rival))
            for name, rival in rivals.items()
        }
        best = max(scores, key=lambda name: scores[name])
        return best if scores[best] >= threshold else None


def _departures(
    outcomes: Any, table: Table, given: tuple[str, Any] | None, splits: Mapping[str, Any]
) -> Iterator[Departure]:
    codes, seen = factorise(outcomes)
    contexts, context_names = factorise(given[1]) if given else (np.zeros_like(codes), [None])
    columns = {name: factorise(column) for name, column in splits.items()}
    # One pass over the draws counts every combination; each test then sums what it needs.
    parts = [(codes, seen), *columns.values()]
    shape = [len(context_names), *(len(labels) for _, labels in parts)]
    cells: Any = contexts.astype(np.int16 if math.prod(shape) < 2**15 else np.intp)
    for column, labels in parts:
        cells *= len(labels)
        cells += column
    tally = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
    axes = list(range(len(parts)))  # in one context: the outcome's, then each column's
    rows = table if given else {None: table}
    for index, context in enumerate(context_names):
        where = f"when {given[0]} is {show(context)}" if given else ""
        row = {name: p for name, p in rows.get(context, {}).items() if p > 0}
        if row and not math.isclose(sum(row.values()), 1, abs_tol=1e-5):
            raise ValueError(f"the probabilities {where} do not sum to 1")
        counts = np.einsum(tally[index], axes, [0]).tolist()
        drawn = {name: count for name, count in zip(seen, counts, strict=True) if count}
        impossible = [name for name in drawn if name not in row][:3]
        true = {name: p / sum(row.values()) for name, p in row.items()}
        whole = {name: (drawn.get(name, 0), true.get(name, 0.0)) for name in (*row, *impossible)}
        if impossible:
            remark = f"{show(impossible[0], 40)} has probability 0, yet it was drawn"
            yield Departure(math.inf, where, whole, remark)
        elif len(row) > 1 and drawn:
            places = np.array([[name == own for own in row] for name in seen], np.intp)
            groups = {
                name: (np.einsum(tally[index], axes, [axis, 0]) @ places, labels)
                for axis, (name, (_, labels)) in enumerate(columns.items(), start=1)
            }
            first = codes[:ORDERED_DRAWS].compress(contexts[:ORDERED_DRAWS] == index)
            in_order = places.argmax(axis=1).take(first)
            for each in _examine(Departure(0, where, whole), groups, in_order):
                yield each._replace(evidence=each.evidence - math.log(len(rows)))


def _examine(
    whole: Departure, splits: dict[str, tuple[Any, list[Any]]], in_order: Codes
) -> Iterator[Departure]:
    """One context's draws. Half of the level goes to the frequencies; the others share the rest."""
    size, (counts, true) = len(whole.rows), map(np.array, zip(*whole.rows.values(), strict=True))
    overall = tail_bounds.against_frequencies(counts, true)
    yield whole._replace(evidence=overall - math.log(2))

    pairs = np.bincount(in_order[:-1] * size + in_order[1:], minlength=size**2)
    splits = {**splits, "the draw before": (pairs.reshape(size, size), list(whole.rows))}
    share = math.log(2 * (len(splits) + 1))
    for split, (groups, labels) in splits.items():
        scores = [tail_bounds.against_frequencies(group, true) for group in groups]
        evidence, worst = tail_bounds.against_split(scores) - share, int(np.argmax(scores))
        # Wrong frequencies show in every group too; that is no sign of dependence.
        if evidence > overall + 5 * size:
            where = f"{whole.where} and" if whole.where else "when"
            rows = dict(zip(whole.rows, zip(groups[worst], true, strict=True), strict=True))
            remark = f"the draws depend on {split}, which should make no difference"
            where += f" {split} is {show(labels[worst])}"
            yield Departure(evidence, where, rows, remark, Cause.DEPENDENCE)
        else:
            yield whole._replace(evidence=evidence)

    if len(in_order):
        regular = tail_bounds.against_regularity(in_order, true) - share
        remark = "the draws are too regular: an outcome that is behind its share tends to come next"
        yield Departure(regular, whole.where, whole.rows, remark, Cause.DEPENDENCE)


def factorise(values: Any) -> tuple[Codes, list[Any]]:
    """Each value's number, and the values in that numbering."""
    if isinstance(values, Labelled):
        return np.ravel(values.codes), list(values.labels)
    if isinstance(values, str):
        return factorise(Labelled.of_text(values, sorted(set(values))))
    if isinstance(values, np.ndarray):
        names, inverse = np.unique(values, return_inverse=True)
        return inverse.ravel(), names.tolist()
    numbering: dict[Any, int] = {}
    codes = [numbering.setdefault(value, len(numbering)) for value in values]
    return np.array(codes, np.intp), list(numbering)


def frequency_table(
    message: str, where: str, rows: Mapping[Any, tuple[int, float]], draws: int
) -> Wrong:
    """A failure to raise, with each outcome's count as a share beside its true probability."""
    shown = Distribution(
        label=f"{counted(draws, 'draw')} {where}".strip(),
        outcomes=[show(name, 20) for name in rows],
        observed=[count / max(draws, 1) for count, _ in rows.values()],
        expected=[true for _, true in rows.values()],
    )
    lines = [message, f"In {shown.label}:", f"  {'':>8}  {'yours':>8}  {'true':>8}"]
    for name, yours, true in zip(shown.outcomes, shown.observed, shown.expected, strict=True):
        lines.append(f"  {name:>8}  {yours:8.4f}  {true:8.4f}")
    return Wrong("\n".join(lines), distribution=shown)


def _histogram(label: str, standardised: Floats, mean: float, variance: float) -> Distribution:
    cuts = np.arange(-2.5, 2.6, 0.5)
    counts = np.bincount(np.searchsorted(cuts, standardised), minlength=len(cuts) + 1)
    edges = [f"{mean + cut * math.sqrt(variance):.2g}" for cut in cuts]
    return Distribution(
        label=f"{label}: {len(standardised):,} values",
        outcomes=[*(f"<{edge}" for edge in edges), f"≥{edges[-1]}"],
        observed=(counts / len(standardised)).tolist(),
        expected=np.diff(tail_bounds.normal_cdf(cuts), prepend=0, append=1).tolist(),
    )
