"""The numbers of this problem set. Provided; do not change it."""

# The chest clinic of problem 1. asia.py has each variable's parents.
# TABLES[variable][its parents' values, in their order there] = P(variable = 1 | those values)
TABLES: dict[str, dict[tuple[int, ...], float]] = {
    "a": {(): 0.01},
    "s": {(): 0.5},
    "t": {(0,): 0.01, (1,): 0.05},
    "l": {(0,): 0.01, (1,): 0.1},
    "b": {(0,): 0.3, (1,): 0.6},
    "e": {(0, 0): 0.0, (0, 1): 1.0, (1, 0): 1.0, (1, 1): 1.0},
    "x": {(0,): 0.05, (1,): 0.98},
    "d": {(0, 0): 0.1, (0, 1): 0.8, (1, 0): 0.7, (1, 1): 0.9},
}
