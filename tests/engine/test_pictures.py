"""The quick picture of a figure: its display list, its SVG, and when matplotlib draws instead."""

import re
from base64 import b64decode, b64encode
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from mpl_toolkits.mplot3d import proj3d

from autograder.grading.grader import Grader
from autograder.reports.html import render_html
from autograder.reports.svg import render_svg
from autograder.sandbox import display_list, wire
from autograder.sandbox.figures import describe_figure
from autograder.sandbox.sketch import sketch
from autograder.sandbox.sketch.tex import plain
from autograder.submission.locating import locate
from autograder.text import UNPRINTABLE
from tests.engine import sample_figures

FRAME = [0, 0, 100, 100]
LINE = np.array([[0.0, 0], [1, 2], [3, 1]])
ITEMS = [
    ["path", FRAME, LINE, np.array([1, 2, 79], np.uint8), 255, 255, 1.0, [2.0, 1.0], "butt"],
    ["marks", None, LINE, None, LINE, 6.0, np.array([255, 511, 767]), 255, 0.2],
    ["text", None, "a", 1.0, 2.0, 0.0, 0.5, 10.0, 255, "serif", True, False],
]
TAGS = {"svg", "g", "defs", "clipPath", "rect", "path", "use", "text"}


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("Agg")
    yield
    plt.close("all")


def svg_of(figure):
    return render_svg(wire.decode(wire.encode(describe_figure(figure, with_picture=True))).picture)


def elements(svg, tag):
    return ElementTree.fromstring(svg).findall(f".//{{*}}{tag}")


def texts(figure):
    return [element.text for element in elements(svg_of(figure), "text")]


def marks(figure):
    """In matplotlib's pixels."""
    moves = [use.get("transform") for use in elements(svg_of(figure), "use")]
    places = [re.match(r"translate\((\S+) (\S+?)\)", move).groups() for move in moves]
    return np.array(places, float) * (1, -1) * figure.dpi / 72


@pytest.mark.parametrize("draw", sample_figures.QUICK)
def test_a_picture_is_the_same_after_drawing_and_changes_no_reading(draw):
    figure = plt.figure(dpi=20)
    draw()
    reading = wire.encode(describe_figure(figure, with_picture=False))
    first = svg_of(figure)
    assert elements(first, "path")
    assert wire.encode(describe_figure(figure, with_picture=False)) == reading
    figure.draw_without_rendering()
    assert svg_of(figure) == first


@pytest.mark.parametrize(
    "draw",
    [
        lambda axes: axes.imshow([[1, 2]]),
        lambda axes: axes.figure.colorbar(axes.scatter([1], [1], c=[1])),
        lambda axes: axes.figure.add_subplot(projection="polar"),
        lambda axes: axes.figure.add_subplot(projection="3d").bar3d(0, 0, 0, 1, 1, 1),
        lambda axes: axes.table([["a"]]),
        lambda axes: axes.annotate("a", (0, 0), (1, 1), arrowprops={}),
        lambda axes: axes.set_title(r"$\frac{1}{2}$"),
        lambda axes: axes.bar([1], [1], hatch="/"),
        lambda axes: axes.inset_axes([0, 0, 0.5, 0.5]),
        lambda axes: axes.spines["left"].set_position("center"),
        lambda axes: axes.plot([0, 1])[0].set_clip_path(Circle((0, 0))),
        lambda axes: axes.plot(np.arange(7000), "."),
    ],
)
def test_anything_else_is_left_to_matplotlib(draw):
    axes = Figure(figsize=(1, 1)).add_subplot(xticks=[], yticks=[])
    draw(axes)
    assert describe_figure(axes, with_picture=True).picture.startswith(b"\x89PNG")


@settings(max_examples=20)
@given(
    arrays.arrays(float, (4, 2), elements=st.floats(1e-3, 1e6)),
    st.sampled_from(["linear", "log", "symlog"]),
    st.sampled_from([50, 144]),
)
def test_points_land_where_matplotlib_puts_them(points, scale, dpi):
    axes = Figure(dpi=dpi).add_subplot(yscale=scale)
    axes.scatter(*points[:2].T)
    axes.plot(*points[2:].T, "o")
    assert marks(axes.figure) == pytest.approx(axes.transData.transform(points), abs=0.05)


