"""The assignments' final answers, spelt as students spell them."""

import re
import shutil

import pytest

from autograder.answers.entries import read_answers
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.errors import Refused
from autograder.grading.answer_checks import right_final_answers
from autograder.grading.grader import Grader
from autograder.submission.locating import locate
from autograder.verification.consistency import unsound_ties
from autograder.verification.samples import Samples
from tests.support import SHIPPED, lost

COURSE = Course.find()
ASKS_FOR_WORKING = re.compile(r"(?i)\b(show|derive|explain|argue|appl(y|ie)|why)s?\b")
BAYES_RULE = (
    [
        "sens x prev / (sens x prev + (1-spec) X (1-prev))",
        "P(ill|+) = Sens.Prev/(Sens.Prev + (1-Spec)(1-Prev))",
        "1 / (1 + (1-spec)/sens * (1-prev)/prev)",
    ],
    ["sens prev / (sens prev + spec (1-prev))", "sens prev / ((1-spec)(1-prev))"],
)
# For each answer: right spellings, and then wrong answers.
TYPED = {
    ("bayes_nets", "p1a_joint"): (
        [
            "P(a) x P(s) x P(t|a) x P(l|s) x P(b|s) x P(e|t,l) x P(x|e) x P(d|e,b)",
            "P(a)xP(s)xP(t|a)xP(l|s)xP(b|s)xP(e|tl)xP(x|e)xP(d|e∩b)",
            "p(A).p(S).p(T given A).p(L|S).p(B|S).p(E|L and T).p(X|E).p(D|B & E)",
        ],
        ["P(a)P(s)P(t|a)P(l|s)P(b|s)P(e|t,l)P(x|e)P(d|e)", "P(a,s,t,l,b,e,x,d)"],
    ),
    ("bayes_nets", "p2a_log_likelihood"): (
        ["log(π^N1 (1-π)^N0 θ1^n1 (1-θ1)^(N1-n1) θ0^n0 (1-θ0)^(N0-n0))"],
        ["N1 ln π + N0 ln(1-π) + n1 ln θ1 + n0 ln θ0"],
    ),
    ("bayes_nets", "p2b_spam"): (
        ["πθ₁₁(1-θ₁₂) / [πθ₁₁(1-θ₁₂) + (1-π)θ₀₁(1-θ₀₂)]"],
        ["pi theta[1,1] / (pi theta[1,1] + (1-pi) theta[0,1])"],
    ),
    ("bayes_nets", "p2c_spam"): (["0", "0%"], ["0.001"]),
    ("bayes_nets", "p2e_w_d"): (
        [r"w_d = \ln\frac{\theta_{1d}(1-\theta_{0d})}{\theta_{0d}(1-\theta_{1d})}"],
        ["ln(theta_1d / theta_0d)"],
    ),
    ("bayes_nets", "p2e_w_0"): (["ln(π(1-θ11)(1-θ12)) - ln((1-π)(1-θ01)(1-θ02))"], ["ln(π/(1-π))"]),
    ("markov", "p1a_formula"): BAYES_RULE,
    ("pca_gp", "p1b_growth"): (["RMSE ≈ c·ψ", "about c times psi"], ["c sqrt(psi)", "c psi^2"]),
    ("pca_gp", "p1b_rmse_low"): (["0.0256", "0.029"], ["0.0054"]),
    ("protease", "p2_2_formula"): BAYES_RULE,
    ("splice_tree", "p1c_base"): (["4**d", "4ᵈ", "2^(2D)"], ["4d", "4^(d-1)", "1024"]),
}


@pytest.mark.parametrize("name", COURSE.names)
def test_every_tie_is_sound(name):
    assert not list(unsound_ties(Assignment(COURSE, name)))


@pytest.mark.parametrize("name", SHIPPED)
def test_working_and_reasons_are_left_to_a_person(name):
    assignment = Assignment(COURSE, name)
    for item in assignment.manifest.written:
        criteria = assignment.solution.rubric.questions[item.id].criteria
        if ASKS_FOR_WORKING.search(item.prompt):
            assert not all(each.answers for each in criteria), item.id
        assert not [c.text for c in criteria if c.answers and ASKS_FOR_WORKING.search(c.text)]


@pytest.mark.parametrize("name", SHIPPED)
def test_no_criterion_speaks_to_markers(name):
    questions = Assignment(COURSE, name).solution.rubric.questions.values()
    texts = [each.text for marking in questions for each in marking.criteria]
    assert not [t for t in texts if re.search(r"\b(Accept|Give|Ideally|their|earns|will do)\b", t)]


@pytest.mark.parametrize("edition", [None, "2027", "2028", "2029"])
@pytest.mark.parametrize("name", ["protease", "splice_tree", "markov"])
def test_answers_that_are_worked_out_from_the_handout_agree_with_the_key(launcher, name, edition):
    assignment = Assignment(COURSE, name, edition=edition)
    work = locate(assignment, Samples(launcher, assignment).correct("from_handout"))
    assert not lost(Grader(launcher, assignment).grade(work, ["answers.toml"]))


def test_a_correct_solution_cannot_copy_from_the_key(launcher, tmp_path):
    for part in ("solutions", "data"):
        shutil.copytree(COURSE.root / part / "splice_tree", tmp_path / part / "splice_tree")
    folder = tmp_path / "solutions/splice_tree/correct/from_handout"
    (folder / "answers.toml").write_text("p1a_base = << useful >>")
    with pytest.raises(Refused, match="'useful' is undefined"):
        Samples(launcher, Assignment(Course(tmp_path), "splice_tree")).correct("from_handout")


@pytest.mark.parametrize(("name", "key"), TYPED)
def test_right_answers_tick_and_wrong_ones_are_read_but_do_not(name, key):
    assignment = Assignment(COURSE, name)
    right, wrong = TYPED[name, key]
    for typed in [*right, *wrong]:
        answers = read_answers(f'{key} = "{typed}"', assignment.manifest.answers)
        assert not answers[key].complaint
        assert bool(right_final_answers(answers, assignment)) == (typed in right), typed


@pytest.mark.parametrize(
    ("line", "waits"),
    [
        ('p2_1_ill = "1.1*10-2"', True),
        ('p1_2_certain = "366 minus one"', True),
        ('p1_2_certain = "366 people"', False),
        ('p1_2_certain = "everyone"', False),
        ('p2_3_tests = "2 (1+1)"', False),  # staff read an optional one anyway
    ],
)
def test_the_total_waits_for_a_required_answer_that_is_unclear(line, waits):
    holds = locate(Assignment(COURSE, "protease"), {"answers.toml": f"\n{line}".encode()}).holds
    assert [hold.partition(" is ")[0] for hold in holds] == [f"Line 2: {line.split()[0]}"] * waits
