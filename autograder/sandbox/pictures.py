"""A figure as a PNG, for the report. Runs in the child."""

import io
import sys
from typing import Any

DPI, MAX_PIXELS = 80, 900  # along the longer side


def draw(figure: Any) -> bytes:
    png, figure = io.BytesIO(), figure.get_figure(root=True)
    dpi = min(DPI, MAX_PIXELS / max(figure.get_size_inches()))
    figure.savefig(png, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return png.getvalue()


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
