"""Problem 1: the chest clinic.

`python asia.py` prints the probabilities that parts b and c are about.
"""

import itertools

from given import TABLES

PARENTS = {
    "a": (),
    "s": (),
    "t": ("a",),
    "l": ("s",),
    "b": ("s",),
    "e": ("t", "l"),
    "x": ("e",),
    "d": ("e", "b"),
}


def joint(values: dict[str, int]) -> float:
    """The probability that all eight variables have these values, each 0 or 1."""
    p = 1
    for v in PARENTS:
        key = []
        for parent in PARENTS[v]:
            key.append(values[parent])
        q = TABLES[v][tuple(key)]
        if values[v] == 1:
            p *= q
        else:
            p *= 1 - q
    return p


def query(variable: str, evidence: dict[str, int]) -> float:
    """P(variable = 1 | evidence), where the evidence gives the values of some other variables.

    >>> round(query("s", {"b": 1}), 4)
    0.6667
    """
    top = 0
    bottom = 0
    for combo in itertools.product([0, 1], repeat=8):
        values = dict(zip(PARENTS, combo))
        ok = True
        for e in evidence:
            if values[e] != evidence[e]:
                ok = False
        if ok:
            bottom += joint(values)
            if values[variable] == 1:
                top += joint(values)
    return top / bottom


if __name__ == "__main__":
    print(f"P(d = 1) = {query('d', {}):.6f}")
    for given in ({}, {"s": 1}, {"s": 0}, {"x": 1}, {"x": 1, "s": 1}, {"x": 1, "s": 0}):
        condition = ", ".join(f"{name} = {value}" for name, value in given.items())
        print(f"P(a = 1{' | ' if given else ''}{condition}) = {query('a', given):.6f}")