def test_points_in_3d_land_where_matplotlib_puts_them():
    axes = Figure().add_subplot(projection="3d", elev=20, azim=40)
    axes.plot(*sample_figures.CLOUD, "o")
    found = marks(axes.figure)
    axes.figure.draw_without_rendering()
    flat = np.column_stack(proj3d.proj_transform(*sample_figures.CLOUD, axes.M)[:2])
    assert found == pytest.approx(axes.transData.transform(flat), abs=0.05)


def test_ticks_are_labelled_as_by_matplotlib():
    axes = Figure().add_subplot(xscale="log", xlim=(0.01, 1), yticks=[0, 1e7, 3e7])
    axes.set_ylim(0, 2e7)
    assert texts(axes.figure) == ["10⁻²", "10⁻¹", "10⁰", "0", "1", "1e7"]


@pytest.mark.parametrize("draw", [sample_figures.constrained, sample_figures.tight])
def test_a_layout_engine_leaves_every_label_in_the_figure(draw):
    figure = plt.figure(figsize=(5, 4))
    draw()
    assert sketch(figure)[0] == pytest.approx([0, 0, 5 * 72, 4 * 72])


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"$\alpha$ and $\Psi$", "α and Ψ"),
        (r"$x_i=10^{-2}$", "xᵢ = 10⁻²"),
        (r"$\log_2(\lambda)$", "log₂(λ)"),
        (r"\$1 or $2", "$1 or $2"),
    ],
)
def test_simple_tex(tex, text):
    assert plain(tex) == text


@given(st.text() | st.sampled_from(["</text><script>", "]]>&amp;", "\x00\ud800\uffff%s"]))
def test_text_stays_text(text):
    (found,) = elements(render_svg([FRAME, [["text", None, text, *ITEMS[2][3:]]]]), "text")
    assert (found.text or "", len(found)) == (UNPRINTABLE.sub("", text), 0)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just('"><a')
SHAPES = st.sampled_from([(3,), (3, 2), (0, 2), (1,), (3, 2, 1)])
DTYPES = st.sampled_from(["f8", "f2", "i8", "u1", "?", "c16"])
JUNK = st.recursive(SCALARS | arrays.arrays(DTYPES, SHAPES), st.lists, max_leaves=5)


@settings(max_examples=400)
@given(st.sampled_from(ITEMS), st.integers(0, 11), JUNK)
def test_junk_gives_plain_xml_or_no_picture(item, place, junk):
    assert render_svg([FRAME, [item]])
    spoilt = [*item[:place], junk, *item[place + 1 :]]
    for picture in ([FRAME, [spoilt]], [junk, [item]], [FRAME, junk], junk):
        for element in ElementTree.fromstring(render_svg(picture) or "<svg/>").iter():
            assert element.tag.rpartition("}")[2] in TAGS
            assert not any(re.search(r"nan|inf|[<>]", value) for value in element.attrib.values())


def test_the_longest_numbers_keep_within_the_limit():
    def picture(count):
        wide = np.full(count, -1.2345678e-300)
        places = np.column_stack([wide, -wide])
        return [FRAME, [["marks", FRAME, LINE, None, places, wide, wide, wide, wide]]]

    assert 0 < len(render_svg(picture(6600))) <= display_list.MAX_BYTES
    assert not render_svg(picture(6700))
    assert not render_svg([FRAME, ITEMS * display_list.MAX_ITEMS])


def test_the_report_shows_both_kinds_and_junk_costs_no_mark(launcher, grader_of, perfect):
    assignment, files = grader_of("pca_gp").assignment, perfect("pca_gp")
    spoil = b"\nimport sys\nsys.modules['autograder.sandbox.figures']._picture = lambda _: [1, 2]\n"
    work = locate(assignment, files | {"gp.py": files["gp.py"] + spoil})
    result = Grader(launcher, assignment, pictures=True).grade(work)
    assert result.percent == 100
    (row,) = [row for row in result.rows if row.pictures]
    assert row.target == "plot_spectra" and elements(b64decode(row.pictures[0]), "text")
    row.pictures.append(b64encode(b"\x89PNG\r\n\x1a\n").decode())
    assert re.findall(r'src="data:(.*?);', render_html(result)) == ["image/svg+xml", "image/png"]
