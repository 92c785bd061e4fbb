"""Reading a logo, and curves over thresholds of the student's own choice."""

import numpy as np

from autograder.checks import Cause, require

BASES = "ACGT"
SLACK = 0.03  # bits; a letter that is lower than this cannot be seen
LONGEST_STEP = 0.105  # the handout's 0.1, and room for rounding
SHORT_OF_END = 0.06  # a sum of steps of 0.05 can skip 1 by rounding, and bars stand beside their T
MEASURES = ("sensitivity", "specificity", "precision", "accuracy")


def logo_fault(plot, heights):
    """`heights` has shape (10, 4). The logo may be made of letters or of stacked bars."""
    drawn = [(panel, blocks) for panel in plot.panels if (blocks := list(_blocks(panel)))]
    if not drawn:
        return "the figure has no letters from draw_letter, and no bars."
    faults = [_panel_fault(panel, blocks, heights) for panel, blocks in drawn]
    if not all(faults):
        return None
    panel, blocks = drawn[0]
    is_of_bars = all(series.kind != "shape" for series in panel.series)
    if is_of_bars and not _panel_fault(panel, [("", *rest) for _, *rest in blocks], heights):
        return f"the stacks have the right heights, but their bars are misnamed: {faults[0]}"
    return faults[0]


def has_heights(plot, heights):
    """Whether the letters are as high as they should be, wherever they stand."""
    drawn = [height for panel in plot.panels for *_, height in _blocks(panel)]
    got, want = (np.sort([*each, *[0] * 40])[-40:] for each in (drawn, heights.ravel()))
    return np.allclose(got, want, rtol=0.02, atol=SLACK)


def right_stacks(plot, heights):
    """How many positions have the stack that they should."""
    blocks = [block for panel in plot.panels for block in _blocks(panel)]
    stacks = ([b for b in blocks if abs(b[1] - position) < 0.25] for position in range(1, 11))
    return sum(not fault for fault in map(_stack_fault, stacks, heights))


def suspect_whole_heights(student, plot, profile, bits):
    tables = bits * (profile > 0), bits * (profile >= 0)
    student.suspect("letters-as-high-as-stacks", lambda: any(has_heights(plot, t) for t in tables))


def _blocks(panel):
    """(name, x, bottom, height) of each letter or, if there are none, of each bar."""
    letters = [series for series in panel.series if series.kind == "shape"]
    for series in letters:
        (left, bottom), (right, top) = series.points[0, :2], series.points[-1, :2]
        yield series.label, (left + right) / 2, bottom, top - bottom
    for series in panel.series:
        if series.kind == "bars" and not letters:
            for (x, height), bottom in zip(series.points[:, :2], series.bottoms, strict=False):
                yield series.label, x, bottom, height


def _panel_fault(panel, blocks, heights):
    blocks = [block for block in blocks if np.isfinite(block[1:]).all()]
    if panel.legend and not all(name in list(BASES) for name, *_ in blocks):
        blocks = [("", *rest) for _, *rest in blocks]  # colours that match it do so by chance

    def fault(shift):
        for position, wanted in enumerate(heights, 1):
            stack = [block for block in blocks if abs(block[1] - shift - position) < 0.25]
            if found := _stack_fault(stack, wanted):
                return f"at position {position}, {found}"
        return None

    for shift in (0, 0.5, -0.5):
        if not fault(shift):
            return _ticks_fault(panel, shift)
    if fault(-1):
        return fault(0)
    # The stacks may stand at 0 to 9 if the ticks say otherwise.
    relabelled = len(panel.ticks) and not np.allclose(panel.ticks[:, 0], panel.ticks[:, 1])
    if relabelled:
        return _ticks_fault(panel, -1)
    return "the stacks stand at 0 to 9, but the positions are 1 to 10."


def _ticks_fault(panel, shift):
    """Labels that are off by one, or backwards. Others may count from the splice site."""
    places, labels = (panel.ticks - (shift, 0)).T
    at_stack = np.isin(places, np.arange(1, 11))
    positions, labels = places[at_stack], labels[at_stack]
    for wrong in (positions - 1, positions + 1, 11 - positions):
        if len(labels) > 1 and np.array_equal(labels, wrong):
            return f"the stack of position {positions[0]:g} is labelled {labels[0]:g}."
    return None


def _stack_fault(stack, wanted):
    def differ(got, want):
        return not abs(got - want) <= SLACK + 0.02 * abs(want)

    if all(name in list(BASES) for name, *_ in stack):
        for base, want in zip(BASES, wanted, strict=True):
            got = sum(height for name, _, _, height in stack if name == base)
            if differ(got, want):
                return f"the letter {base} is {got:.2f} bits high, but should be {want:.2f}."
    else:
        got = sorted([height for *_, height in stack] + [0] * 4, reverse=True)
        want = sorted([*wanted] + [0] * len(stack), reverse=True)
        if any(map(differ, got, want)):
            shown = [", ".join(f"{h:.2f}" for h in each[:4]) for each in (got, want)]
            return f"the heights are {shown[0]}, but should be {shown[1]}."
    # Letters that are too low to be seen may be left out, or leave a gap.
    top, room = 0, 2 * SLACK + sum(height for height in wanted if height < 2 * SLACK)
    for bottom, height in sorted(block[2:] for block in stack if block[3] > SLACK):
        if abs(bottom - top) > room:
            how = "overlap" if top > max(bottom, 0) else "are not stacked"
            return f"the letters {how}: one starts at {bottom:.2f}, not at {top:.2f}."
        top = bottom + height
    return None


