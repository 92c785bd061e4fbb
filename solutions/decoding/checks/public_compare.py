"""Comparisons that the public and the hidden checks share."""

from autograder.checks import as_array, difference, joined

ATTRIBUTES = ("states", "symbols", "initial", "transition", "emission")


def same_letters(got, want):
    """A list of single characters is as good as a string."""
    return difference(joined(got) or got, want)


def is_pair(got):
    return isinstance(got, list | tuple) and len(got) == 2


def same_score(got, want):
    return difference((want[0], got[1]) if is_pair(got) else got, want)


def same_path(got, want):
    """The log probability comes first: while the table is wrong, the path tells nothing."""
    if wrong := same_score(got, want):
        return wrong + " Compare np.exp of your table for GCA with the figure in 1d." * is_pair(got)
    return difference(joined(got[0]) or got[0], want[0], place="the path")


def without_underflow(got, want, shape=(), at=()):
    place = f"result{list(at)}" if at else "the result"
    number = float(as_array(got, shape, finite=False)[at])
    has_vanished = not 0 < abs(number) < float("inf") or want < -750 < number < -700
    cause = " On 5,000 bases, a probability underflows: see 1c and 2a." if has_vanished else ""
    wrong = difference(number, want, place=place)
    assert not wrong, f'{wrong}{cause}\nThe sequence is "AT" * 1250 + "GC" * 1250.'


def require_plot(student, positions, gc, posterior):
    plot = student.figure(positions, gc, posterior)
    curves = {"the GC content": gc, "the posterior": posterior}
    for name, heights in curves.items():
        plot.require_points(name, positions, heights, scales=(1, 100))
    with student.slip(keeps=0.5):
        plot.require_labels()
        for part, name in zip(plot.named("GC", "posterior"), curves, strict=True):
            part.in_view().require_points(name, positions, curves[name], scales=(1, 100))
