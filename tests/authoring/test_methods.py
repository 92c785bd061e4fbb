"""The tools for authors, on methods, generators and variables."""

import pytest

from autograder.classroom.made_up import own_code
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.mistakes import apply_mistake
from autograder.files import write_tree
from autograder.grading.grader import Grader
from autograder.submission.locating import locate
from autograder.verification.calibration import calibrate_assignment
from autograder.verification.mutation import make_mutants
from autograder.verification.trials import verify_assignment
from autograder.verification.withholding import withhold_each
from tests.engine.test_targets import COURSE, SOURCE
from tests.support import lost

MISTAKE = """
[[mistake]]
name = "doubled"
target = "Profile.share"
hint = "That is twice the share."
edits = [["return ", "return 2 * "]]
"""
PUBLIC = """
@check("CODONS", points=0, problem=1)
def test_whole(student):
    "Is a whole number."
    assert isinstance(student.value(), int), "it is not."

@check("powers", points=1, problem=1)
def test_twos(student):
    "Doubles."
    student.expect(Call((2,)).first(3), returns=[1, 2, 4])

@check("first_over", points=0, problem=1)
def test_over(student):
    "Goes past."
    student.expect_each([((2, 4), 8), ((3, 4), 9), ((5, 30), 125), ((2, 20), 32), ((7, 1), 7)])

@check("Profile.share", points=0, problem=1)
def test_quarter(student):
    "Is even at first."
    student.expect(Call((1,), then=("A",)), returns=0.25)

@check("Profile.__init__", points=1, problem=1)
def test_only_raises(student):
    "Refuses."
    student.raises(ValueError, -2)
"""


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    public = COURSE["checks/test_public.py"].replace('["A"] == 2', " == dict(A=2, C=1, G=0, T=0)")
    texts = COURSE | {"checks/test_public.py": public + PUBLIC, "mistakes.toml": MISTAKE}
    write_tree(root / "solutions/profiles", {name: text.encode() for name, text in texts.items()})
    return Assignment(Course.find(root), "profiles")


def test_verify_finds_just_the_gaps_that_there_are(profiles):
    findings = verify_assignment(profiles)
    assert [(each.name, gap) for each in findings for gap in each.gaps] == [
        ("always raising", "gets marks on “Profile.__init__: Refuses”"),
        (
            "checks",
            "Profile.__init__ has no hidden check with points, so a typed-in answer would pass",
        ),
    ]
    assert "Profile.fit" in [each.name for each in findings if each.kind == "slips"]


def test_a_mutant_is_named_after_its_method_or_variable(profiles):
    named = {each.function for each in make_mutants(profiles)}
    assert named == {*profiles.manifest.module_of}


def test_withhold_and_calibrate_take_methods(profiles):
    assert [*withhold_each([profiles]).columns[1].cells] == ["1", "1"]
    assert calibrate_assignment(profiles, 100) == []


def test_a_made_up_student_gets_a_mistaken_method_with_its_helpers(launcher, profiles):
    other = SOURCE.replace("total", "size").replace("SOLUTION", "")
    work = apply_mistake(profiles.solution.mistakes[0], profiles.solution.files)
    own = own_code(profiles, work, {"counting.py": other.encode()}, 1)
    result = Grader(launcher, profiles).grade(locate(profiles, own))
    assert b"def size" in own["counting.py"] and lost(result) == {"Profile.share"}
    assert {row.mistake for row in result.rows} == {"", "doubled"}
