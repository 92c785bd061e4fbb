"""Work of several editions, through a kit, `grade`, Gradescope, a class and the marking site."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.run import run_class
from autograder.classroom.settings import Options
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.errors import Refused
from autograder.files import write_tree
from autograder.grading.editions import EditionGraders
from autograder.grading.grader import Grader
from autograder.release.build import rehearse, scanned_kit
from autograder.release.gradescope import building, bundle
from autograder.release.gradescope.__main__ import mark
from autograder.release.scan import find_leaks
from autograder.submission.stamp import STAMP_FILE, make_stamp
from autograder.verification.trials import verify_assignment
from tests.classroom import support
from tests.gradescope.helpers import shown_to_students
from tests.site.conftest import browser, page  # noqa: F401
from tests.site.support import Server
from tests.site.test_browser import open_answer
from tests.support import COURSE, autograder

FILES = support.COURSE | {
    "assignment.toml": """
title = "GC content"
order = 1
problems = [{ number = 1, title = "Base composition" }]
written = [{ id = "1b", problem = 1, points = 3, prompt = "Why << LENGTH >>?" }]
modules = { "composition.py" = ["gc_content"] }
answers.p1a_words.ask = "1a. The words of << LENGTH >> bases."
answers.p1a_bonds.ask = "1a. The most hydrogen bonds in one."
""",
    "given.py": "LENGTH = 5\n",
    "key.py": 'def draw(pick):\n    return {"LENGTH": pick(range(6, 20))}\n',
    "answers.toml": "p1a_words = << 4 ** LENGTH >>\np1a_bonds = << 3 * LENGTH >>\n",
    "handout.md": "**Code**. `gc_content(s)`\n\n**Answer 1a**. How?\n\n**Written 1b**. Why?\n",
    "rubric.toml": """
[questions.1b]
criteria = [{ points = 2, text = "Has << LENGTH >>." }, { points = 1, text = "Ends << LENGTH >>." }]
model_answer = "There are << 4 ** LENGTH >> words."
""",
    "checks/test_hidden.py": support.COURSE["checks/test_hidden.py"]
    + """
@check("answers.toml", points=2, problem=1)
def test_words(student):
    "1a, the words."
    student.answers_are_right("p1a_words", "p1a_bonds")
