"""Reading a sequence of states and symbols, and testing it against a hidden Markov model."""

import re
from functools import partial
from itertools import permutations

import numpy as np

from autograder.checks import Labelled, as_list, joined, show
from autograder.text import counted

LENGTH = 100_000
RUN_CUTS = (1, 2, 4, 8, 16, 32, 64)
RUN_LABELS = ("1", "2", "3-4", "5-8", "9-16", "17-32", "33-64", "over 64")


def handout_hmm(data, provided):
    return data.load(provided.read_hmm, "HMM.parameters.txt")


def as_sequences(student, value, length, hmm):
    """What generate_HMM_sequence returned, as two strings.

    It is a slip to return strings, the symbols first, or one position too many or too few.
    """
    parts = as_list(value, 2)
    try:
        states = _joined(parts[0], length, "states", hmm.states)
        return states, _joined(parts[1], length, "symbols", hmm.symbols)
    except AssertionError:
        texts = [part if isinstance(part, str) else joined(part) for part in parts]
        if None in texts or any(abs(len(text) - length) > 1 for text in texts):
            raise
        states, symbols = texts if set(texts[0]) <= set(hmm.states) else texts[::-1]
        if not (set(states) <= set(hmm.states) and set(symbols) <= set(hmm.symbols)):
            raise
        with student.slip(keeps=0.5):
            raise
    return states[: length - 1], symbols[: length - 1]


def _joined(part, length, what, names):
    if (text := joined(part)) is not None and len(text) == length and set(text) <= set(names):
        return text
    items = as_list(part, length, f"the list of {what}")
    at = next(i for i, item in enumerate(items) if not isinstance(item, str) or item not in names)
    raise AssertionError(
        f"item {at} of the {what} is {show(items[at], 40)}, "
        f"but this model's {what} are {show(names)}."
    )


def read_sequence_file(student, text, name, hmm):
    """The states and the symbols. If both can be made out, a wrong layout or length is a slip."""
    try:
        return _two_lines(text, name, hmm)
    except AssertionError:
        found = [re.sub(_other_than(names), "", text) for names in (hmm.states, hmm.symbols)]
        states, symbols = map(len, found)
        # After a lost character, no one can tell which symbol belongs to which state.
        if symbols < LENGTH // 10 or (
            states != symbols and (states, symbols) != (LENGTH + 1, LENGTH)
        ):
            raise
        with student.slip(keeps=0.5):
            raise
    return tuple(each[:symbols] for each in found)


def _other_than(names):
    return f"[^{re.escape(''.join(names))}]"


def _two_lines(text, name, hmm):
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
        if stray := re.search(_other_than(names), line):
            raise AssertionError(
                f"In {name}, line {number} has {show(stray[0])} at character {stray.end():,}. That "
                f"line should hold only the {what} {', '.join(names)}, with nothing between them."
            )
        assert len(line) == LENGTH, (
            f"In {name}, line {number} has {counted(len(line), 'character')}. "
            f"It should have {LENGTH:,}."
        )
    return lines[0][1], lines[1][1]


def require_drawn_from(chance, hmm, sequences):
    """`sequences` are independent pairs of equally long strings: states, then symbols."""
    for compare in _comparisons(chance, hmm, sequences):
        compare()


def judge_draws(student, chance, hmm, sequences, keeps=0.25):
    """The same, but `keeps` is left if only the path is wrong, or only the symbols."""
    faults = []
    for compare in _comparisons(chance, hmm, sequences):
        try:
            faults.append(compare())
        except AssertionError as fault:
            faults.append(fault)
    start, path, emission = faults
    if path and emission:
        raise start or path
    _suspect_other_paths(student, chance, hmm, [states for states, _ in sequences], bool(path))
    is_shifted = emission and _emits_one_off(chance, hmm, sequences)
    if emission and not is_shifted:
        ignore = partial(_ignore_their_states, chance, hmm, sequences)
        student.suspect("symbols-ignore-the-state", ignore)
    for fault, share in ((start, 0.5), (path, keeps), (emission, 0.5 if is_shifted else keeps)):
        if fault:
            with student.slip(keeps=share):
                raise fault


def _emits_one_off(chance, hmm, sequences):
    """Whether each symbol comes from the state before its own, or each from the state after."""
    for of_states, of_symbols in permutations([slice(None, -1), slice(1, None)]):
        states = "".join(pair[0][of_states] for pair in sequences)
        symbols = "".join(pair[1][of_symbols] for pair in sequences)
        if chance.fits(symbols, hmm.emission, given=("the state", states)):
            return True
    return False


def _suspect_other_paths(student, chance, hmm, paths, has_wrong_steps):
    before, after = ("".join(path[part] for path in paths) for part in (np.s_[:-1], np.s_[1:]))
    first = "".join(path[0] * (len(path) - 1) for path in paths)

    def follows(table, given=before):
        return chance.fits(after, table, given=("the state", given))

    def forgets_the_state():
        rows = hmm.initial, _even(hmm.states)
        return follows(hmm.transition, first) or any(chance.fits(after, row) for row in rows)

    if has_wrong_steps:
        columns = {t: {s: hmm.transition[s][t] for s in hmm.states} for t in hmm.states}
        student.suspect("state-never-changes", lambda: before == after)
        student.suspect("always-from-the-first-state", forgets_the_state)
        student.suspect("transitions-transposed", lambda: follows(_scaled(columns)))
    elif len(paths) > 100:
        firsts, even = [path[0] for path in paths], _even(hmm.states)
        moved = {t: sum(hmm.initial[s] * hmm.transition[s][t] for s in even) for t in even}
        student.suspect("initial-ignored", lambda: chance.fits(firsts, even))
        student.suspect("transition-first", lambda: chance.fits(firsts, moved))


def _ignore_their_states(chance, hmm, sequences):
    """Whether all come from the row of the first state, of the last, or from no row at all."""
    symbols = "".join(pair[1] for pair in sequences)
    ends = ("".join(states[at] * len(states) for states, _ in sequences) for at in (0, -1))
    is_of_an_end = any(chance.fits(symbols, hmm.emission, ("the state", each)) for each in ends)
    return is_of_an_end or chance.fits(symbols, _even(hmm.symbols))


def _even(names):
    return dict.fromkeys(names, 1 / len(names))


def _scaled(table):
    return {key: {k: p / sum(row.values()) for k, p in row.items()} for key, row in table.items()}


def _comparisons(chance, hmm, sequences):
    """Of the first state, the transitions and the emissions."""
    states, symbols = (
        Labelled.of_text("".join(pair[index] for pair in sequences), names)
        for index, names in enumerate((hmm.states, hmm.symbols))
    )
    for column in (states, symbols):
        column.codes = column.codes.reshape(len(sequences), -1)
    yield partial(chance.draws, "The first state", states[:, 0], hmm.initial)
    yield partial(
        chance.draws,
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
    yield partial(
        chance.draws,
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
