"""Comparisons for the results that have more than one right form."""

import re

import numpy as np

from autograder.checks import as_array, as_list, difference

NOT_CUT = re.compile(
    r"\b(no|not|neg|negatives?|false|intact)\b|\b(non|un|not?c)|-1\b|(?<![\d.])0(\.0+)?(?![\d.%])",
    re.IGNORECASE,
)
CUT = re.compile(r"(cut|cleaved|cleavage|positive)s?( 8-mers| sites?)?( \(.*\))?", re.IGNORECASE)
SAYS_ALL = re.compile(r"\b(all|full|every\w*|whole|entire|complete)\b", re.IGNORECASE)
SAYS_FEW = re.compile(r"\b(few|small|subset)\b|(?<![\d.])75(?![\d%]|\.\d)", re.IGNORECASE)
# "Not all rows" and "more than 75" name the other curve, and "all features, tiny set" might.
HEDGED = re.compile(
    r"\b(not?|non|without|than|over|beyond|after|plus|of (the )?(all|full|whole|entire|complete))\b"
    r"|[>+]|!=|≠",
    re.IGNORECASE,
)
MAY_BE_FEW = re.compile(r"first|few|small|tiny|less|limit|reduc|part|sub|some|only", re.IGNORECASE)
MAY_BE_ALL = re.compile(r"large|big|many|more", re.IGNORECASE)
ONE_CLASS = re.compile(r"(not?|non|un)?\W*(cut|cleaved)|(class|label|y)?\W*[01]", re.IGNORECASE)


def same_pairs(got, want):
    """Pairs of indices, in any order."""
    pairs = sorted(got, key=repr) if isinstance(got, set) else as_list(got)
    if pairs:
        rows = [as_array(pair, (2,), f"result[{i}]").tolist() for i, pair in enumerate(pairs)]
        if not difference(sorted(rows), want):
            return None
    return difference(pairs, want)


def same_bits(got, want):
    return difference(got, want, atol=1e-7)


def same_bits_or_finite(got, want):
    """Where +inf is expected, a finite number of bits will do."""
    bits = as_array(got, (len(want),), finite=False)
    is_excused = np.isinf(want) & (bits > -1e-7) & (bits < 1 + 1e-7)
    return same_bits(np.where(is_excused, np.inf, bits), want)


def same_components(got, want):
    """(projections, pve), where each column of the projections may have either sign."""
    projections, pve = as_list(got, 2)
    right, right_pve = map(np.asarray, want)
    projections = as_array(projections, right.shape, "the projections array")
    signs = np.where((projections * right).sum(axis=0) < 0, -1, 1)
    slack = 1e-4 * np.abs(right).max()
    return difference(projections, right * signs, atol=slack, place="projections") or difference(
        pve, right_pve, rtol=1e-4, place="pve"
    )


def require_curves(plot, alphas, with_all, with_few):
    plot.require_points("the curve for all rows", alphas, with_all, scales=(1, 100))
    plot.require_points("the curve for the first 75 rows", alphas, with_few, scales=(1, 100))
    names = _named(plot)
    of_all, of_few = (
        " ".join(name for name, group in names.items() if _has_heights(group, curve))
        for curve in (with_all, with_few)
    )
    for own, other, wrong, right in (
        (of_all, of_few, SAYS_FEW, (SAYS_ALL, MAY_BE_ALL)),
        (of_few, of_all, SAYS_ALL, (SAYS_FEW, MAY_BE_FEW)),
    ):
        in_doubt = wrong.search(other) or any(words.search(own) for words in (HEDGED, *right))
        assert in_doubt or not wrong.search(own), (
            f"the curve for {'all' if wrong is SAYS_FEW else 'the first 75'} rows "
            f'is called "{own}".'
        )


def require_classes(plot, projections, y):
    plot.require_points("every projected row", *projections.T)
    classes = {
        name: set(y[np.any([_among(projections, series) for series in group], axis=0)])
        for name, group in _named(plot).items()
    }
    of_uncut, of_cut = ([name for name in classes if classes[name] == {label}] for label in (0, 1))
    if of_uncut and not any(map(NOT_CUT.search, of_uncut)):
        is_swapped = any(map(NOT_CUT.search, of_cut)) or (
            any(map(CUT.fullmatch, of_uncut)) and not any(map(CUT.fullmatch, of_cut))
        )
        assert not is_swapped, "the legend has the two classes the wrong way round."
    for panel in plot.panels:
        groups = [set(y[_among(projections, series)]) for series in panel.series]
        is_mixed = groups.count({0, 1}) > 1 and {0} not in groups and {1} not in groups
        assert not is_mixed, "each series in the figure mixes the two classes."
        for series, group in zip(panel.series, groups, strict=True):
            # Dots that are coloured by class are one series, whatever it is called.
            if group == {0, 1} and ({0} in groups or {1} in groups):
                name = series.label
                # A backdrop of all the rows may look like one of the classes that lie on it.
                is_alone = sum(other.label == name for other in panel.series) == 1
                is_misnamed = is_alone and ONE_CLASS.fullmatch(name)
                assert not is_misnamed, f'the series "{name}" has both classes in it.'


def _among(points, series):
    if series.points.shape[1] != points.shape[1]:
        return np.zeros(len(points), bool)
    return np.isclose(points[:, None], series.points).all(axis=2).any(axis=1)


def _named(plot):
    """The series under each name. Where there is no legend, panels are named by their titles."""
    groups = {}
    for panel in plot.panels:
        for series in panel.series:
            if series.label in panel.legend or (len(plot.panels) > 1 and not panel.legend):
                name = series.label if panel.legend else panel.title
                groups.setdefault(name.replace("_", " "), []).append(series)
    return {name: group for name, group in groups.items() if name.strip()}


def _has_heights(group, curve):
    """Heights are enough, wherever bars or dots were put along x."""
    drawn = np.concatenate([series.points[:, 1] for series in group])
    return any((abs(drawn[:, None] / scale - curve) < 1e-3).any(axis=0).all() for scale in (1, 100))