""",
}
A, B, OLD = "2027-a", "2027-b", "2026-a"


@pytest.fixture
def gc(tmp_path):
    write_tree(tmp_path / "course/solutions/gc", {n: text.encode() for n, text in FILES.items()})
    gc = Assignment(Course(tmp_path / "course"), "gc")
    assert len({length(gc, label) for label in (A, B, OLD, "x", "default")}) == 5
    return gc


def length(gc, label):
    return gc.in_edition(label).parameters.given["LENGTH"]


def work(gc, answers, stamp=None):
    files = support.work("") | {
        "answers.toml": gc.in_edition(answers).solution.files["answers.toml"]
    }
    return files | ({STAMP_FILE: make_stamp(gc.in_edition(stamp))} if stamp else {})


@pytest.fixture
def run(gc, tmp_path):
    rooms = []

    def run(works, **options):
        for student, files in works.items():
            write_tree(tmp_path / "download" / student, files)
        given = Options(
            "gc", tmp_path / "download", tmp_path / "out", course=gc.course.root, **options
        )
        rooms.append(run_class(given).cohort)
        return rooms[-1]

    yield run
    for cohort in rooms:
        cohort.close()


@pytest.mark.parametrize(("answers", "score"), [(A, 2), (B, 0)])
@pytest.mark.parametrize("stamp", [A, B, OLD, None])
def test_a_student_who_is_tied_to_an_edition_is_graded_by_its_key(
    gc, launcher, answers, score, stamp
):
    graders = EditionGraders(gc, [B, A], lambda edition: Grader(launcher, edition))
    result = graders.grade(work(gc, answers, stamp), A).result
    assert sum(row.score for row in result.rows if row.target == "answers.toml") == score
    assert bool(result.holds) == (stamp in (B, OLD))


def test_a_roster_ties_each_student_to_an_edition(gc, run, tmp_path):
    works = {"ann": work(gc, A, A), "bo": work(gc, B), "cy": work(gc, B, B), "di": work(gc, B)}
    (roster := tmp_path / "roster.csv").write_text(
        f"id,Edition\nann,{A.upper()}\nbo,{B}\ncy,{A}\ndi,{A}"
    )
    standings = run(works, editions=[A, B], roster=roster).standings()
    assert [each.points["answers.toml"] for each in standings] == [2, 2, 0, 0]
    assert [bool(each.holds) for each in standings] == [False, False, True, False]
    roster.write_text("id,edition\nann,two words?")
    with pytest.raises(Refused, match="row 2"):
        run(works)


def test_a_class_of_two_sections(gc, run):
    version_1 = {"format_version": 1, "assignment": "gc", "practice": False}
    version_1["data"] = gc.data.in_use.fingerprint
    works = {
        "ann": work(gc, A, A),
        "bo": work(gc, B, B),
        "bare": work(gc, B),
        "neighbour": work(gc, B, A),
        "heir": work(gc, OLD, A),
        "bare-heir": work(gc, "default"),
        "repeater": work(gc, OLD, OLD),
        "ancient": work(gc, "default") | {STAMP_FILE: json.dumps(version_1).encode()},
        "stranger": work(gc, "x", B),
    }
    cohort = run(works, editions=["2027-B ", A])
    seen = {}
    for student in works:
        standing = cohort.standing(student)
        fits = [flag.split("key of edition ")[1].split(":")[0] for flag in standing.student.flags]
        seen[student] = (standing.summary.edition, standing.score, len(standing.holds), *fits)
    assert seen == {
        "ann": (A, 8, 0),
        "bo": (B, 8, 0),
        "bare": (B, 8, 0),
        "neighbour": (A, 6, 0, B),
        "heir": (A, 6, 0, OLD),
        "bare-heir": (A, 6, 0, "default"),
        "repeater": (OLD, 8, 1),
        "ancient": ("default", 8, 1),
        "stranger": (B, 6, 0),
    }
    assert "which it fits best" in cohort.summary("bare").flags[0]
    assert "fit the key" in (cohort.folder / "index.html").read_text()
    assert not any(
        "fit the key" in path.read_text() for path in cohort.folder.glob("reports/*.html")
    )

    cohort = run({}, past_editions=["x"])  # the editions are remembered
    assert (
        cohort.snapshot.graded_now == 0
        and "edition x" in cohort.standing("stranger").student.flags[0]
    )
    assert not run({}, editions=[A, B, OLD]).standing("repeater").holds


def test_marking_and_reports_show_each_students_own_edition(gc, run, page):  # noqa: F811
    cohort = run({"ann": work(gc, A, A), "bo": work(gc, B, B)}, editions=[B])
    Staff(cohort, "Ann").mark(["bo"], "Q1b", [cohort.criteria("Q1b")[0].id])
    cohort = run({}, editions=[A, B], published=True)
    assert cohort.standing("bo").total == 10  # the tick has outlasted both criteria's new words
    report = (cohort.folder / "reports" / f"{cohort.students['bo'].stem}.html").read_text()
    assert f"Has {length(gc, B)}." in report and f"Why {length(gc, B)}?" in report
    assert f"Edition {B}" in report and f"Has {length(gc, A)}." not in report
    with Server(cohort.folder) as server:
        for student, label in (("ann", A), ("bo", B)):
            open_answer(page, server, student)
            expect(page.locator(".model")).to_contain_text(f"{4 ** length(gc, label)} words")
            expect(page.locator("#marking")).to_contain_text(f"Has {length(gc, label)}.")
            expect(page.get_by_text("answers are identical")).to_have_count(0)


def test_work_waits_if_its_numbers_have_been_edited_since(gc, run):
    files = work(gc, "default", "default")
    (gc.source / "given.py").write_text("LENGTH = 4\nNEW = 1\n")
    (hold,) = run({"ann": files}).standing("ann").holds
    assert "had LENGTH = 5, but it was graded with 4" in str(hold)


@pytest.mark.parametrize("label", ["../x", "", "x" * 100, "<b>"])
def test_a_stamp_with_no_possible_label_gets_no_mark(gc, run, label):
    stamp = json.loads(make_stamp(gc)) | {"edition": label}
    cohort = run({"ann": work(gc, A) | {STAMP_FILE: json.dumps(stamp).encode()}}, editions=[A])
    assert not cohort.summary("ann").has_score
    with pytest.raises(Refused, match="cannot be an edition's label"):
        gc.in_edition(label)


def test_grade_follows_the_stamp(gc, tmp_path):
    write_tree(tmp_path / "ann", work(gc, A, A))
    command = ("grade", "gc", tmp_path / "ann", "--course", gc.course.root, "--min", 100)
    graded = autograder(*command)
    assert (
        graded.returncode == 0 and f"Edition {A}" in graded.stdout and "waits" not in graded.stdout
    )
    assert "was not given" in autograder(*command, "--edition", B).stdout


def test_run_writes_an_editions_rubric_beside_a_whole_submission(gc, tmp_path):
    course, out = ("--course", gc.course.root), tmp_path / "reference"
    assert autograder("run", "gc", "--edition", A, "--out", out, *course).returncode == 0
    rubric = (out / "rubric.md").read_text()
    for text in (f"Why {length(gc, A)}?", f"2 points: Has {length(gc, A)}.", "words."):
        assert text in rubric
    graded = autograder("grade", "gc", out, "--min", 100, *course)
    assert graded.returncode == 0 and "waits" not in graded.stdout


def test_a_copy_of_the_source_does_not_bring_an_editions_key(gc, run, tmp_path):
    shutil.copytree(gc.source, tmp_path / "download/ann")
    cohort = run({}, editions=[A])
    assert (
        cohort.standing("ann").score == 6
        and "edition default" in cohort.standing("ann").student.flags[0]
    )


def test_one_gradescope_zip_serves_two_sections(gc, tmp_path):
    write_tree(tmp_path / "zip", building.pack(gc.in_editions([A, B])))
    assert bundle.run_unpacked(tmp_path / "zip", "check", "--trust").returncode == 0
    results = {}
    for name, labels in {"own": (B, B), "copied": (A, B), "old": (OLD, OLD)}.items():
        write_tree(tmp_path / name, work(gc, *labels))
        results[name] = mark(tmp_path / "zip", tmp_path / name, [], trusted=True)
    assert [each.get("score") for each in results.values()] == [8, 6, None]
    assert "was not given" in results["old"]["output"]
    assert "fit the key" in results["copied"]["tests"][-1]["output"]
    assert "fit the key" not in str(shown_to_students(results["copied"]))


def test_the_source_is_the_reference_of_any_edition(launcher):
    clinic = Assignment(COURSE, "bayes_nets", edition=A)
    assert Grader(launcher, clinic).grade(clinic.source).percent == 100


def test_a_kit_has_its_editions_numbers_and_nothing_that_works_out_the_key():
    markov = Assignment(COURSE, "markov", edition=A)
    kit = scanned_kit(markov, with_hints=False)
    assert sum(rehearse(markov, kit)) == markov.manifest.autograded_points
    assert json.loads(kit[STAMP_FILE])["edition"] == A
    assert kit["HMM.parameters.txt"] != markov.chosen_data.files["HMM.parameters.txt"]
    ours = [c for n, c in kit.items() if not n.startswith(".grader/autograder/")]
    assert not any(b"<< " in content for content in ours)

    for name, text, found in (
        ("key.py", b"", "name of a hidden file"),
        ("notes.py", (markov.source / "key.py").read_bytes(), "work_out of key.py"),
        ("handout.md", f"It is {markov.parameters.values['ill']:.4g}.".encode(), "p1a_ill"),
    ):
        assert found in " ".join(find_leaks(markov, {name: text}))


@pytest.mark.parametrize("label", [A, B])
def test_an_edition_is_verified_by_its_own_key(gc, label):
    mistake = 'name = "two"\ntarget = "answers.toml"\nhint = "G and C have three."\n'
    with (gc.source / "mistakes.toml").open("a") as mistakes:
        mistakes.write(f'[[mistake]]\n{mistake}answers.p1a_bonds = "<< 2 * LENGTH >>"\n')
    findings = {each.name: each for each in verify_assignment(gc.in_edition(label))}
    assert (findings["two"].outcome, findings["two"].gaps) == ("0/2", [])
    assert (findings["points"].outcome, findings["points"].gaps) == ("8 + 3", [])
