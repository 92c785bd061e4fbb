"""Scaling in place of logarithms, whole-array arithmetic, and ties that go to the last state."""

from itertools import groupby
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

np.seterr(divide="ignore")


def read_fasta(path):
    for record in ("\n" + Path(path).read_text()).split("\n>")[1:]:
        header, _, body = record.partition("\n")
        yield header.split()[0], "".join(body.split()).upper()


class BadModel(ValueError):
    pass


class HMM:
    def __init__(self, states, symbols, initial, transition, emission):
        self.states, self.symbols = tuple(states), tuple(symbols)
        self.initial = np.asarray(initial, float)
        self.transition = np.asarray(transition, float)
        self.emission = np.asarray(emission, float)
        for table in (self.initial, self.transition, self.emission):
            if not np.allclose(table.sum(axis=-1), 1):
                raise BadModel(table)

    def _columns(self, sequence):
        return np.array([self.symbols.index(symbol) for symbol in sequence])

    def log_joint(self, path, sequence):
        z, x = np.array([self.states.index(state) for state in path]), self._columns(sequence)
        draws = [self.initial[z[:1]], self.transition[z[:-1], z[1:]], self.emission[z, x]]
        return np.log(np.concatenate(draws)).sum()

    def viterbi(self, sequence):
        emits, last = self.emission.T[self._columns(sequence)], len(self.states) - 1
        best, pointers = self.initial * emits[0], []
        for row in emits[1:]:
            ways = self.transition.T * best / best.max()
            pointers.append(last - ways[:, ::-1].argmax(axis=1))
            best = ways.max(axis=1) * row
        z = [last - best[::-1].argmax()]
        for row in pointers[::-1]:
            z.append(row[z[-1]])
        path = np.array(self.states)[z[::-1]]
        return path, self.log_joint(path, sequence)

    def _scaled_forward(self, sequence):
        rows, sums, ahead = [], [], self.initial
        for emits in self.emission.T[self._columns(sequence)]:
            sums.append(ahead @ emits)
            rows.append(ahead * emits / (sums[-1] or 1))
            ahead = rows[-1] @ self.transition
        return np.array(rows), np.array(sums)

    def _scaled_backward(self, sequence):
        rows, sums = [np.ones(len(self.states))], [1.0]
        for emits in self.emission.T[self._columns(sequence)][:0:-1]:
            row = self.transition @ (emits * rows[-1])
            sums.append(row.sum())
            rows.append(row / row.sum())
        return np.array(rows[::-1]), np.array(sums[::-1])

    def forward(self, sequence):
        rows, sums = self._scaled_forward(sequence)
        return np.log(rows) + np.log(sums).cumsum()[:, None]

    def log_likelihood(self, sequence):
        return np.log(self._scaled_forward(sequence)[1]).sum()

    def backward(self, sequence):
        rows, sums = self._scaled_backward(sequence)
        return np.log(rows) + np.log(sums)[::-1].cumsum()[::-1, None]

    def posterior(self, sequence):
        both = self._scaled_forward(sequence)[0] * self._scaled_backward(sequence)[0]
        return both / both.sum(axis=1)[:, None]

    def update(self, sequence):
        x, gamma = self._columns(sequence), self.posterior(sequence)
        (f, sums), (b, _) = self._scaled_forward(sequence), self._scaled_backward(sequence)
        xi = np.einsum("tj,jk,tk->tjk", f[:-1], self.transition, (self.emission.T[x] * b)[1:])
        xi /= xi.sum(axis=(1, 2))[:, None, None]
        self.initial[:] = gamma[0]
        self.transition[:] = xi.sum(axis=0) / gamma[:-1].sum(axis=0)[:, None]
        self.emission[:] = gamma.T @ np.eye(len(self.symbols))[x] / gamma.sum(axis=0)[:, None]
        return np.log(sums).sum()


def segments(path):
    states, lengths = zip(*((state, len(list(run))) for state, run in groupby(path)))
    ends = np.cumsum(lengths)
    return zip(ends - lengths, ends, states)


def plot_posterior(positions, gc, posterior):
    figure, (upper, lower) = plt.subplots(2, sharex=True)
    upper.plot(positions, posterior, label="posterior of the GC-rich state")
    lower.plot(positions, 100 * gc, "k", label="GC")
    upper.set(ylabel="Probability", title="Lambda", ylim=(0, 1))
    lower.set(ylabel="Percent", xlabel="Base")
    upper.legend()
    lower.legend()
    return figure
