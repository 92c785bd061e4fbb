import numpy as np

ORDER = "astlbexd"


def both(p):
    return np.stack([1 - np.array(p), np.array(p)], axis=-1)


FULL = np.einsum(
    "a,s,at,sl,sb,tle,ex,ebd->astlbexd",
    both(0.01),
    both(0.5),
    both([0.01, 0.05]),
    both([0.01, 0.1]),
    both([0.3, 0.6]),
    both([[0, 1], [1, 1]]),
    both([0.05, 0.98]),
    both([[0.1, 0.8], [0.7, 0.9]]),
)


def mass(values):
    return FULL[tuple(values.get(name, slice(None)) for name in ORDER)].sum()


def joint(values):
    return mass(values)


def query(variable, evidence):
    total = mass(evidence)
    evidence[variable] = 1
    return mass(evidence) / total
