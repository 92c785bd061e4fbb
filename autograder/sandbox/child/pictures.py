"""matplotlib without a screen, and a figure as a PNG for the report."""

import io
import sys
from typing import Any

from autograder.sandbox.figures.reading import describe_figure

DPI, MAX_PIXELS = 80, 900  # along the longer side


def preload_plotting() -> None:
    """Apart from the other libraries, as it is slow to load and not every assignment draws."""
    import matplotlib

    matplotlib.rcdefaults()
    matplotlib.use("Agg")
    from matplotlib import pyplot

    pyplot.switch_backend("Agg")
    # A script may ask for a window or wait for one.
    for owner, name in ((matplotlib, "use"), (pyplot, "show"), (pyplot, "pause")):
        setattr(owner, name, lambda *arguments, **options: None)


def rehearse_drawing() -> None:
    """Fill matplotlib's caches before forking, so that each child does not have to."""
    from matplotlib import pyplot

    for options in ({}, {"xscale": "log"}, {"projection": "3d"}):
        axes = pyplot.figure(layout="tight").add_subplot(title="Title", xlabel="x", **options)
        axes.plot([0.01, 100], [0, 1], "o-", label="line")
        axes.scatter([1], [1])
        axes.bar([1, 2], [1, 2])
        axes.legend()
        describe_figure(axes)
        as_png(axes)
    pyplot.close("all")


def figure_in(value: Any) -> Any:
    """The one that was returned. Or else the one that was drawn, as by code that only shows it."""
    first = value[0] if isinstance(value, list | tuple) and value else value
    pyplot = sys.modules.get("matplotlib.pyplot")
    if hasattr(first, "get_figure") or not (pyplot and pyplot.get_fignums()):
        return first
    return pyplot.gcf()


def as_png(figure_or_axes: Any) -> bytes:
    png, figure = io.BytesIO(), figure_or_axes.get_figure(root=True)
    dpi = min(DPI, MAX_PIXELS / max(figure.get_size_inches()))
    figure.savefig(png, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return png.getvalue()
