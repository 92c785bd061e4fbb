"""One edit each, as docs/adapting.md describes them."""

import re
import shutil
import tomllib

import pytest

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.student_files import handout_of, student_files
from autograder.errors import GraderFault, Refused
from autograder.grading.answer_checks import require_right
from autograder.grading.grader import Grader
from autograder.release.kit_files import kit_files
from autograder.release.scan import find_leaks
from autograder.submission.locating import locate
from autograder.verification.consistency import cautions, contradictions, require_consistent
from tests.support import COURSE, ROOT, SHIPPED, lost

HMM = "W S\n.7 .3\n.8 .2\n.05 .95\nA C G T\n.4 .1 .1 .4\n.2 .3 .3 .2\n"


@pytest.fixture
def edited(tmp_path):
    """edited(name, file, old, new): with no `old`, `new` is appended."""

    def edit(name, file, old, new):
        for part in (f"solutions/{name}", f"data/{name}"):
            if not (tmp_path / part).exists():
                shutil.copytree(ROOT / part, tmp_path / part)
        path = tmp_path / "solutions" / name / file
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1) if old else text + new, "utf-8")
        return Assignment(Course(tmp_path), name)

    return edit


@pytest.fixture
def with_hmm(tmp_path):
    def markov(text, edition=None):
        shutil.copytree(ROOT / "data/markov", tmp_path / "mine/markov", dirs_exist_ok=True)
        (tmp_path / "mine/markov/HMM.parameters.txt").write_text(text)
        return Assignment(COURSE, "markov", tmp_path / "mine", edition)

    return markov


def key_of(assignment):
    return tomllib.loads(assignment.solution.files["answers.toml"].decode())


def test_the_prevalence_is_in_one_place(edited):
    protease = edited("protease", "given.py", "0.011", "0.00125")
    assert "prevalence of 0.125%" in handout_of(protease)
    assert key_of(protease)["p2_1_healthy"] == 0.99875
    assert "value, 0.0556" in protease.solution.rubric.questions["2.2"].criteria[0].text
    assert {"p2_1_ill": "0.0125", "p2_1_healthy": "0.9875"} in [
        m.answers for m in protease.solution.mistakes
    ]
    everything = student_files(protease)["probability.py"].decode() + handout_of(protease)
    assert not re.search(
        r"0\.011|1\.1%|0\.343", everything + protease.solution.rubric.model_dump_json()
    )
    assert not cautions(protease) and not find_leaks(protease, student_files(protease))


def with_key(edited, key):
    return edited("protease", "answers.toml", "p1_2_certain = 366", f'p1_2_certain = "{key}"')


def test_a_key_that_may_be_noise_counts_as_0_and_is_not_released(edited):
    protease = with_key(edited, "<< 0.5 ** 55 >>")
    [gap] = contradictions(protease)
    assert "p1_2_certain, 2.77556e-17, may be rounding noise" in gap
    assert not require_right("p1_2_certain = 0", ["p1_2_certain"], protease).given
    wrong = require_right("p1_2_certain = 1", ["p1_2_certain"], protease)
    assert wrong.complaint == "p1_2_certain is 1, but should be 0."


@pytest.mark.parametrize(
    ("key", "right", "wrong", "notes"),
    [
        ("<< (0.3 - 0.1 - 0.2) | round(9) >>", "0", "1e-20", 0),
        ("0.5^55", "2.78e-17", "0", 0),
        ("<< 0.3 ** 30 >>", "2.06e-16", "0", 1),
        ("31.999999999999996", "32", "31.95", 0),
    ],
)
def test_a_key_that_is_clear_is_released(edited, key, right, wrong, notes):
    protease, keys = with_key(edited, key), ["p1_2_certain"]
    assert not list(contradictions(protease)) and len(cautions(protease)) == notes
    assert not require_right(f"p1_2_certain = {right}", keys, protease).given
    assert require_right(f"p1_2_certain = {wrong}", keys, protease).given


