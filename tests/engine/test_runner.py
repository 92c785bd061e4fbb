"""One runner: `grade` and plain pytest agree, in any folder, and pictures change nothing."""

import re
import shutil
import subprocess
import sys
from base64 import b64decode
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.suite import Check
from autograder.errors import GraderFault
from autograder.grading.collecting import running_order
from autograder.grading.grader import Grader
from autograder.reports import wording
from autograder.result import Status
from tests.support import autograder, lost, noted

CHECK = '@check("{}", points={}, problem=1, after={!r})\ndef {}(student):\n    "{}."\n    {}\n'


def write_check(course, name, target, body, points=1, after=None, mark="", file="test_hidden.py"):
    """Puts it before all others in its file."""
    path = course.source("toy") / "checks" / file
    text = mark + CHECK.format(target, points, after, name, name, body)
    path.write_text(path.read_text().replace("@check(", f"{text}\n@check(", 1))
    return Assignment(course, "toy")


def plain_pytest(assignment, work):
    command = ["pytest", "-p", "autograder.grading.plugin", ".", f"--submission={work}", "-rA"]
    run = subprocess.run(
        [sys.executable, "-B", "-m", *command],
        cwd=assignment.checks,
        capture_output=True,
        text=True,
    )
    return run.stdout


def test_a_caller_written_before_its_part_is_excused_by_both(launcher, toy_copy, hand_in):
    toy = write_check(toy_copy, "test_early", "mean", "student.agrees([([8, 1, 1, 2],)])")
    work = hand_in({"sums.py": "def total(v): return sum(v[:3])"})  # passes its public check
    result, output = Grader(launcher, toy).grade(work), plain_pytest(toy, work)
    assert lost(result) == {"total"}
    assert re.findall(r"^FAILED \S+::(\w+)", output, re.M) == ["test_total_hidden"]
    assert wording.headline(result) in output


def test_after_holds_where_parts_would_sort_it_away(launcher, toy_copy, hand_in):
    body = "student.agrees([([1, 2],)])"
    toy = write_check(toy_copy, "test_late", "largest", body, after="test_mean_hidden")
    result = Grader(launcher, toy).grade(hand_in({"sums.py": "def mean(v): return 1.5"}))
    assert [row.status for row in result.rows if row.title == "test_late"] == [Status.WAITING]


@pytest.mark.parametrize(
    ("after", "file", "complaint"),
    [
        ("test_nothing", "test_hidden.py", "which is no check"),
        ("test_total_hidden", "test_public.py", "which is no public check"),
        ("test_mean_hidden", "test_hidden.py", "wait for each other"),
    ],
)
def test_an_impossible_after_is_refused(launcher, toy_copy, hand_in, after, file, complaint):
    toy = write_check(toy_copy, "test_new", "total", "pass", after=after, file=file)
    with pytest.raises(GraderFault, match=complaint):
        Grader(launcher, toy).grade(hand_in())


@given(st.sampled_from(list(permutations(range(6)))))
def test_however_checks_are_written_each_follows_what_it_needs(toy, shuffle):
    written = [
        Check("public total", "", "total", 1, 0, False, None),
        Check("public mean", "", "mean", 1, 0, False, None),
        Check("total", "", "total", 1, 1, True, "scaler"),
        Check("mean", "", "mean", 1, 1, True, None),
        Check("largest", "", "largest", 1, 1, True, "mean"),
        Check("scaler", "", "scaler", 1, 1, True, "public mean"),
    ]
    checks = sorted((written[index] for index in shuffle), key=lambda check: check.hidden)
    expected = ["public total", "public mean", "scaler", "total", "mean", "largest"]
    assert [check.name for check in running_order(checks, toy.manifest)] == expected


@pytest.mark.parametrize("mark", ["skip", "skipif(True, reason='later')"])
def test_a_skipped_check_is_not_run_and_not_counted(launcher, toy_copy, hand_in, mark):
    toy = write_check(toy_copy, "test_off", "total", "assert 0", mark=f"@pytest.mark.{mark}\n")
    result = Grader(launcher, toy).grade(work := hand_in())
    assert (result.score, result.max_score, result.faulty) == (11, 11, False)
    assert "Skipped, so not counted (1 point): total: test_off." in noted(result)
    assert "10 passed, 1 skipped" in plain_pytest(toy, work)


def test_verify_reports_a_suspect_that_is_no_known_mistake(launcher, toy_copy, hand_in):
    body = "student.suspect('gone', lambda: True); student.agrees([([1, 2],)])"
    toy = write_check(toy_copy, "test_new", "total", body, points=0)
    assert Grader(launcher, toy).grade(hand_in()).percent == 100
    verified = autograder("verify", "toy", "--course", toy_copy.root)
    assert verified.returncode == 1
    assert verified.stdout.count("suspects gone, which is no known mistake") == 1


@pytest.mark.parametrize("name", ["BIO [2027]", "$HOME", "a::b é %s"])
def test_the_folders_name_makes_no_difference(toy_course, hand_in, tmp_path, name):
    shutil.copytree(toy_course.root, tmp_path / name / "course")
    hand_in(name=f"{name}/work")
    paths = [f"{name}/work", "--course", f"{name}/course"]
    graded = autograder("grade", "toy", *paths, "--min", 100, cwd=tmp_path)
    assert graded.returncode == 0, graded.stderr


FIGURE = """
import matplotlib.artist, matplotlib.pyplot as plt
drawn = []
class Spoiler(matplotlib.artist.Artist):
    def draw(self, renderer):
        drawn.append(1)
        {on_drawing}
def largest(v):
    if v:
        return None if drawn else max(v)
    plt.plot([1, 2])
    plt.gcf().add_artist(Spoiler())
    return plt.gcf()
"""


