"""Comparing and reading the tables of counts, whatever their layout."""

import re
from collections import Counter

from autograder.checks import difference, joined, show

TERMINAL_STYLE = re.compile(r"\x1b\[[\d;:]*[A-Za-z]")  # bold, colours and the like
TIMES_SIGN = re.compile(r"(?<=\d)x|x(?=\d)", re.IGNORECASE)  # so no displayed table has an x


def same_counts(got, want):
    """An entry with a count of 0 is as good as none."""
    want = without_zeros(want)
    return difference(without_zeros(got, keep=want), want)


def same_model(got, want):
    if isinstance(got, dict) and isinstance(want, dict):
        got = {key: _without_zero_followers(entry, want.get(key)) for key, entry in got.items()}
    return difference(got, want)


def _without_zero_followers(entry, wanted):
    if not (isinstance(entry, dict) and isinstance(wanted, dict)):
        return entry
    return {name: without_zeros(part, keep=wanted.get(name)) for name, part in entry.items()}


def without_zeros(counts, keep=None):
    """A 0 under a key of `keep` stays, so that it is reported as wrong and not as missing."""
    if not isinstance(counts, dict):
        return counts
    kept = keep if isinstance(keep, dict) else ()
    return {key: count for key, count in counts.items() if key in kept or not _is_zero(count)}


def _is_zero(count):
    return count == 0 if type(count) is int else not difference(count, 0)


def model_of(**followers):
    return {key: {"count": sum(row.values()), "followers": row} for key, row in followers.items()}


def require_table(printed, model):
    lines = [words for line in printed.splitlines() if (words := _words(line))]
    assert lines, "nothing was printed. This function prints its table; it does not return it."
    keys = [model.keys() & words for words in lines]
    starts = [index for index, found in enumerate(keys) if found]
    rows = {key: [] for key in model}
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        if len(keys[start]) == 1:  # a row may run on over several lines
            rows[min(keys[start])].append((start, [w for line in lines[start:end] for w in line]))
    first = len(lines)
    for key, entry in model.items():
        assert rows[key], f"there is no row of its own for {show(key)}."
        good = [at for at, words in rows[key] if _states_entry(words, entry, lines[:at])]
        assert good, (
            f"the row for {show(key)} should give its count, {entry['count']}, and each follower "
            f"with its count, {show(entry['followers'])}."
        )
        first = min(first, good[-1])
    assert not all(keys[:first]), "there is no header line above the rows."


def _words(line):
    """Names, and whole numbers without their padding."""
    line = TIMES_SIGN.sub(" ", TERMINAL_STYLE.sub("", line))
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=\d)\.0+\b", "", line))
    return [word.lstrip("0") or "0" for word in words]


def _states_entry(words, entry, above):
    followers = {name: str(count) for name, count in entry["followers"].items()}
    if not Counter(words) >= Counter([str(entry["count"]), *followers.values()]):
        return False
    # The followers' names are in the row itself, or they head the columns.
    for names in (words, *above[:20]):
        counts = [followers[word] for word in names if word in followers]
        remaining = iter(words)
        if followers.keys() <= set(names) and all(count in remaining for count in counts):
            return True
    return False


def draw_characters(student, seed, model, times):
    drawn = student.sample(times, seed, model)
    if (letters := joined(drawn)) is not None:
        return letters
    odd = next(value for value in drawn if not isinstance(value, str) or len(value) != 1)
    raise AssertionError(f"one call returned {show(odd, 60)}, not a single character.")


def shares(counts):
    return {name: count / sum(counts.values()) for name, count in counts.items()}


def require_fresh_draws(chance, drawn, seed, model):
    chance.draws(f"The character after {show(seed)}", drawn, shares(model[seed]["followers"]))
