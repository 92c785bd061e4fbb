"""The many ways to print markov's tables: right ones pass, and plainly wrong ones do not."""

import pytest

from autograder.course.assignment import Assignment
from autograder.course.modules import Modules
from tests.support import COURSE

FOLDER = Assignment(COURSE, "markov").checks
checks = Modules({path.name: path.read_bytes() for path in FOLDER.glob("public_*.py")})
MODEL = checks.model_of(ag={"c": 1, "g": 120})


@pytest.mark.parametrize(
    "row",
    [
        "ag 121 cx1 gx120",
        "ag 121 1xc, 120Xg",
        "\x1b[1mag\x1b[0m 121 \x1b[38;5;2mc\x1b[m:1 g:120",
        "ag 0121 c:001 g:120",
        "ag,121,c,1,g,120",
        "ag,c,1,g,120,121",
    ],
)
def test_a_row_passes_in_any_punctuation_but_only_with_its_counts(row):
    checks.require_table(f"header\n{row}", MODEL)
    with pytest.raises(AssertionError, match="should give its count"):
        checks.require_table(f"header\n{row.replace('120', '12')}", MODEL)


def test_a_wrong_count_of_zero_is_not_called_missing():
    assert checks.same_counts({"SS": 0, "WS": 1}, {"WS": 1}) is None
    assert checks.same_counts({"SS": 0, "WS": 0}, {"WS": 1}).endswith("is 0, but should be 1.")
    got = {"ag": {"count": 121, "followers": {"a": 0, "c": 0, "g": 120}}}
    assert checks.same_model(got, MODEL).endswith('["c"] is 0, but should be 1.')


# Behind TCGA lie WWWW 17 times, SSSS 8 times and WWSS once. The mean runs are 33.75 and 8.5.
STATES = ("W" * 32 + "S" * 8) * 3 + "W" * 39 + "S" * 10
SYMBOLS = ("A" * 12 + "TCGA" * 7) * 3 + "TCGA" * 2 + "A" * 29 + "TCGA" * 3
COUNTS, MEANS = "WWWW 17\nSSSS 8\nWWSS 1\n", "W 33.75\nS 8.5\n"


@pytest.mark.parametrize(
    "printed",
    [
        COUNTS + MEANS,
        COUNTS + "W 34\nS 8",
        COUNTS + "W 33\nS 8",
        COUNTS + "33.75 for W, 8.5 for S, 33.3 expected for W",
        COUNTS + "Steps from W to S: 33.75\nSteps from S to W: 8.5",
        COUNTS + "W S\n33.75 8.5",
        "WWWW,1.70e+01\nSSSS,8.00E+00\nWWSS,1.00e+00\nW 3.375e+01\nS 8.500e+00",
        "\x1b[1mWWWW\x1b[0m 17\n\x1b[1mSSSS\x1b[0m 8\n\x1b[1mWWSS\x1b[0m 1\n" + MEANS,
        "{'WWWW': np.int64(17), 'SSSS': np.int64(8), 'WWSS': np.int64(1)} {'W': 33.75, 'S': 8.5}",
        "{('W', 'W', 'W', 'W'): 17, ('S', 'S', 'S', 'S'): 8, ('W', 'W', 'S', 'S'): 1}\n" + MEANS,
        "17 WWWW 8 SSSS 1 WWSS\n" + MEANS,
        "WWWW SSSS WWSS\n17 8 1\n" + MEANS,
        "   WW SS\nWW 17 1\nSS 0 8\n" + MEANS,
        "wwww 17\nssss 8\nwwss 1\nweak 33.75\nstrong 8.5",
        "WWWW 65.4%\nSSSS 30.8%\nWWSS 3.8%\n" + MEANS,
        COUNTS + "Ranks\nWWWW: 1\nSSSS: 2\nWWSS: 3\n" + MEANS,
    ],
)
def test_a_right_report_passes_in_any_layout(printed):
    checks.require_report(printed, STATES, SYMBOLS)


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("WWWW 17\n" + MEANS, "3 different paths"),
        ("[17, 8, 1]\n" + MEANS, "3 different paths"),
        ("{'SSSS': 17, 'WWSS': 8, 'WWWW': 1}\n" + MEANS, "count of SSSS is 8, but it printed 17"),
        (COUNTS + "W: 8.5 S: 33.75", "beside the other state's name"),
        (COUNTS + "W: 33.75", "mean run of S has length 8.50"),
    ],
)
def test_a_wrong_report_is_told_the_cause(printed, cause):
    with pytest.raises(AssertionError, match=cause):
        checks.require_report(printed, STATES, SYMBOLS)
