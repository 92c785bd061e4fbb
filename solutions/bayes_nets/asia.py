"""Problem 1: the chest clinic.

`python grade.py run asia.py` prints the probabilities that parts b and c are about.
"""

import itertools

from given import TABLES

# TABLES[variable][its parents' values, in the order below] = P(variable = 1 | those values)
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
    """The probability that all eight variables have these values, each 0 or 1.

    The keys may come in any order.
    """
    # BEGIN SOLUTION
    probability = 1.0
    for variable, parents in PARENTS.items():
        p_one = TABLES[variable][tuple(values[parent] for parent in parents)]
        probability *= p_one if values[variable] else 1 - p_one
    return probability
    # END SOLUTION


def query(variable: str, evidence: dict[str, int]) -> float:
    """P(variable = 1 | evidence), where the evidence gives the values of some other variables.

    The evidence has none to seven of them, each 0 or 1, and its probability is never 0.

    >>> round(query("e", {"t": 1}), 4)
    1.0
    """
    # BEGIN SOLUTION
    unobserved = [name for name in PARENTS if name not in evidence]
    mass = [0.0, 0.0]  # P(variable = 0, evidence) and P(variable = 1, evidence)
    for setting in itertools.product((0, 1), repeat=len(unobserved)):
        values = evidence | dict(zip(unobserved, setting, strict=True))
        mass[values[variable]] += joint(values)
    return mass[1] / sum(mass)
    # END SOLUTION


if __name__ == "__main__":
    print(f"P(d = 1) = {query('d', {}):.6f}")
    for given in ({}, {"s": 1}, {"s": 0}, {"x": 1}, {"x": 1, "s": 1}, {"x": 1, "s": 0}):
        condition = ", ".join(f"{name} = {value}" for name, value in given.items())
        print(f"P(a = 1{' | ' if given else ''}{condition}) = {query('a', given):.6f}")
