"""Judging the two figures by what they show."""

import re

import numpy as np

SCALES = (1, 100)  # shares or percentages
SAYS_PREDICTED = re.compile("predict|posterior", re.IGNORECASE)
SAYS_MEASURED = re.compile("measure|observ|actual|true", re.IGNORECASE)


def require_spectra(student, plot, spectra):
    """Ranks may count from 0 or from 1. A legend, if there is one, tells the truth."""
    totals = [np.cumsum(shares) for shares in spectra.values()]
    student.suspect("cumulative-spectra", lambda: all(curves(plot, each) for each in totals))
    student.suspect(
        "one-spectrum-only", lambda: sum(bool(curves(plot, s)) for s in spectra.values()) == 1
    )
    for psi, shares in spectra.items():
        ranks = np.arange(len(shares))
        if not plot.shows(ranks, shares, scales=SCALES):
            plot.require_points(f"the spectrum for psi = {psi}", ranks + 1, shares, scales=SCALES)
    groups = list(named_heights(plot))
    for psi, shares in spectra.items():
        names = [(name, title) for name, title, drawn in groups if has_heights(drawn, shares)]
        named = [name for name, _ in names if numbers_in(name) & set(spectra)]
        assert not named or any(psi in numbers_in(" ".join(pair)) for pair in names), (
            f"the spectrum for psi = {psi} is labelled {named[0]!r}."
        )
    if any(numbers_in(entry) for panel in plot.panels for entry in panel.legend):
        require_psi_named(plot, spectra)


def require_psi_named(plot, spectra):
    if not any(panel.has_colour_bar for panel in plot.panels):
        texts = [text for panel in plot.panels for text in (panel.title, *panel.legend)]
        for psi in spectra:
            assert psi in numbers_in(" ".join(texts)), f"no legend entry gives psi = {psi}."


def curves(plot, heights):
    """Each series that has just these heights, with its panel."""
    return [
        (panel, series)
        for panel in plot.panels
        for series in panel.series
        if len(series.points) == len(heights)
        and any(np.allclose(series.points[:, 1], scale * heights) for scale in SCALES)
    ]


def named_heights(plot):
    """(name, title, heights) of all that goes by one name in a panel, however many series it is."""
    for panel in plot.panels:
        title, groups = panel.title if len(plot.panels) > 1 else "", {}
        for series in panel.series:
            name = series.label if series.label in panel.legend else ""
            groups.setdefault(name, []).append(series.points[:, 1])
        for name, heights in groups.items():
            yield name if panel.legend else title, title, np.concatenate(heights)


def has_heights(drawn, shares):
    gaps = (abs(drawn[:, None] / scale - shares) for scale in SCALES)
    return any((gap <= 1e-3 * np.ptp(shares)).any(axis=0).all() for gap in gaps)


def numbers_in(text):
    return set(map(float, re.findall(r"\d*\.?\d+(?:e[-+]?\d+)?", text)))


def require_predictions(student, plot, measured, predicted):
    student.suspect(
        "axes-swapped",
        lambda: plot.shows(predicted, measured) and not plot.shows(measured, predicted),
    )
    student.suspect(
        "against-position",
        lambda: any(plot.shows(np.arange(len(predicted)) + first, predicted) for first in (0, 1)),
    )
    plot.require_points("predicted (y) against measured (x)", measured, predicted)


def require_prediction_labels(plot):
    plot.require_labels()
    says = [
        [(bool(SAYS_MEASURED.search(text)), bool(SAYS_PREDICTED.search(text))) for text in labels]
        for labels in (panel.labels for panel in plot.panels)
    ]
    assert any(each != [(False, True), (True, False)] for each in says), (
        "the x axis shows the measured values and y the predicted, but the labels say the reverse."
    )
