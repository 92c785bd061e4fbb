"""Comparing tables of counts, and drawing from them."""

from itertools import permutations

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
    """A character that comes inside a list is a slip."""
    drawn = student.sample(times, seed, model)
    if (letters := joined(drawn)) is not None:
        return letters
    odd = next(value for value in drawn if not isinstance(value, str) or len(value) != 1)
    complaint = f"one call returned {show(odd, 60)}, not a single character."
    letters = joined(list(map(joined, drawn)))
    assert letters, complaint
    with student.slip(keeps=0.5):
        raise AssertionError(complaint)
    return letters


def shares(counts):
    return {name: count / sum(counts.values()) for name, count in counts.items()}


def require_fresh_draws(student, chance, seed, model, times):
    """Drawing among the right followers is a quarter of the work, and their weights the rest."""
    drawn, followers = draw_characters(student, seed, model, times), model[seed]["followers"]

    def fits(counts):
        return chance.fits(drawn, shares(counts))

    def is_one_off():
        return any(fits(followers | {name: count + 1}) for name, count in followers.items())

    try:
        chance.draws(f"The character after {show(seed)}", drawn, shares(followers))
    except AssertionError as error:
        for mistake in ("commonest-follower", "reseeds-each-draw"):
            student.suspect(mistake, lambda: len(set(drawn)) == 1 < len(followers))
        if len(set(drawn)) == 1 or not set(drawn) <= followers.keys():
            raise
        is_even = fits(dict.fromkeys(followers, 1))
        is_slip = not is_even and "the frequencies" in str(error) and is_one_off()
        student.suspect("followers-equally-likely", lambda: is_even)
        student.suspect("one-ticket-too-many", lambda: is_slip)
        orders = (dict(zip(followers, n, strict=True)) for n in permutations(followers.values()))
        is_mixed_up = "the frequencies" in str(error) and any(map(fits, orders))
        student.suspect("weights-in-another-order", lambda: is_mixed_up)
        with student.slip(keeps=0.5 if is_mixed_up or is_slip else 0.25):
            raise