def test_a_disease_that_is_no_surprise_gets_a_note_and_a_rubric_that_agrees(edited):
    protease = edited("protease", "given.py", "0.011", "0.2")
    assert "no surprise" in cautions(protease)[0]
    assert protease.solution.rubric.questions["2.2"].criteria[1].text.startswith("Says yes")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("given.py", "0.011", "1.1", "between 0 and 1"),
        ("given.py", "0.011", "1.1%", "given.py: SyntaxError"),
        ("given.py", "0.011", "0,011", "a comma in a number: “PREVALENCE = 0,011”"),
        ("given.py", "0.94", "0,94", "a comma in a number: “SENSITIVITY = 0,94”"),
        ("given.py", "0.94", '"0.94"', "edited given.py, look there"),
        ("given.py", "PREVALENCE", "PREVALANCE", "'PREVALENCE' from given.py"),
        ("handout.md", "<< PREVALENCE", "<< PREVALANCE", "handout.md: 'PREVALANCE' is undefined"),
        ("handout.md", "`tests_needed(", "`tests_wanted(", "'tests_wanted', which is not under"),
        ("handout.md", "**Written 2.3**.", "**Written 2.3** (5 points).", "Written 2.3 5 points"),
        ("assignment.toml", 'id = "3.5"', 'id = "3.55"', "no \\*\\*Written 3.55"),
        ("assignment.toml", "", "[worth]\nfitt = 2\n", "names 'fitt'.* can name .*\"fit\""),
        ("assignment.toml", "order = 1", "order = 1\npoints = 90", "100 points, not 90"),
        ("answers.toml", "p2_1_ill", "p2_1_sick", "no answer yet for p2_1_ill"),
    ],
)
def test_an_inconsistency_is_named(edited, file, old, new, message):
    with pytest.raises(Refused, match=message):
        require_consistent(edited("protease", file, old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("points = 3", "point = 3", "written 1b, point: no such key"),
        ("points = 3", "points = inf", "written 1b, points: .* finite"),
        ("points = 3", "points = 2,5", "in “points = 2,5”"),
        ('id = "1c"', 'id = "1b"', "toml: two written questions have the id 1b"),
        ("", "build_dict = 5", "written 3k, build_dict: .* the heading above it"),
        ("", "[worth]\nbuild_dict = true", "worth, build_dict: this has to be a number"),
        ("", "[worth]\nnucleotide_sequence.txt = 0", "a dot in it needs quotes"),
    ],
)
def test_a_slip_in_the_manifest_is_named_with_its_place(edited, old, new, message):
    with pytest.raises(GraderFault, match=message):
        edited("markov", "assignment.toml", old, new)


def test_the_handout_figure_key_and_rubric_follow_another_model(with_hmm):
    markov = with_hmm(HMM)
    assert (key_of(markov)["p3d_likeliest"], key_of(markov)["p3e_stay_S"]) == ("SSSS", 20)
    figure = student_files(markov)["figures/states.svg"].decode()
    assert ">0.95<" in figure and ".05 .95" in handout_of(markov)
    texts = figure + handout_of(markov) + markov.solution.rubric.model_dump_json()
    assert not re.search(r"0\.97|0\.88|0\.35\b|33\.3", texts)
    assert "draws its own HMM.parameters.txt" in cautions(with_hmm(HMM, "2027"))[0]


def test_the_practice_texts_beside_another_model_are_still_practice_data(with_hmm):
    markov = with_hmm(HMM)
    assert markov.in_use.practice
    manifest = kit_files(markov)[".grader/solutions/markov/assignment.toml"]
    assert tomllib.loads(manifest.decode())["data"]["practice"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HMM.replace("W S", "H L"), "the states W and S"),
        (HMM.replace(".05 .95", "0 1"), "never left"),
        ("W S\n.5 .5\n.9 .1\n.1 .9\nA C G T\n.3 .2 .2 .3\n.2 .3 .3 .2\n", "3d is a tie"),
    ],
)
def test_a_model_that_leaves_no_one_answer_is_refused(with_hmm, text, message):
    with pytest.raises(Refused, match=message):
        key_of(with_hmm(text))


def test_a_written_questions_points_are_in_one_place(edited):
    markov = edited(
        "markov", "assignment.toml", "problem = 1\npoints = 3", "problem = 1\npoints = 4"
    )
    assert [each.points for each in markov.solution.rubric.questions["1b"].criteria] == [
        1.33,
        1.34,
        1.33,
    ]
    for text in ("61 points. The", "disease (11 points)", "**Written 1b** (4 points). How"):
        assert text in handout_of(markov)
    require_consistent(markov)