@pytest.mark.parametrize(
    ("on_drawing", "pictures"),
    [("pass", 1), ("while True: pass", 0), ("__import__('os')._exit(1)", 0), ("1 / 0", 0)],
)
def test_drawing_a_picture_changes_no_row(launcher, toy_copy, hand_in, on_drawing, pictures):
    toy = write_check(toy_copy, "test_figure", "largest", "student.figure([])")
    work = hand_in({"sums.py": FIGURE.format(on_drawing=on_drawing)})
    plain, drawn = (Grader(launcher, toy, pictures=wanted).grade(work) for wanted in (False, True))
    found = [b64decode(picture)[:4] for row in drawn.rows for picture in row.pictures]
    assert found == [b"\x89PNG"] * pictures
    assert [row.model_copy(update={"pictures": []}) for row in drawn.rows] == plain.rows
    assert plain.percent == 100


def test_a_public_picture_cannot_show_a_hidden_input(launcher, toy_copy, hand_in):
    toy = write_check(toy_copy, "test_plot", "largest", "student.figure([])", file="test_public.py")
    code = """
import matplotlib.pyplot as plt
seen = []
def largest(v):
    seen.extend(v)
    if v: return 0
    plt.plot([1, 2])
    return None if 987654 in seen else plt.gcf()"""
    result = Grader(launcher, toy, pictures=True).grade(hand_in({"sums.py": code}))
    assert [row.title for row in result.rows if row.pictures] == ["test_plot"]


OTHER_FORMS = """
@pytest.mark.parametrize("n", [pytest.param(3, id="three"), pytest.param(4, id="four")])
@check("total", points=0.5, problem=1)
def test_some(student, n):
    "Adds {n} ones."
    student.agrees([([1] * n,)])


class TestMore:
    @check("total", points=2, problem=1)
    def test_in_a_class(self, student):
        "Adds none."
        student.agrees([([],)])
"""


def edited(course, file, change):
    path = course.source("toy") / file
    path.write_text(change(path.read_text()))


def test_every_form_of_test_counts_in_the_totals_as_in_grading(launcher, toy_copy, hand_in):
    edited(toy_copy, "checks/test_hidden.py", lambda text: text + OTHER_FORMS)
    edited(toy_copy, "assignment.toml", lambda t: re.sub(r"points = 12\n|, points = [84]", "", t))
    toy = Assignment(toy_copy, "toy")
    assert Grader(launcher, toy).grade(hand_in()).score == toy.manifest.autograded_points == 14
    assert "14 of 14 autograded points" in plain_pytest(toy, hand_in())


@pytest.mark.parametrize(
    ("file", "complaint"),
    [("test_hidden.py", "two checks named test_total_hidden"), ("test_public.py", "the name of")],
)
def test_two_checks_of_one_name_are_the_authors_to_mend(toy_copy, tmp_path, file, complaint):
    write_check(toy_copy, "test_total_hidden", "total", "pass", points=0, file=file)
    ended = autograder("release", "toy", "--practice", "--out", tmp_path, "--course", toy_copy.root)
    assert ended.returncode == 2 and complaint in ended.stderr
    assert "fault of the grader" not in ended.stderr


@pytest.mark.parametrize("command", ["release", "class"])
def test_a_reference_that_fails_its_own_checks_is_refused(toy_copy, hand_in, tmp_path, command):
    wrong = "assert student.call([1, 3]) == 1, 'that is no 1.'"
    old = "([SECRET, 3],)])"
    edited(toy_copy, "checks/test_hidden.py", lambda t: t.replace(old, f"{old}; {wrong}"))
    work = [hand_in(name="class/ann").parent] if command == "class" else ["--practice"]
    ended = autograder(command, "toy", *work, "--out", tmp_path / "out", "--course", toy_copy.root)
    assert ended.returncode == 2 and "The reference fails its own checks" in ended.stderr
    assert "that is no 1" in ended.stderr.lower()
    assert not list(tmp_path.glob("out/*.zip")) + list(tmp_path.glob("out/*.csv"))


SCRIPT = """
run = student.script(7, files={"extra.txt": b"more"})
assert run.printed.split()[0] == "6", "it should print 6."
assert run.files == {"bases.txt": b"ACGT\\nTTGA\\n"}"""


@pytest.mark.parametrize(
    ("changes", "passes"),
    [
        ({"other.py": "import sys; assert sys.argv[1:] == ['7'] and open('extra.txt').read()"}, 1),
        ({"sums.py": "def total(v): return 0"}, 1),
        ({"other.py": "raise SystemExit(3)"}, 0),
    ],
)
def test_a_script_is_run_with_its_arguments_and_right_parts(
    launcher, toy_copy, hand_in, changes, passes
):
    edited(toy_copy, "assignment.toml", lambda text: text + '"other.py" = ["total"]\n')
    toy = write_check(toy_copy, "test_script", "other.py", SCRIPT.replace("\n", "\n    "))
    result = Grader(launcher, toy).grade(hand_in(changes))
    assert ("other.py" not in lost(result)) == passes


def test_a_figure_that_is_only_shown_is_in_the_report_and_earns_nothing(
    launcher, toy_copy, hand_in
):
    toy = write_check(toy_copy, "test_figure", "largest", "student.figure([1])")
    code = "import matplotlib.pyplot as plt\ndef largest(v): plt.plot(v); plt.show()"
    result = Grader(launcher, toy, pictures=True).grade(hand_in({"sums.py": code}))
    (row,) = (row for row in result.rows if row.pictures)
    assert row.score == 0 and "does not return it" in row.hint
