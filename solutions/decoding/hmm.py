"""Read the hidden states behind a genome. `python grade.py run hmm.py` tries it on phage lambda."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from given import EMISSION, INITIAL, TRANSITION
from matplotlib.figure import Figure

Array = Any  # a numpy array, or a list that holds the same


def log(p: Array) -> Array:
    """The natural logarithm of a number, or of each in a table. log(0) is -inf. Provided."""
    with np.errstate(divide="ignore"):
        return np.log(p)


def read_fasta(path: str) -> Iterator[tuple[str, str]]:
    """Yield (name, sequence) for each record of a FASTA file, in order. A list of them will do.

    The name is the first word after the >, as it stands. The sequence is in capitals, and keeps
    every letter, N too. Skip blank lines and the spaces at a line's end. A record with no bases
    has the sequence "", and an empty file has no records.
    """
    # BEGIN SOLUTION
    name = ""
    lines: list[str] = []
    with open(path, encoding="utf-8") as file:
        for line in file:
            if line.startswith(">"):
                if name:
                    yield name, "".join(lines)
                name, lines = line[1:].split()[0], []
            else:
                lines.append(line.strip().upper())
    if name:  # no header follows the last record
        yield name, "".join(lines)
    # END SOLUTION


class HMM:
    """A hidden Markov model, with any number of states and of symbols, each a single character.

    Any probability may be 0. A sequence is a string of one symbol or more, and every method raises
    ValueError if it holds an unknown one. Only `update` changes the model.
    """

    def __init__(
        self, states: str, symbols: str, initial: Array, transition: Array, emission: Array
    ) -> None:
        """Keep the five as attributes of the same names. The last three come as lists.

        Raise ValueError if initial, or a row of transition or emission, does not add up to 1. Any
        margin for rounding from 1e-9 to 0.001 will do. The shapes are always right.
        """
        # BEGIN SOLUTION
        for row in [initial, *transition, *emission]:
            if not np.isclose(sum(row), 1):
                raise ValueError(f"{row} does not add up to 1.")
        self.states, self.symbols = states, symbols
        self.initial = np.array(initial)
        self.transition = np.array(transition)
        self.emission = np.array(emission)
        # END SOLUTION

    def encode(self, sequence: str) -> list[int]:
        """Each symbol's column in the emission table: "GCA" gives [2, 1, 0]. Provided."""
        columns = {symbol: column for column, symbol in enumerate(self.symbols)}
        for symbol in sequence:
            if symbol not in columns:
                raise ValueError(f"{symbol} is not a symbol of this model.")
        return [columns[symbol] for symbol in sequence]

    def log_joint(self, path: str, sequence: str) -> float:
        """ln P(path, sequence), or -inf if that is impossible. The two are equally long."""
        # BEGIN SOLUTION
        x, z = self.encode(sequence), [self.states.index(state) for state in path]
        total = log(self.initial[z[0]]) + log(self.emission[z[0]][x[0]])
        for t in range(1, len(x)):
            total += log(self.transition[z[t - 1]][z[t]]) + log(self.emission[z[t]][x[t]])
        return float(total)
        # END SOLUTION

    def viterbi(self, sequence: str) -> tuple[str, float]:
        """The likeliest path, as a string or a list of states, and its log_joint.

        If several paths tie, any of them is right. The sequence is never impossible.
        """
        # BEGIN SOLUTION
        x, a, e = self.encode(sequence), log(self.transition), log(self.emission)
        v = np.zeros((len(x), len(self.states)))
        came_from = np.zeros(v.shape, dtype=int)
        v[0] = log(self.initial) + e[:, x[0]]
        for t in range(1, len(x)):
            ways = v[t - 1][:, None] + a  # ways[j, k]: the best path to j, and then a step to k
            came_from[t] = ways.argmax(axis=0)
            v[t] = ways.max(axis=0) + e[:, x[t]]
        path = [v[-1].argmax()]
        for t in range(len(x) - 1, 0, -1):
            path.append(came_from[t, path[-1]])
        return "".join(self.states[k] for k in reversed(path)), float(v[-1].max())
        # END SOLUTION

    def forward(self, sequence: str) -> Array:
        """ln f, with a row for each position and a column for each state, and -inf where f is 0."""
        # BEGIN SOLUTION
        x, a, e = self.encode(sequence), log(self.transition), log(self.emission)
        f = np.zeros((len(x), len(self.states)))
        f[0] = log(self.initial) + e[:, x[0]]
        for t in range(1, len(x)):
            ways = f[t - 1][:, None] + a  # ways[j, k]: all paths to j, and then a step to k
            f[t] = np.logaddexp.reduce(ways, axis=0) + e[:, x[t]]
        return f
        # END SOLUTION

    def log_likelihood(self, sequence: str) -> float:
        """ln P(sequence), or -inf if no path can emit it."""
        # BEGIN SOLUTION
        return float(np.logaddexp.reduce(self.forward(sequence)[-1]))
        # END SOLUTION

    def backward(self, sequence: str) -> Array:
        """ln b, laid out as in forward. The sequence is never impossible."""
        # BEGIN SOLUTION
        x, a, e = self.encode(sequence), log(self.transition), log(self.emission)
        b = np.zeros((len(x), len(self.states)))  # the last row stays at ln 1
        for t in range(len(x) - 2, -1, -1):
            ways = a + e[:, x[t + 1]] + b[t + 1]  # ways[j, k]: a step from j to k, and all the rest
            b[t] = np.logaddexp.reduce(ways, axis=1)
        return b
        # END SOLUTION

    def posterior(self, sequence: str) -> Array:
        """Probabilities, laid out as in forward. The sequence is never impossible."""
        # BEGIN SOLUTION
        f, b = self.forward(sequence), self.backward(sequence)
        return np.exp(np.add(f, b) - np.logaddexp.reduce(f[-1]))
        # END SOLUTION

    def update(self, sequence: str) -> float:
        """Replace initial, transition and emission. Return ln P(sequence) under the old ones.

        Add no pseudocounts. The sequence is never impossible, and no row of counts is all 0.
        """
        # BEGIN SOLUTION
        x, a, e = self.encode(sequence), log(self.transition), log(self.emission)
        f, b = np.array(self.forward(sequence)), np.array(self.backward(sequence))
        before = np.logaddexp.reduce(f[-1])
        posterior = np.exp(f + b - before)
        steps, emitted = np.zeros(a.shape), np.zeros(e.shape)
        for t in range(len(x) - 1):
            steps += np.exp(f[t][:, None] + a + e[:, x[t + 1]] + b[t + 1] - before)
        for t in range(len(x)):
            emitted[:, x[t]] += posterior[t]
        self.initial = posterior[0]
        self.transition = steps / steps.sum(axis=1, keepdims=True)
        self.emission = emitted / emitted.sum(axis=1, keepdims=True)
        return float(before)
        # END SOLUTION


