"""Fresh numbers for an edition, and what follows from any numbers. See docs/adapting.md."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from types import SimpleNamespace
from typing import Any

from given import EMISSION, INITIAL, QUERY, TRANSITION
from hmm import HMM

from autograder.course.datasets import DataSet


def draw(pick: Callable[..., Any]) -> dict[str, Any]:
    start = pick([35, 40, 45, 55, 60, 65])
    leave_w, leave_s = pick([4, 5, 6, 8, 15]), pick([10, 14, 16, 18, 25])
    weak, strong = pick([28, 32, 33, 35]), pick([10, 12, 16, 18])
    rows = [(start, 100 - start), (100 - leave_w, leave_w), (leave_s, 100 - leave_s)]
    bases = [(at, 50 - at, 50 - at, at) for at in (weak, strong)]
    shares = [[percent / 100 for percent in row] for row in (*rows, *bases)]
    query = "".join(pick("ACGT") for _ in range(4))
    return {"INITIAL": shares[0], "TRANSITION": shares[1:3], "EMISSION": shares[3:], "QUERY": query}


def work_out(data: DataSet) -> dict[str, Any]:
    if len(QUERY) != 4 or [*map(len, (INITIAL, *TRANSITION, *EMISSION))] != [2, 2, 2, 4, 4]:
        raise ValueError("1e is about two states, four symbols and a QUERY of four bases.")
    model = HMM("WS", "ACGT", INITIAL, TRANSITION, EMISSION)

    def joint(path: str) -> float:
        return math.exp(model.log_joint(path, QUERY[: len(path)]))

    def table(combine: Callable[..., float]) -> list[dict[str, float]]:
        """By trying every path, so that the key does not rest on the recurrence."""
        heads = [["".join(head) for head in product("WS", repeat=t)] for t in range(4)]
        return [{k: combine(joint(head + k) for head in row) for k in "WS"} for row in heads]

    best, second, *_ = sorted(map("".join, product("WS", repeat=4)), key=joint, reverse=True)
    if math.isclose(joint(best), joint(second), rel_tol=0.01):
        raise ValueError(f"{best} and {second} are all but equally likely, so 1e is a tie.")
    v = table(max)
    greedy = "".join(max(row, key=row.__getitem__) for row in v)
    return {"v": v, "f": table(sum), "joint": joint, "best": best, "greedy": greedy}


def flaws(values: SimpleNamespace) -> Iterator[str]:
    if values.greedy == values.best:
        yield "the larger entry at each position gives the right path in 1e"
    if any(math.isclose(*row.values(), rel_tol=0.05) for row in values.v):
        yield "the two entries at one position of 1e are close to a tie"