def curves_fault(plot, edges, levels):
    """Between two neighbouring `edges`, each measure is constant. `levels` has its values there."""
    for measure in MEASURES[:2]:
        if fault := _curve_fault(plot, measure, edges, levels[measure]):
            return fault
    for points in _curves(plot):
        is_a_measure = any(not _missed(points, edges, each) for each in levels.values())
        if is_a_measure and (abs(points[:, 0] - 0.5) > 0.75).any():
            return "the curves run well outside the thresholds from 0 to 1."
    return None


def shows_measure(plot, edges, levels):
    return not _missed(np.concatenate(_curves(plot)), edges, levels)


def suspect_other_names(student, plot, edges, levels):
    def is_misnamed():
        names = MEASURES[:2]
        return any(
            not shows_measure(part, edges, levels[name])
            and any(shows_measure(part, edges, other) for other in levels.values())
            for name, part in zip(names, plot.named(*names), strict=True)
        )

    student.suspect("curves-mislabelled", is_misnamed)
    student.suspect("legend-out-of-order", is_misnamed)


def require_named(plot, edges, levels):
    """Precision and accuracy are optional, but have to be right if the legend has them."""
    legend = [entry.lower() for panel in plot.panels for entry in panel.legend]
    measures = [name for name in levels if name in MEASURES[:2] or name in legend]
    for measure, part in zip(measures, plot.named(*measures), strict=True):
        assert not (fault := _curve_fault(part, measure, edges, levels[measure])), fault


def require_curves_in_view(plot, edges, levels):
    """Any tree will do to judge the limits, as at T = 1 the two curves always end at 0 and 1."""
    visible = plot.in_view()
    fault = curves_fault(visible, edges, levels)
    require(not fault, Cause.OUT_OF_VIEW, fault)
    _require_whole(visible, steps_fault(visible, edges))


def require_logo_in_view(plot, heights):
    visible = plot.in_view()
    _require_whole(visible, logo_fault(visible, heights))


def _require_whole(visible, fault):
    require(not fault, Cause.OUT_OF_VIEW, f"{visible.subject} is cut short: {fault}")


def _curve_fault(plot, measure, edges, levels):
    if missed := _missed(np.concatenate(_curves(plot)), edges, levels):
        low, high, level = missed[0]
        return (
            f"{plot.subject} does not show the {measure}: it is {level:.3f} for T between "
            f"{low:.3f} and {high:.3f}, and no point shows that."
        )
    return None


def steps_fault(plot, edges):
    """T goes from 0 to 1 in steps of 0.1 or less, or to each of the `edges`, which is exact."""
    pooled = np.concatenate(_curves(plot))
    thresholds = np.unique(pooled[np.isfinite(pooled).all(axis=1), 0].clip(0, 1).round(6))
    steps, edges = np.diff(thresholds), np.array(edges)

    def has_all(wanted):
        return (abs(thresholds - wanted[:, None]) < 0.01).any(axis=1).all()

    is_grid = len(thresholds) > len(edges) and np.ptp(steps) < 1e-4  # it may hit them by chance
    middles = (edges[:-1] + edges[1:]) / 2  # where bars from edge to edge stand
    if not is_grid and (has_all(edges) or has_all(middles)):
        return None
    first, last = thresholds[[0, -1]]
    if max(first, 1 - last) > SHORT_OF_END:
        return f"T runs from {first:.3g} to {last:.3g}, but should run from 0 to 1."
    if steps.max() > LONGEST_STEP:
        return f"T takes a step of {steps.max():.3g}, but its steps should be 0.1 or less."
    return None


def _curves(plot):
    return [_as_ticked(panel, s.points[:, :2]) for panel in plot.panels for s in panel.series]


def _as_ticked(panel, points):
    """Thresholds that were given as text stand at 0, 1, 2 and so on."""
    if len(panel.ticks) < 2 or not (panel.ticks[:, 0] > 2).any():
        return points
    (places, labels), (x, y) = panel.ticks.T, points.T
    # Where only every few thresholds have a tick, some lie beyond the last.
    beyond = (x - x.clip(places.min(), places.max())) * np.ptp(labels) / (np.ptp(places) or 1)
    ticked = np.interp(x, places, labels) + beyond
    return np.column_stack([ticked.clip(min(0, *labels), max(1, *labels)), y])


def _missed(points, edges, levels):
    x, y = points.T

    def missed(scale):
        return [
            (low, high, level)
            for low, high, level in zip(edges, edges[1:], levels, strict=False)
            if np.isfinite(level)
            and not np.any((low - 1e-6 <= x) & (x <= high + 1e-6) & (abs(y / scale - level) < 6e-3))
        ]

    return min(missed(1), missed(100), key=len)
