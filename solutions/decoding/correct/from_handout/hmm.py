"""Read the hidden states behind a genome. `python grade.py run hmm.py` tries it on phage lambda."""

from collections.abc import Iterator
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
    name = None
    sequence = ""
    with open(path) as f:
        for line in f:
            line = line.strip()
            if line.startswith(">"):
                if name is not None:
                    yield (name, sequence)
                name = line[1:].split()[0]
                sequence = ""
            else:
                sequence = sequence + line.upper()
    if name is not None:
        yield (name, sequence)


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
        self.states = states
        self.symbols = symbols
        self.initial = initial
        self.transition = transition
        self.emission = emission
        if abs(sum(initial) - 1) > 1e-6:
            raise ValueError("initial does not add up to 1")
        for row in transition:
            if abs(sum(row) - 1) > 1e-6:
                raise ValueError("a transition row does not add up to 1")
        for row in emission:
            if abs(sum(row) - 1) > 1e-6:
                raise ValueError("an emission row does not add up to 1")

    def encode(self, sequence: str) -> list[int]:
        """Each symbol's column in the emission table: "GCA" gives [2, 1, 0]. Provided."""
        columns = {symbol: column for column, symbol in enumerate(self.symbols)}
        for symbol in sequence:
            if symbol not in columns:
                raise ValueError(f"{symbol} is not a symbol of this model.")
        return [columns[symbol] for symbol in sequence]

    def log_joint(self, path: str, sequence: str) -> float:
        """ln P(path, sequence), or -inf if that is impossible. The two are equally long."""
        x = self.encode(sequence)
        z = []
        for state in path:
            z.append(self.states.index(state))
        total = log(self.initial[z[0]]) + log(self.emission[z[0]][x[0]])
        for t in range(1, len(x)):
            total += log(self.transition[z[t - 1]][z[t]])
            total += log(self.emission[z[t]][x[t]])
        return total

    def viterbi(self, sequence: str) -> tuple[str, float]:
        """The likeliest path, as a string or a list of states, and its log_joint.

        If several paths tie, any of them is right. The sequence is never impossible.
        """
        x = self.encode(sequence)
        n = len(x)
        K = len(self.states)
        v = np.zeros((n, K))
        pointer = np.zeros((n, K), dtype=int)
        for k in range(K):
            v[0][k] = log(self.initial[k]) + log(self.emission[k][x[0]])
        for t in range(1, n):
            for k in range(K):
                ways = []
                for j in range(K):
                    ways.append(v[t - 1][j] + log(self.transition[j][k]))
                pointer[t][k] = np.argmax(ways)
                v[t][k] = max(ways) + log(self.emission[k][x[t]])
        state = np.argmax(v[n - 1])
        best = v[n - 1][state]
        path = self.states[state]
        for t in range(n - 1, 0, -1):
            state = pointer[t][state]
            path = self.states[state] + path
        return (path, best)

    def forward(self, sequence: str) -> Array:
        """ln f, with a row for each position and a column for each state, and -inf where f is 0."""
        x = self.encode(sequence)
        n = len(x)
        K = len(self.states)
        f = np.zeros((n, K))
        for k in range(K):
            f[0][k] = log(self.initial[k]) + log(self.emission[k][x[0]])
        for t in range(1, n):
            for k in range(K):
                ways = []
                for j in range(K):
                    ways.append(f[t - 1][j] + log(self.transition[j][k]))
                f[t][k] = np.logaddexp.reduce(ways) + log(self.emission[k][x[t]])
        return f

    def log_likelihood(self, sequence: str) -> float:
        """ln P(sequence), or -inf if no path can emit it."""
        f = self.forward(sequence)
        return np.logaddexp.reduce(f[-1])

    def backward(self, sequence: str) -> Array:
        """ln b, laid out as in forward. The sequence is never impossible."""
        x = self.encode(sequence)
        n = len(x)
        K = len(self.states)
        b = np.zeros((n, K))
        for t in range(n - 2, -1, -1):
            for j in range(K):
                ways = []
                for k in range(K):
                    ways.append(
                        log(self.transition[j][k]) + log(self.emission[k][x[t + 1]]) + b[t + 1][k]
                    )
                b[t][j] = np.logaddexp.reduce(ways)
        return b

    def posterior(self, sequence: str) -> Array:
        """Probabilities, laid out as in forward. The sequence is never impossible."""
        f = self.forward(sequence)
        b = self.backward(sequence)
        total = self.log_likelihood(sequence)
        gamma = np.zeros((len(sequence), len(self.states)))
        for t in range(len(sequence)):
            for k in range(len(self.states)):
                gamma[t][k] = np.exp(f[t][k] + b[t][k] - total)
        return gamma

    def update(self, sequence: str) -> float:
        """Replace initial, transition and emission. Return ln P(sequence) under the old ones.

        Add no pseudocounts. The sequence is never impossible, and no row of counts is all 0.
        """
        x = self.encode(sequence)
        n = len(x)
        K = len(self.states)
        f = self.forward(sequence)
        b = self.backward(sequence)
        before = self.log_likelihood(sequence)
        gamma = self.posterior(sequence)
        E = np.zeros((K, len(self.symbols)))
        A = np.zeros((K, K))
        for t in range(n):
            for k in range(K):
                E[k][x[t]] += gamma[t][k]
        for j in range(K):
            for k in range(K):
                for t in range(n - 1):
                    step = log(self.transition[j][k]) + log(self.emission[k][x[t + 1]])
                    A[j][k] += np.exp(f[t][j] + step + b[t + 1][k] - before)
        for k in range(K):
            A[k] = A[k] / sum(A[k])
            E[k] = E[k] / sum(E[k])
        self.initial = gamma[0]
        self.transition = A
        self.emission = E
        return before


def segments(path: str) -> Iterator[tuple[int, int, str]]:
    """Yield (start, end, state) for each run, in order. A list of them will do.

    path is a string of one state or more. The run is path[start:end]. You may use groupby.
    """
    start = 0
    for i in range(1, len(path)):
        if path[i] != path[i - 1]:
            yield (start, i, path[start])
            start = i
    yield (start, len(path), path[start])


def plot_posterior(positions: Array, gc: Array, posterior: Array) -> Figure:
    """Both gc and posterior (y) against positions (x). The three arrays are equally long."""
    fig = plt.figure()
    plt.plot(positions, gc, label="GC")
    plt.plot(positions, posterior, label="posterior")
    plt.xlabel("position (bases)")
    plt.ylabel("GC content, or posterior of S")
    plt.title("Phage lambda")
    plt.legend()
    return fig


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
