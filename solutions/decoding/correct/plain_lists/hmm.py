"""No numpy: lists, loops and the math module. Each state carries its whole best path along."""

import math

import matplotlib.pyplot as plt

NEVER = float("-inf")


def ln(p):
    if p == 0:
        return NEVER
    return math.log(p)


def add_up(logs):
    top = max(logs)
    if top == NEVER:
        return NEVER
    return top + math.log(sum(math.exp(each - top) for each in logs))


def read_fasta(path):
    records = []
    for line in open(path).read().splitlines():
        line = line.strip()
        if line == "":
            continue
        if line[0] == ">":
            records.append([line[1:].split()[0], ""])
        else:
            records[-1][1] += line.upper()
    return records


class HMM:
    def __init__(self, states, symbols, start, moves, emits):
        for row in [start, *moves, *emits]:
            if not math.isclose(sum(row), 1):
                raise ValueError("bad row")
        self.states = list(states)
        self.symbols = symbols
        self.initial = start
        self.transition = moves
        self.emission = emits

    def emit(self, k, symbol):
        return ln(self.emission[k][self.symbols.index(symbol)])

    def log_joint(self, path, sequence):
        total = 0
        row = self.initial
        for state, symbol in zip(path, sequence):
            k = self.states.index(state)
            total = total + ln(row[k]) + self.emit(k, symbol)
            row = self.transition[k]
        return total

    def viterbi(self, sequence):
        best = []
        for k, state in enumerate(self.states):
            best.append((ln(self.initial[k]) + self.emit(k, sequence[0]), state))
        for symbol in sequence[1:]:
            new = []
            for k, state in enumerate(self.states):
                ways = []
                for j, (score, path) in enumerate(best):
                    ways.append((score + ln(self.transition[j][k]), path))
                score, path = max(ways)
                new.append((score + self.emit(k, symbol), path + state))
            best = new
        score, path = max(best)
        return [list(path), score]

    def forward(self, sequence):
        K = len(self.states)
        table = [[ln(self.initial[k]) + self.emit(k, sequence[0]) for k in range(K)]]
        for symbol in sequence[1:]:
            row = []
            for k in range(K):
                ways = [table[-1][j] + ln(self.transition[j][k]) for j in range(K)]
                row.append(add_up(ways) + self.emit(k, symbol))
            table.append(row)
        return table

    def log_likelihood(self, sequence):
        return add_up(self.forward(sequence)[-1])

    def backward(self, sequence):
        for symbol in sequence:
            if symbol not in self.symbols:
                raise ValueError(symbol)
        K = len(self.states)
        table = [[0] * K]
        for symbol in reversed(sequence[1:]):
            row = []
            for j in range(K):
                ways = []
                for k in range(K):
                    ways.append(ln(self.transition[j][k]) + self.emit(k, symbol) + table[0][k])
                row.append(add_up(ways))
            table.insert(0, row)
        return table

    def posterior(self, sequence):
        total = self.log_likelihood(sequence)
        table = []
        for f_row, b_row in zip(self.forward(sequence), self.backward(sequence)):
            table.append([math.exp(f + b - total) for f, b in zip(f_row, b_row)])
        return table

    def update(self, sequence):
        K = len(self.states)
        f = self.forward(sequence)
        b = self.backward(sequence)
        gamma = self.posterior(sequence)
        total = self.log_likelihood(sequence)
        print("log likelihood", total)
        A = [[0] * K for k in range(K)]
        E = [[0] * len(self.symbols) for k in range(K)]
        for t in range(len(sequence)):
            for j in range(K):
                E[j][self.symbols.index(sequence[t])] += gamma[t][j]
                if t + 1 < len(sequence):
                    for k in range(K):
                        step = ln(self.transition[j][k]) + self.emit(k, sequence[t + 1])
                        A[j][k] += math.exp(f[t][j] + step + b[t + 1][k] - total)
        self.initial = gamma[0]
        self.transition = [[count / sum(row) for count in row] for row in A]
        self.emission = [[count / sum(row) for count in row] for row in E]
        return total


def segments(path):
    found = []
    for i in range(len(path)):
        if i > 0 and path[i] == path[i - 1]:
            found[-1][1] = i + 1
        else:
            found.append([i, i + 1, path[i]])
    return found


def plot_posterior(positions, gc, posterior):
    plt.figure()
    plt.plot(positions, gc)
    plt.plot(positions, posterior)
    plt.legend(["gc", "posterior"])
    plt.xlabel("position")
    plt.ylabel("value")
    plt.title("lambda")
    return plt.gcf()
