"""Comparing tables of counts, and drawing from them."""

from autograder.checks import difference, joined, show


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
