"""Judging what `simulate` returns.

In right work, the entries of the loadings, the factors and the noise are all independent normal
draws. So are sums and differences of entries, provided that no entry goes into two of them. Those
are the only values compared here, so `chance` keeps its promise for any random generator.
"""

from contextlib import contextmanager, suppress
from itertools import combinations

import numpy as np

from autograder.checks import as_array, as_list

PARTS = ("loadings", "factors", "noise")
AXES = ("call", "row", "column")


class Draws:
    """Several calls with the same arguments. Each of `parts` is indexed [call, row, column]."""

    def __init__(self, student, calls, p, n, k, psi):
        self.student, self.psi = student, psi
        values = student.sample(calls, p, n, k, psi) if calls > 1 else [student.call(p, n, k, psi)]
        triples = [rearranged(value, p, n, k) for value in values]
        suspect_other_shapes(student, values[0], p, n, k)
        with student.slip(keeps=0.5):
            for value in values:
                as_triple(value, p, n, k)
        X, loadings, factors = map(np.array, zip(*triples, strict=True))
        with np.errstate(all="ignore"):
            noise = X - loadings @ factors
        self.parts = {"loadings": loadings, "factors": factors, "noise": noise}
        self.variances = {"loadings": 1, "factors": 1, "noise": psi}

    def require_normal(self, chance, *names):
        with self.explained():
            for name in names:
                label = "the noise (X − loadings @ factors)" if name == "noise" else f"the {name}"
                chance.normal(label, self.parts[name], 0, self.variances[name])

    def require_independent(self, chance):
        """Values that share a draw add up, or cancel, more than independent ones do."""
        with self.explained():
            for name, part in self.parts.items():
                for axis, what in enumerate(AXES):
                    count = part.shape[axis]
                    label = f"the sum of {count} {what}s of the {name}"
                    chance.normal(label, part.sum(axis), 0, count * self.variances[name])
            for label, first, second in self.pairs():
                chance.normal(label, first - second, 0, 2)

    def pairs(self):
        """Equally many values of variance 1 from two parts, lined up as a copy would be."""
        loadings, factors = self.parts["loadings"], self.parts["factors"].swapaxes(1, 2)
        rows = min(loadings.shape[1], factors.shape[1])
        yield "loadings − factors.T", loadings[:, :rows], factors[:, :rows]
        flat = {name: self.standardised(name).reshape(len(loadings), -1) for name in PARTS}
        for one, other in combinations(PARTS, 2):
            size = min(flat[one].shape[1], flat[other].shape[1])
            label = f"{one} − {other}, each flattened and scaled to variance 1"
            yield label, flat[one][:, :size], flat[other][:, :size]

    def standardised(self, name):
        return self.parts[name] / self.variances[name] ** 0.5

    @contextmanager
    def explained(self):
        """Add to a failure what can be seen of its cause. This decides no mark."""
        with np.errstate(all="ignore"):
            try:
                yield
            except AssertionError as failure:
                mistake, remark = next(self.copies(), None) or (self.other_distribution(), "")
                if mistake:
                    self.student.suspect(mistake, lambda: True)
                if remark:
                    failure.args = (f"{remark}\nThis shows in {failure}",)
                raise

    def copies(self):
        """The mistake, and a remark, for each way in which one draw was used twice."""
        varied = {name: part for name, part in self.parts.items() if part.std() > 1e-5}
        for name, part in varied.items():
            if np.allclose(part[0], part[-1]):
                is_alone = name == "noise" and not np.allclose(*self.parts["loadings"][[0, -1]])
                mistake = "noise-not-drawn" if is_alone else "reseeded"
                yield mistake, f"Different calls give the very same {name}."
        for name, part in varied.items():
            for axis in (1, 2):
                if part.shape[axis] > 1 and np.allclose(np.diff(part, axis=axis), 0, atol=1e-5):
                    yield (
                        "noise-same-in-every-row",
                        f"Every {AXES[axis]} of the {name} is the same.",
                    )
        for _, first, second in self.pairs():
            if first.std() > 1e-5 and np.allclose(first, second):
                yield "factors-are-loadings", "Two of the matrices hold the very same draws."

    def other_distribution(self):
        """The known mistake that the values look like, if any."""
        if any(is_flat(self.parts[name]) for name in ("loadings", "factors")):
            return "uniform-loadings"
        noise = self.parts["noise"]
        if np.allclose(noise, 0, atol=1e-5):
            return "no-noise"
        if is_flat(noise):
            return "uniform-noise"
        if abs(noise.mean() / self.psi - 1) < 0.2 and noise.mean() > 0.1 * noise.std():
            return "psi-as-mean"
        for mistake, variance in (
            ("psi-as-standard-deviation", self.psi**2),
            ("root-taken-twice", self.psi**0.5),
            ("psi-ignored", 1),
        ):
            if abs(noise.var() / variance - 1) < 0.05:
                return mistake
        return None


def is_flat(values):
    """A uniform distribution has a kurtosis of 1.8, and a normal one of 3."""
    return (
        values.std() > 1e-5
        and abs(np.mean((values - values.mean()) ** 4) / values.var() ** 2 - 1.8) < 0.2
    )


def as_triple(value, p, n, k):
    shapes = {"X": (p, n), "`loadings`": (p, k), "`factors`": (k, n)}
    assert not isinstance(value, np.ndarray), "it returns one array, not (X, loadings, factors)."
    return [
        as_array(item, shape, name)
        for item, (name, shape) in zip(as_list(value, 3), shapes.items(), strict=True)
    ]


def rearranged(value, p, n, k):
    """The three matrices, even if the last two have changed places or X is transposed."""
    try:
        return as_triple(value, p, n, k)
    except AssertionError:
        with suppress(AssertionError):
            X, second, third = as_list(value, 3)
            X = as_array(X, (None, None))
            is_exchanged = as_array(second, (None, None)).shape != (p, k)
            pair = (third, second) if is_exchanged else (second, third)
            return as_triple((X if X.shape == (p, n) else X.T, *pair), p, n, k)
        raise


def suspect_other_shapes(student, value, p, n, k):
    def shapes():
        return [np.shape(item) for item in value]

    student.suspect("returned-in-another-order", lambda: shapes() == [(p, n), (k, n), (p, k)])
    student.suspect("samples-in-rows", lambda: p != n and shapes()[0] == (n, p))
