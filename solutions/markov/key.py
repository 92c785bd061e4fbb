"""Fresh numbers for an edition, and what follows from any numbers. See docs/adapting.md."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise, permutations, product
from types import SimpleNamespace
from typing import Any

from analyze_sequence import HMM_FILE, SEQUENCE_LENGTH
from given import ONE_IN, OTHER_PATH, PATH, QUERY, SENSITIVITY, SPECIFICITY
from hmm_parameters import HMM, read_hmm

from autograder.course.datasets import DataSet

PATHS = ["".join(states) for states in product("WS", repeat=4)]
OTHER = {"W": "S", "S": "W"}


def draw(pick: Callable[..., Any]) -> dict[str, Any]:
    start = pick([35, 40, 45, 55, 60, 65])
    leave_w, leave_s = pick([*permutations([pick([2, 4, 5, 6]), pick([10, 13, 14, 15, 16, 18])])])
    weak, strong = pick([28, 32, 33, 35]), pick([10, 12, 16, 18, 20])
    rows = [
        (start, 100 - start),
        (100 - leave_w, leave_w),
        (leave_s, 100 - leave_s),
        (weak, 50 - weak, 50 - weak, weak),
        (strong, 50 - strong, 50 - strong, strong),
    ]
    lines = [" ".join(f"{percent / 100:.2f}" for percent in row) for row in rows]
    query = pick(["ACGT", "AGCT", "TGCA", "CATG", "CTAG", "GATC", "GTAC"])  # restriction sites
    # What the bases suggest one by one, against a path that switches only once.
    suggested = "".join("W" if base in "AT" else "S" for base in query)
    steadier = pick([path for path in PATHS if switches(path) == 1])
    path, other_path = pick([(suggested, steadier), (steadier, suggested)])
    return {
        "ONE_IN": pick([3, 4, 5, 6, 8, 12, 15, 20, 25, 30]) * 1000,
        "SENSITIVITY": pick([985, 990, 992, 994, 995, 996, 998]) / 1000,
        "SPECIFICITY": pick([992, 994, 995, 996, 998, 999]) / 1000,
        "QUERY": query,
        "PATH": path,
        "OTHER_PATH": other_path,
        HMM_FILE: "\n".join(["W S", *lines[:3], "A C G T", *lines[3:], ""]),
    }


def switches(path: str) -> int:
    return sum(state != following for state, following in pairwise(path))


def work_out(data: DataSet) -> dict[str, Any]:
    hmm = data.load(read_hmm, HMM_FILE)
    require_askable(hmm)
    true_positives, false_positives = SENSITIVITY / ONE_IN, (1 - SPECIFICITY) * (1 - 1 / ONE_IN)
    leave = {state: hmm.transition[state][OTHER[state]] for state in "WS"}
    stationary = {state: leave[OTHER[state]] / (leave["W"] + leave["S"]) for state in "WS"}
    steps = {p: math.prod(hmm.transition[s][t] for s, t in pairwise(p)) for p in PATHS}
    emits = {p: math.prod(hmm.emission[s][x] for s, x in zip(p, QUERY, strict=True)) for p in PATHS}
    prior = {path: hmm.initial[path[0]] * steps[path] for path in PATHS}
    joint = {path: prior[path] * emits[path] for path in PATHS}
    # How often each path lies behind the query, along the long sequence of 3f.
    counts = {p: SEQUENCE_LENGTH * stationary[p[0]] * steps[p] * emits[p] for p in PATHS}
    ranked = sorted(PATHS, key=lambda path: -joint[path])
    likelier, unlikelier = sorted([PATH, OTHER_PATH], key=ranked.index)
    for part, first, second in (("3c", likelier, unlikelier), ("3d", *ranked[:2])):
        if math.isclose(joint[first], joint[second]):
            raise ValueError(f"{first} and {second} are equally likely, so {part} is a tie.")
    if not joint[unlikelier]:
        raise ValueError(f"{unlikelier} cannot emit {QUERY} in this model, which 3c needs.")
    return {
        "true_positives": true_positives,
        "false_positives": false_positives,
        "ill": true_positives / (true_positives + false_positives),
        "odds": true_positives / false_positives,
        "hmm": hmm,
        "model": lambda: annotated(data.texts[HMM_FILE], hmm),
        "leave": leave,
        "stationary": stationary,
        "stickier": min("WS", key=leave.__getitem__),
        "runs": SEQUENCE_LENGTH * stationary["W"] * leave["W"],
        "switches": switches,
        "steps": steps,
        "emits": emits,
        "prior": prior,
        "joint": joint,
        "evidence": math.fsum(joint.values()),
        "ranked": ranked,
        "likelier": likelier,
        "unlikelier": unlikelier,
        "suggested": max(PATHS, key=emits.__getitem__),
        "counts": counts,
        "matches": math.fsum(counts.values()),
        "commonest": max(PATHS, key=counts.__getitem__),
        "reversed_share": lambda: chance_of_no_lead(counts[likelier], counts[unlikelier]),
    }


def require_askable(hmm: HMM) -> None:
    if not (ONE_IN > 1 and 0 < SENSITIVITY < 1 and 0 < SPECIFICITY < 1):
        raise ValueError("ONE_IN must be above 1, and the two shares between 0 and 1: 95% is 0.95.")
    if sorted(hmm.states) != ["S", "W"] or sorted(hmm.symbols) != list("ACGT"):
        raise ValueError(
            f"problem 3 asks about the states W and S and four bases, and {HMM_FILE} has others."
        )
    if not (hmm.transition["W"]["S"] and hmm.transition["S"]["W"]):
        raise ValueError(f"a state of {HMM_FILE} is never left, so 3e has no answer.")
    if len(QUERY) != 4 or set(QUERY) - set("ACGT") or len({PATH, OTHER_PATH} & {*PATHS}) != 2:
        raise ValueError(
            "QUERY must be four of A, C, G and T, in capitals. The two paths must "
            "differ, and each be four of W and S."
        )


def annotated(text: str, hmm: HMM) -> str:
    """The parameter file, with a note beside each line."""
    first, second = hmm.states
    notes = ["states", "initial", f"transitions from {first}", f"and from {second}"]
    notes += ["symbols", f"emissions of {first}", f"and of {second}"]
    lines = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
    width = max(map(len, lines))
    return "\n".join(f"{line:{width}}  {note}" for line, note in zip(lines, notes, strict=True))


def chance_of_no_lead(mean: float, other_mean: float) -> float:
    """That one Poisson count is no larger than another."""
    total = below = 0.0
    for count in range(100 + int(2 * max(mean, other_mean))):
        own, other = (
            math.exp(count * math.log(each) - each - math.lgamma(count + 1))
            for each in (mean, other_mean)
        )
        below += own
        total += other * below
    return total


def flaws(values: SimpleNamespace) -> Iterator[str]:
    joint, emits, counts = values.joint, values.emits, values.counts
    likelier, unlikelier, (best, second) = values.likelier, values.unlikelier, values.ranked[:2]
    if values.ill > 0.1:
        yield "the positive test of 1a leaves no surprise: the posterior is above 0.1"
    if f"{values.odds:.2g}" == f"{values.ill:.2g}" or values.odds < 1.008 * values.ill:
        yield "1a can hardly tell the probability from the odds"
    if joint[likelier] < 1.5 * joint[unlikelier]:
        yield "the two paths of 3c are close to a tie"
    if emits[unlikelier] < 1.5 * emits[likelier]:
        yield "the emissions in 3c do not clearly favour the path that loses"
    if best != 4 * values.stickier or joint[best] < 1.3 * joint[second]:
        yield "3d is hard to foresee: staying in the stickier state does not clearly win"
    if counts[unlikelier] < 1.5 or counts[likelier] < 1.5 * counts[unlikelier]:
        yield "the counts of 3h will seldom bear 3c out"
    if any(2 * counts[path] > counts[best] for path in PATHS if path != best):
        yield "the commonest path of 3j is not clearly the answer to 3d"
