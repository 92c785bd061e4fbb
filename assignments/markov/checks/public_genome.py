"""Reading a sequence of states and symbols, and testing it against a hidden Markov model."""

import re

import numpy as np
from public_printed import require_report

from autograder.checks import File, Labelled, as_list, joined, show
from autograder.text import counted, decode

LENGTH = 100_000
OLD_FILE = File("old_sequence.txt", "WWSS\nTCGA\n")
RUN_CUTS = (1, 2, 4, 8, 16, 32, 64)
RUN_LABELS = ("1", "2", "3-4", "5-8", "9-16", "17-32", "33-64", "over 64")


def handout_hmm(data, provided):
    return data.load(provided.read_hmm, "HMM.parameters.txt")


def as_sequences(value, length, hmm):
    """What generate_HMM_sequence returned, as two strings."""
    states, symbols = as_list(value, 2)
    return _joined(states, length, "states", hmm.states), _joined(
        symbols, length, "symbols", hmm.symbols
    )


def _joined(part, length, what, names):
    if (text := joined(part)) is not None and len(text) == length and set(text) <= set(names):
        return text
    items = as_list(part, length, f"the list of {what}")
    at = next(i for i, item in enumerate(items) if not isinstance(item, str) or item not in names)
    raise AssertionError(
        f"item {at} of the {what} is {show(items[at], 40)}, "
        f"but this model's {what} are {show(names)}."
    )


def read_sequence_file(text, name, hmm):
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) != 2:
        size = f" of {counted(len(lines[0][1]), 'character')}" if len(lines) == 1 else ""
        raise AssertionError(
            f"{name} has {counted(len(lines), 'line')}{size}. It should have 2: the states, "
            f"then the symbols."
        )
    for (number, line), what, names in zip(
        lines, ("states", "symbols"), (hmm.states, hmm.symbols), strict=True
    ):
        if stray := re.search(f"[^{re.escape(''.join(names))}]", line):
            raise AssertionError(
                f"In {name}, line {number} has {show(stray[0])} at character {stray.end():,}. That "
                f"line should hold only the {what} {', '.join(names)}, with nothing between them."
            )
        assert len(line) == LENGTH, (
            f"In {name}, line {number} has {counted(len(line), 'character')}. "
            f"It should have {LENGTH:,}."
        )
    return lines[0][1], lines[1][1]


def require_two_analyses(student, name, hmm):
    """Run run_analyze_sequence for a new file, then for an old one. Gives the first sequences."""
    run = student.run(name)
    others = f" It wrote {', '.join(run.files)} instead." if run.files else ""
    assert name in run.files, f"it wrote no file at the path that it was given.{others}"
    first = read_sequence_file(decode(run.files[name]), name, hmm)
    require_report(run.printed, *first)

    run = student.run(OLD_FILE)
    text = decode(run.files[OLD_FILE.name]) if OLD_FILE.name in run.files else OLD_FILE.content
    assert not text.startswith(OLD_FILE.content), (
        f"{OLD_FILE.name} still has its old lines. The new sequences should replace them."
    )
    second = read_sequence_file(text, OLD_FILE.name, hmm)
    require_report(run.printed, *second)
    assert first[1] != second[1], "two calls wrote the very same symbols."
    return first


def require_drawn_from(chance, hmm, sequences):
    """`sequences` are independent pairs of equally long strings: states, then symbols."""
    states, symbols = (
        Labelled.of_text("".join(pair[index] for pair in sequences), names)
        for index, names in enumerate((hmm.states, hmm.symbols))
    )
    for column in (states, symbols):
        column.codes = column.codes.reshape(len(sequences), -1)
    chance.draws("The first state", states[:, 0], hmm.initial)
    chance.draws(
        "The next state",
        states[:, 1:],
        hmm.transition,
        given=("the state", states[:, :-1]),
        regardless_of={
            "the length of the run so far": _run_so_far(states.codes)[:, :-1],
            "the symbol just emitted": symbols[:, :-1],
        },
    )
    # Given the whole path the symbols are independent, so the next state is a fair column too.
    before, after = (Labelled(np.roll(states.codes, by, axis=1), hmm.states) for by in (1, -1))
    chance.draws(
        "The emitted symbol",
        symbols,
        hmm.emission,
        given=("the state", states),
        regardless_of={"the state before": before, "the state after": after},
    )


def _run_so_far(states):
    begins = np.ones(states.shape, bool)
    begins[:, 1:] = states[:, 1:] != states[:, :-1]
    starts = np.flatnonzero(begins).astype(np.int32)
    earlier = np.arange(states.size, dtype=np.int32)
    earlier -= np.repeat(starts, np.diff(starts, append=states.size))
    bins = np.searchsorted(RUN_CUTS, np.arange(1, RUN_CUTS[-1] + 2)).astype(np.uint8)
    return Labelled(bins.take(earlier, mode="clip").reshape(states.shape), RUN_LABELS)