@pytest.mark.parametrize("name", SHIPPED)
def test_any_one_task_can_be_dropped(edited, name):
    whole = edited(name, "assignment.toml", "", "")
    path, manifest = whole.source / "assignment.toml", whole.manifest
    text = path.read_text("utf-8")
    asked = {f"Answer {manifest.answers[key].question}" for key in manifest.required_answers}
    edits = {task: f'{text}\n[worth]\n"{task}" = 0\n' for task in (*manifest.module_of, *asked)}
    for item in manifest.written:
        entry = rf'(id = "{re.escape(item.id)}"\nproblem = \d+\npoints = )[\d.]+'
        edits[f"Written {item.id}"] = re.sub(entry, r"\g<1>0", text)
    for task, changed in edits.items():
        path.write_text(changed, "utf-8")
        less = Assignment(whole.course, name)
        less.chosen_data, less.parameters = whole.chosen_data, whole.parameters
        assert less.manifest.points == manifest.points - whole.worth(task) < manifest.points
        assert f"**{task}**" not in handout_of(less) and task not in less.manifest.module_of
        labelled = re.findall(r"(?m)^\*\*\w+[^*]*\*\*.*?\(([\d.]+) points?\)", handout_of(less))
        assert sum(map(float, labelled)) == less.manifest.points
        assert not [*contradictions(less), *less.solution.stale_mistakes], task


def test_new_points_and_dropped_tasks_reach_the_marks_and_the_kit(edited, launcher):
    worth = 'entropy = 7\nprofile = 0\n"Answer 1b" = 0\n"Answer 1a" = 1\n'
    tree = edited("splice_tree", "assignment.toml", "", f"[worth]\n{worth}")
    result = Grader(launcher, tree).grade(tree.source)
    assert result.score == result.max_score == tree.manifest.autograded_points == 67 + 2 - 4 - 2 - 3
    assert sum(row.max_score for row in result.rows if row.target == "entropy") == pytest.approx(7)
    assert (
        "**Code** (7 points). `entropy" in handout_of(tree)
        and "p1b" not in tree.blanks["answers.toml"].decode()
    )

    kit = kit_files(tree)
    assert not find_leaks(tree, kit) and b"1a, the attributes" not in b"".join(kit.values())
    stub = tree.solution.modules_of(tree.blanks)
    assert stub.profile(["ACGTGTACGT"])[0].tolist() == [1, 0, 0, 0]
    with pytest.raises(NotImplementedError):
        stub.entropy(1, 1)


def test_with_every_answer_dropped_the_stubs_are_still_not_started(edited, launcher):
    tree = edited(
        "splice_tree", "assignment.toml", "", '[worth]\n"Answer 1a" = 0\n"Answer 1b" = 0\n'
    )
    result = Grader(launcher, tree).grade(locate(tree, student_files(tree)))
    assert not result.started and "answers.toml" not in {row.target for row in result.rows}


def test_a_dropped_function_comes_with_its_helper_and_a_mention_gets_a_note(edited):
    markov = edited("markov", "assignment.toml", "", "[worth]\ngenerate_HMM_sequence = 0\n")
    assert b"def draw(" in markov.blanks["generate_HMM_sequence.py"]
    markov = edited("markov", "assignment.toml", "", '"Answer 3d" = 0\n')
    assert "Written 3d, which may refer to it" in cautions(markov)[0]
    markov = edited(
        "markov",
        "assignment.toml",
        '"3d"\nproblem = 3\npoints = 0.5',
        '"3d"\nproblem = 3\npoints = 0',
    )
    assert "3d is dropped, but the handout still says “**Written 3j**" in cautions(markov)[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[entropy.", "[entropy_of."),
        ("answers.p1a_subset", "answers.p1a_sets"),
        ("<< 14 * useful >>", "<< 14 * usefull >>"),
    ],
)
def test_a_stale_mistake_is_named_and_stops_no_grading(edited, launcher, old, new):
    tree = edited("splice_tree", "mistakes.toml", old, new)
    assert len(tree.solution.stale_mistakes) == 1
    files = dict(tree.solution.files)
    files["id3.py"] += b"\ndef entropy(positives, negatives): return 0.123\n"
    files["answers.toml"] = files["answers.toml"].replace(b"= 56", b"= 55")
    result = Grader(launcher, tree).grade(locate(tree, files))
    assert not result.faulty and lost(result) == {"entropy", "answers.toml"}
