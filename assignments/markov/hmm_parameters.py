"""Read a hidden Markov model from a parameter file. Provided; do not change it."""

import math
from dataclasses import dataclass


@dataclass
class HMM:
    states: list[str]
    symbols: list[str]
    initial: dict[str, float]  # initial[s] = P(the first state is s)
    transition: dict[str, dict[str, float]]  # transition[s][t] = P(the next state is t | s)
    emission: dict[str, dict[str, float]]  # emission[s][x] = P(the symbol is x | s)


def read_hmm(hmm_file: str) -> HMM:
    """Raise ValueError, with the line and the cause, if the file is malformed."""
    with open(hmm_file, encoding="utf-8-sig", errors="replace") as file:
        lines = [(number, line.split()) for number, line in enumerate(file, 1) if line.strip()]
    lines.reverse()

    def take(what: str) -> tuple[str, list[str]]:
        if not lines:
            raise ValueError(f"{hmm_file} ends before {what}.")
        number, fields = lines.pop()
        return f"{hmm_file}, line {number} ({what})", fields

    states = _names(*take("the states"))
    initial = _distribution(*take("the initial probabilities"), states)
    transition = {s: _distribution(*take(f"the transitions from {s}"), states) for s in states}
    symbols = _names(*take("the symbols"))
    emission = {s: _distribution(*take(f"the emissions of {s}"), symbols) for s in states}
    if lines:
        raise ValueError(f"{hmm_file}, line {lines[-1][0]}: nothing may follow the emissions.")
    return HMM(states, symbols, initial, transition, emission)


def _names(place: str, fields: list[str]) -> list[str]:
    if any(len(field) != 1 for field in fields) or len(set(fields)) != len(fields):
        raise ValueError(f"{place}: give different single characters, with spaces between them.")
    return fields


def _distribution(place: str, fields: list[str], names: list[str]) -> dict[str, float]:
    if len(fields) != len(names):
        raise ValueError(f"{place}: there are {len(fields)} numbers, but {len(names)} are needed.")
    try:
        values = [float(field.replace(",", ".")) for field in fields]
    except ValueError:
        raise ValueError(f"{place}: {' '.join(fields)!r} is not a row of numbers.") from None
    if min(values) < 0 or not math.isclose(sum(values), 1, abs_tol=1e-6):
        raise ValueError(f"{place}: probabilities must be at least 0, and sum to 1.")
    total = math.fsum(values)  # thirds written as 0.3333333 fall short, which numpy objects to
    return {name: value / total for name, value in zip(names, values, strict=True)}