def segments(path: str) -> Iterator[tuple[int, int, str]]:
    """Yield (start, end, state) for each run, in order. A list of them will do.

    path is a string of one state or more. The run is path[start:end]. You may use groupby.
    """
    # BEGIN SOLUTION
    start = 0
    for state, run in groupby(path):
        end = start + len(list(run))
        yield start, end, state
        start = end
    # END SOLUTION


def plot_posterior(positions: Array, gc: Array, posterior: Array) -> Figure:
    """Both gc and posterior (y) against positions (x). The three arrays are equally long."""
    # BEGIN SOLUTION
    figure, axes = plt.subplots(layout="constrained")
    axes.plot(positions, gc, color="grey", label="GC content")
    axes.plot(positions, posterior, label="Posterior of S")
    axes.set(xlabel="Position (bases)", ylabel="Share or probability", title="Phage lambda")
    figure.legend(loc="outside lower center")
    return figure
    # END SOLUTION


def train(model: "HMM", genome: str, updates: int) -> None:
    for done in range(updates):
        print(f"  log likelihood after {done} updates: {model.update(genome):.3f}", flush=True)
    print(f"  log likelihood after {updates} updates: {model.log_likelihood(genome):.3f}")
    for state, moves, emits in zip(model.states, model.transition, model.emission, strict=True):
        print(f"  {state} goes to W, S: {np.round(moves, 5)}, emits ACGT: {np.round(emits, 3)}")


def gc_content(dna: str) -> float:
    return (dna.count("G") + dna.count("C")) / len(dna)


def main() -> None:
    name, genome = next(iter(read_fasta("lambda.fasta")), ("", ""))
    if not genome:
        raise SystemExit("read_fasta finds no bases in lambda.fasta. Mend it first.")
    print(f"{name} has {len(genome):,} bases.")
    np.set_printoptions(suppress=True)
    slow = [[0.999, 0.001], [0.001, 0.999]]
    given = HMM("WS", "ACGT", INITIAL, TRANSITION, EMISSION)
    model = HMM("WS", "ACGT", [0.5, 0.5], slow, [[0.3, 0.2, 0.2, 0.3], [0.15, 0.35, 0.35, 0.15]])
    twins = HMM("WS", "ACGT", [0.5, 0.5], np.array(slow).tolist(), [[0.25] * 4, [0.25] * 4])
    for title, each in (("The model in the figure", given), ("The first guess", model)):
        print(f"{title} finds {len(list(segments(''.join(each.viterbi(genome)[0]))))} segments.")
    print("Training the first guess:")
    train(model, genome, 10)
    for start, end, state in segments("".join(model.viterbi(genome)[0])):
        print(f"  {state} from {start:6,} to {end:6,}: {gc_content(genome[start:end]):.1%} GC")
    print("Training the twins:")
    train(twins, genome, 3)
    positions = range(0, len(genome), 50)
    gc = np.array([gc_content(genome[max(0, at - 250) : at + 250]) for at in positions])
    posterior = np.array(model.posterior(genome))[::50, 1]
    plot_posterior(np.array(positions), gc, posterior).savefig("lambda.png")
    print("Saved lambda.png")


if __name__ == "__main__":
    main()
