"""Judging the two figures by what they show."""

import re
from contextlib import nullcontext

import numpy as np

SCALES = (1, 100)  # shares or percentages
SAYS_PREDICTED = re.compile(
    r"pred|posterior|estimat|fitted|model|(?<![a-z])y?hat\b|ŷ", re.IGNORECASE
)
SAYS_MEASURED = re.compile(r"meas|obs|actual|true|truth|experiment|\breal\b", re.IGNORECASE)
SAYS_LOGARITHM = re.compile(r"log|(?<![a-z])l[ng](?![a-z])", re.IGNORECASE)
SAYS_SHARE = re.compile("share|varian|fraction|proportion|percent|eigenvalue", re.IGNORECASE)
RANK_WORDS = {"rank", "index", "number", "component", "components", "pc"}
NEUTRAL_WORDS = {"of", "the", "principal", "eigenvalue", "eigenvalues"}


def require_spectra(student, plot, spectra):
    undo_logarithms(plot, spectra)
    totals = [np.cumsum(shares) for shares in spectra.values()]
    student.suspect("cumulative-spectra", lambda: all(curves(plot, each) for each in totals))
    student.suspect(
        "one-spectrum-only",
        lambda: sum(bool(curves(plot, s)) for s in spectra.values()) == 1 < len(spectra),
    )
    student.suspect("first-values-only", lambda: is_cut_short(plot, max(spectra.values(), key=len)))
    judge_spectra(student, plot, spectra)


def judge_spectra(student, plot, spectra):
    """If only some are right, they keep their share of the points, up to half."""
    wrong = [psi for psi, shares in spectra.items() if not shows_spectrum(plot, shares)]
    if wrong:
        share = min(1 - len(wrong) / len(spectra), 0.5)
        with student.slip(keeps=share) if share else nullcontext():
            require_spectrum(plot, wrong[0], spectra[wrong[0]])


def shows_spectrum(plot, shares):
    """Ranks may count from 0 or from 1."""
    ranks = np.arange(len(shares))
    return any(plot.shows(ranks + first, shares, scales=SCALES) for first in (0, 1))


def require_spectrum(plot, psi, shares):
    if not shows_spectrum(plot, shares):
        ranks = np.arange(len(shares))
        ranks += 0 if plot.shows(ranks[:2], shares[:2], scales=SCALES) else 1
        plot.require_points(f"the spectrum for psi = {psi}", ranks, shares, scales=SCALES)


def undo_logarithms(plot, spectra):
    """Logarithms that are labelled as such make the same picture as a logarithmic axis."""
    for panel in plot.panels:
        if not SAYS_LOGARITHM.search(f"{panel.labels[1]} {panel.title} {panel.figure_title}"):
            continue
        drawn = np.concatenate([series.points[:, 1] for series in panel.series])
        if any(has_heights(drawn, shares) for shares in spectra.values()):
            continue
        with np.errstate(over="ignore"):
            for base in (10.0, np.e, 2.0):
                if any(has_heights(base**drawn, shares) for shares in spectra.values()):
                    for series in panel.series:
                        series.points[:, 1] = base ** series.points[:, 1]
                    break


def is_cut_short(plot, shares):
    lengths = {len(series.points) for panel in plot.panels for series in panel.series}
    return any(curves(plot, shares[:length]) for length in lengths if 1 < length < len(shares))


def require_spectra_labels(plot):
    plot.require_labels()
    assert not all(labels_rank_as_y(*panel.labels[:2]) for panel in plot.panels), (
        "the x axis shows the rank and y the share, but the labels say the reverse."
    )


def labels_rank_as_y(x_label, y_label):
    """Only if y says nothing but rank: "Eigenvalue" may be x, and "Size of component" y."""
    x, y = (set(re.findall(r"[^\W\d_]+|%", label.lower())) for label in (x_label, y_label))
    y_is_rank = y & RANK_WORDS and y <= RANK_WORDS | NEUTRAL_WORDS
    return y_is_rank and SAYS_SHARE.search(x_label) and not x & RANK_WORDS


def has_names_mixed_up(plot, spectra):
    """Each value of psi names one of the spectra, but not always its own."""
    shown = [
        [psi for psi, shares in spectra.items() if shows_spectrum(part, shares)]
        for part in plot.named(*spectra)
    ]
    return all(shown) and any(psi not in own for psi, own in zip(spectra, shown, strict=True))


def require_psi_named(plot, spectra):
    for part, (psi, shares) in zip(plot.named(*spectra), spectra.items(), strict=True):
        require_spectrum(part, psi, shares)


def curves(plot, heights):
    """Each series that has just these heights, with its panel."""
    return [
        (panel, series)
        for panel in plot.panels
        for series in panel.series
        if len(series.points) == len(heights)
        and any(np.allclose(series.points[:, 1], scale * heights) for scale in SCALES)
    ]


def has_heights(drawn, shares):
    gaps = (abs(drawn[:, None] / scale - shares) for scale in SCALES)
    return any((gap <= 1e-3 * np.ptp(shares)).any(axis=0).all() for gap in gaps)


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
    with student.slip(keeps=0.5):
        plot.require_markers(measured, predicted)


def require_prediction_labels(plot):
    plot.require_labels()
    says = [
        [(bool(SAYS_MEASURED.search(text)), bool(SAYS_PREDICTED.search(text))) for text in labels]
        for labels in (panel.labels for panel in plot.panels)
    ]
    assert any(each != [(False, True), (True, False)] for each in says), (
        "the x axis shows the measured values and y the predicted, but the labels say the reverse."
    )
