"""What markov's functions print is right in the handout's formats, whatever else they print."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.modules import Modules
from tests.support import COURSE

MARKOV = Assignment(COURSE, "markov")
checks = Modules({path.name: path.read_bytes() for path in MARKOV.checks.glob("public_*.py")})
MODEL = checks.model_of(ca={"g": 1}, gc={"a": 1, "g": 2})
followers = st.dictionaries(st.sampled_from("acgtX"), st.integers(1, 2000), min_size=1)
models = st.dictionaries(st.text("acgtX", min_size=1, max_size=3), followers, min_size=1).map(
    lambda rows: checks.model_of(**rows)
)


def test_the_handouts_table_is_right():
    handout = (MARKOV.source / "handout.md").read_text()
    table = re.search(r"k-tuple  count[^`]*", handout)[0]
    checks.require_table(table, MARKOV.solution.reference.collect_counts("agggcagcgggcg", 2))


def table_of(model, shuffled=list, gap=" ", name=str):
    lines = ["k-tuple count followers"]
    for ktuple, entry in shuffled(list(model.items())):
        pairs = [f"{name(char)}:{n}" for char, n in shuffled(list(entry["followers"].items()))]
        lines.append(gap.join([name(ktuple), str(entry["count"]), *pairs]))
    return "\n".join(lines)


@given(models, st.sampled_from([" ", "\t", ", ", " | "]), st.sampled_from([str, repr]), st.data())
def test_a_tables_order_spacing_and_punctuation_are_free(model, gap, name, data):
    table = table_of(model, lambda items: data.draw(st.permutations(items)), gap, name)
    checks.require_table(table, model)


@given(models, st.data())
def test_any_changed_count_in_a_table_is_found(model, data):
    table = table_of(model)
    count = data.draw(st.sampled_from(list(re.finditer(r"\d+", table))))
    with pytest.raises(AssertionError, match="should read"):
        checks.require_table(f"{table[: count.end()]}0{table[count.end() :]}", model)


@pytest.mark.parametrize("debug", [str(MODEL), "gc", "gc 3", "gc 3 a:1", f"gc {MODEL['gc']}"])
def test_debug_prints_do_not_spoil_a_table(debug):
    checks.require_table(f"{debug}\nheader\nca 1 g:1\n{debug}\ngc 3 a:1 g:2\n{debug}", MODEL)


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("header\nca 1 g:1\ngc 1 a:3 g:2", 'row "gc 1 a:3 g:2" should read "gc 3 a:1 g:2"'),
        ("header\nca 1 g:1\ngc 3 a:2 g:1", "should read"),
        ("header\nca 1 g:1\ngc 3 g:1 a:1 g:2", "should read"),
        ("header\nca 1 g:1\ngc 3 a:1\ngc 3 g:2", "should read"),
        ("header\nca 1 g:1\ngc a:1 g:2 3", '"gc a:1 g:2 3" could not be read'),
        (f"header\n{MODEL}", "could not be read"),
        ("header\nca 1 g:1", 'no line for "gc"'),
        ("-----\nca 1 g:1\ngc 3 a:1 g:2\ndone", "no header"),
    ],
)
def test_a_wrong_table_is_told_the_cause(printed, cause):
    with pytest.raises(AssertionError, match=cause):
        checks.require_table(printed, MODEL)


def test_a_wrong_count_of_zero_is_not_called_missing():
    assert checks.same_counts({"SS": 0, "WS": 1}, {"WS": 1}) is None
    assert checks.same_counts({"SS": 0, "WS": 0}, {"WS": 1}).endswith("is 0, but should be 1.")
    got = {"ca": {"count": 1, "followers": {"a": 0, "g": 0}}, "gc": MODEL["gc"]}
    assert checks.same_model(got, MODEL).endswith('["g"] is 0, but should be 1.')


# Behind TCGA lie WWWW 17 times, SSSS 8 times and WWSS once. The mean runs are 33.75 and 8.5.
STATES = ("W" * 32 + "S" * 8) * 3 + "W" * 39 + "S" * 10
SYMBOLS = ("A" * 12 + "TCGA" * 7) * 3 + "TCGA" * 2 + "A" * 29 + "TCGA" * 3
COUNTS, MEANS = "WWWW 17\nSSSS 8\nWWSS 1\n", "W 33.75\nS 8.5\n"
EVERY_NUMBER = "".join(
    f"{name} {n / 4}\n" for name in ("WWWW", "SSSS", "WWSS", "W", "S") for n in range(200)
)


@pytest.mark.parametrize(
    "printed",
    [
        COUNTS + MEANS,
        "Means\n  S:\t8.50\r\n  W = 33.8\r\n\nPaths\n" + COUNTS + "WSWS 0",
        "17 WWWW\n8 SSSS\n1 WWSS\n('W', 3.375e+01)\n('S', 8.5)",
        f"{STATES}\n{{'W': 4, 'S': 4}}\nW 135\n{COUNTS}{MEANS}W 33.33\nS 8.33\nTCGA 26",
        "WWWW 0.456\nWSWS 0.000054\n" + COUNTS + MEANS,
        EVERY_NUMBER + COUNTS + MEANS,
    ],
    ids=range(6),
)
def test_a_right_report_passes_in_any_order_and_among_debug_prints(printed):
    checks.require_report(printed, STATES, SYMBOLS, "TCGA")


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("{'WWWW': 17, 'SSSS': 8, 'WWSS': 1} {'W': 33.75, 'S': 8.5}", "no line of its report"),
        ("WWWW 17\nSSSS 8\n" + MEANS, "WWSS lies behind TCGA 1 time, but no line says so"),
        ("WWWW 0.65\nSSSS 0.31\nWWSS 0.04\n" + MEANS, 'but it printed "WWWW 0.65"'),
        ("WWWW 65%\nSSSS 31%\nWWSS 4%\n" + MEANS, "only its name and its number"),
        ("SSSS 17\nWWSS 8\nWWWW 1\n" + MEANS, "another path's count"),
        (COUNTS + "WSWS 1\n" + MEANS, "WSWS lies behind TCGA 0 times"),
        (COUNTS + "W 8.5\nS 33.75", 'S has length 8.50, but it printed "S 33.75"'),
        (COUNTS + "W 34\nS 8.5", 'but it printed "W 34"'),
        (COUNTS + "W 33.75", "mean run of S has length 8.50, but no line"),
        (EVERY_NUMBER, "but it printed"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_report_is_told_the_cause(printed, cause):
    with pytest.raises(AssertionError, match=cause):
        checks.require_report(printed, STATES, SYMBOLS, "TCGA")
