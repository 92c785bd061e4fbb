"""One mistake costs once, whatever kind of method has it and however the class keeps its state."""

import pytest

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.files import write_tree
from autograder.grading.grader import Grader
from autograder.submission.locating import locate
from tests.support import lost

SOURCE = """from dataclasses import dataclass

@dataclass
class Coin:
    heads: float

    @staticmethod
    def odds(p):
        # BEGIN SOLUTION
        return p / (1 - p)
        # END SOLUTION

    @classmethod
    def seen(cls, flips):
        # BEGIN SOLUTION
        return cls(flips.count("H") / len(flips))
        # END SOLUTION

    @property
    def tails(self):
        # BEGIN SOLUTION
        return 1 - self.heads
        # END SOLUTION

    def squared(self):
        # BEGIN SOLUTION
        return Coin(self.heads**2)
        # END SOLUTION

def halved(p):
    # BEGIN SOLUTION
    return Coin(p / 2)
    # END SOLUTION

def score(flips):
    # BEGIN SOLUTION
    return Coin.odds(halved(Coin.seen(flips).heads).squared().tails)
    # END SOLUTION
"""
RIGHT = {
    "Coin.odds": "p / (1 - p)",
    "Coin.seen": 'cls(flips.count("H") / len(flips))',
    "Coin.tails": "1 - self.heads",
    "Coin.squared": "Coin(self.heads**2)",
    "halved": "Coin(p / 2)",
}
MANIFEST = f"""
title = "Coins"
order = 1
problems = [{{ number = 1, title = "Coins" }}]
builds_on = {{ score = {[*RIGHT]} }}
modules = {{ "coins.py" = {[*RIGHT, "score"]} }}
"""
CHECKS = """
import pytest
from autograder.checks import Call, check

COINS, FLIPS = [Call((p,)) for p in (0.1, 0.35, 0.8)], ["HTT", "HHTHT", "HHHHHTT"]
CASES = {
    "Coin.odds": [coin.method("odds", *coin.arguments) for coin in COINS],
    "Coin.seen": [COINS[0].method("seen", each).attribute("heads") for each in FLIPS],
    "Coin.tails": [coin.attribute("tails") for coin in COINS],
    "Coin.squared": [coin.method("squared").attribute("heads") for coin in COINS],
    "halved": [coin.attribute("heads") for coin in COINS],
    "score": [(each,) for each in FLIPS],
}

@pytest.mark.parametrize("name", CASES)
@check("{name}", points=1, problem=1)
def test_agrees(student, name):
    "Agrees."
    student.agrees(CASES[name])
"""


@pytest.fixture(scope="module")
def graded(launcher, tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    files = {"coins.py": SOURCE, "assignment.toml": MANIFEST, "checks/test_hidden.py": CHECKS}
    write_tree(root / "solutions/coins", {name: text.encode() for name, text in files.items()})
    grader = Grader(launcher, coins := Assignment(Course.find(root), "coins"))
    return lambda source: grader.grade(locate(coins, {"coins.py": source.encode()}))


@pytest.mark.parametrize("kind", ["@dataclass", "@dataclass(frozen=True, slots=True)"])
@pytest.mark.parametrize("target", [None, *RIGHT])
def test_only_the_part_that_raises_loses(graded, kind, target):
    source = SOURCE.replace("@dataclass", kind)
    result = graded(source.replace(RIGHT[target], "1 / 0") if target else source)
    assert lost(result) == {target} - {None}
    assert result.score == 6 - bool(target)
