import numpy as np
from given import TABLES

ORDER = "astlbexd"


def both(table):
    p = np.reshape(list(table.values()), [2] * len(next(iter(table))))
    return np.stack([1 - p, p], axis=-1)


FULL = np.einsum(
    "a,s,at,sl,sb,tle,ex,ebd->astlbexd",
    *(both(TABLES[name]) for name in ORDER),
)


def mass(values):
    return FULL[tuple(values.get(name, slice(None)) for name in ORDER)].sum()


def joint(values):
    return mass(values)


def query(variable, evidence):
    total = mass(evidence)
    evidence[variable] = 1
    return mass(evidence) / total
