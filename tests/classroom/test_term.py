"""Several classes as a term: who is who, what is summed, and where slip days go."""

import shutil
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Extension
from autograder.classroom.model.standing import Standing
from autograder.classroom.model.summaries import CheckScore, Outcome, Summary
from autograder.classroom.names import Student
from autograder.classroom.run import run_class
from autograder.classroom.settings import Options
from autograder.classroom.site.overview import Overview
from autograder.classroom.term import run_term
from autograder.errors import Refused
from autograder.files import write_tree
from autograder.result import Status
from tests.classroom.support import (
    COURSE,
    PARTLY,
    RIGHT,
    columns,
    enter_marks,
    gradebook,
    read,
    zipped,
)
from tests.support import autograder

DUE = {"one": 1, "two": 10, "three": 20}  # days of March
POLICY = 'due = "2027-03-{:02} 23:59"\ntime_zone = "America/New_York"\nlate_percent_per_day = 10\n'
MANIFEST = (
    'title = "GC"\norder = 1\nproblems = [{ number = 1, title = "GC" }]\n'
    'modules = { "composition.py" = ["gc_content"] }\n'
)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Three assignments of 6 points, with nothing to mark."""
    root = tmp_path_factory.mktemp("term")
    files = {name: text.encode() for name, text in COURSE.items() if name != "rubric.toml"}
    for name in DUE:
        write_tree(root / "solutions" / name, files | {"assignment.toml": MANIFEST.encode()})
    return root


class Classes:
    def __init__(self, course, folder):
        self.course, self.folder, self.downloads = course, folder, 0

    def grade(self, name, files, policy="", roster=None, out=None):
        self.downloads += 1
        out, download = self.folder / (out or name), self.folder / f"{self.downloads}.zip"
        write_tree(out, {"policy.toml": policy.encode()})
        write_tree(out, {"roster.csv": roster.encode()} if roster else {})
        download.write_bytes(zipped(files))
        run_class(Options(name, download, out, course=self.course)).cohort.close()

    def hand_in(self, name, days_late, code=RIGHT, policy=""):
        roster = "id,submitted\n" + "".join(
            f"{id},2027-03-{DUE[name] + days_late[id]:02} 12:00\n"
            if id in days_late
            else f"{id},\n"
            for id in ("ann", "bo")
        )
        files = {f"{id}/composition.py": code for id in days_late}
        self.grade(name, files, POLICY.format(DUE[name]) + policy, roster)

    def term(self, slip_days=None, names=None):
        policy = None if slip_days is None else self.folder / "term.toml"
        if policy:
            policy.write_text(f"slip_days = {slip_days}")
        folders = [self.folder / name for name in names or reversed(DUE)]
        run_term([each for each in folders if each.exists()], self.folder / "term", policy)
        return gradebook(self.folder / "term")

    def ann(self, slip_days=3):
        row = self.term(slip_days)["ann"]
        totals = [row[name] for name in DUE if name in row]
        assert totals == [
            gradebook(self.folder / n)["ann"]["total"] or row[n] for n in DUE if n in row
        ]
        return totals, int(row["slip_days_used"])

    def open(self, name):
        return Cohort(self.folder / name)


@pytest.fixture
def classes(course, tmp_path):
    return Classes(course, tmp_path)


@pytest.fixture(scope="module")
def late_folder(course, tmp_path_factory):
    classes = Classes(course, tmp_path_factory.mktemp("late"))
    for name in DUE:
        classes.hand_in(name, {"ann": 2, "bo": 0})
    return classes.folder


@pytest.fixture
def late(course, late_folder, tmp_path):
    """Ann is two days late with each assignment."""
    classes = Classes(course, shutil.copytree(late_folder, tmp_path / "late"))
    classes.downloads = len(DUE)
    return classes


def test_days_go_in_the_order_of_the_deadlines_and_only_once(late):
    assert late.ann() == (["6", "5.4", "4.8"], 3)
    logs = [(late.folder / name / "decisions.sqlite").read_bytes() for name in DUE]
    assert late.ann() == late.ann(None) == (["6", "5.4", "4.8"], 3)
    assert logs == [(late.folder / name / "decisions.sqlite").read_bytes() for name in DUE]
    late.hand_in("two", {"bo": 0})
    assert late.ann(None) == (["6", "5.4", "4.8"], 3)
    assert "1 slip day" in (late.folder / "two/reports/ann.html").read_text()
    assert late.ann(0) == (["4.8"] * 3, 0)


def test_a_resubmission_takes_days_and_its_withdrawal_gives_them_back(late):
    late.ann()
    late.hand_in("one", {"ann": 3}, RIGHT + b"# again")
    assert late.ann() == (["6", "4.8", "4.8"], 3)
    with late.open("one") as cohort:
        Staff(cohort, "Di").withdraw_attempt("ann", cohort.standing("ann").attempt_id)
    assert late.ann() == (["6", "5.4", "4.8"], 3)


@pytest.mark.parametrize(
    ("entry", "first", "rest"),
    [
        ('[[extension]]\nstudent = "ann"\ndue = "2027-03-02 23:59"', "6", ["6", "4.8"]),
        ('[[extension]]\nstudent = "ann"\ndue = "2027-03-09 23:59"', "6", ["6", "5.4"]),
        ('[[excused]]\nstudent = "ann"', "EX", ["6", "5.4"]),
        ('[[override]]\nstudent = "ann"\npoints = 1\nreason = "Copied"', "1", ["6", "5.4"]),
    ],
)
def test_what_staff_decide_frees_days(late, entry, first, rest):
    late.ann()
    late.hand_in("one", {"ann": 2}, policy=entry)
    assert late.ann() == ([first, *rest], 3)
    report = (late.folder / "one/reports/ann.html").read_text()
    assert ("3 March 2027, 23:59 EST: 1 slip day after an extension" in report) == (
        "03-02" in entry
    )


@pytest.mark.parametrize(
    ("policy", "days_late", "expected"),
    [
        ("late_percent_at_most = 20\n", 6, (["4.8"], 0)),
        ('attempt = "best"\n', 2, (["6"], 0)),
        ('closes = "2027-03-02 23:59"\n', 3, (["6"], 0)),
    ],
)
def test_no_day_is_spent_for_nothing(classes, policy, days_late, expected):
    classes.hand_in("one", {"ann": 0}, policy=policy)
    classes.hand_in("one", {"ann": days_late}, RIGHT + b"# again", policy)
    assert classes.ann() == expected


def test_days_move_the_close_and_go_by_the_clock_when_it_changes(classes):
    classes.hand_in("two", {"ann": 5}, policy='closes = "2027-03-11 23:59"\n')
    assert classes.ann(3) == (["missing"], 0)
    assert classes.ann(4) == (["5.4"], 4)
    assert classes.ann(9) == (["6"], 5)
    assert "15 March 2027, 23:59 EDT" in (classes.folder / "two/reports/ann.html").read_text()


def test_a_class_in_which_days_were_spent_cannot_be_left_out(late):
    late.ann()
    with pytest.raises(Refused, match="give that folder too"):
        late.term(3, ["two", "three"])
    late.term(0, ["one"])
    assert late.term(3, ["two", "three"])["ann"]["three"] == "5.4"


@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from(list(DUE)), st.integers(0, 3), st.integers(0, 7))))
def test_any_run_of_extensions_and_allowances(course, late_folder, tmp_path_factory, steps):
    classes = Classes(course, shutil.copytree(late_folder, tmp_path_factory.mktemp("t") / "late"))
    extended = dict.fromkeys(DUE, 0)
    for name, days, allowed in steps[:4]:
        with classes.open(name) as cohort:
            due = cohort.policy.due.replace(day=DUE[name] + days)
            cohort.log.record("Di", "Extended", [Extension(student="ann", due=due)])
        extended[name], left, totals = days, allowed, []
        for needed in (max(0, 2 - each) for each in extended.values()):
            totals.append(["6", "5.4", "4.8"][max(0, needed - left)])
            left = max(0, left - needed)
        assert classes.ann(allowed) == (totals, allowed - left)


def test_only_final_totals_are_summed_and_an_excuse_counts_for_nothing(classes):
    def work(**code):
        return {f"{id}/composition.py": each for id, each in code.items()}

    classes.grade("one", work(ann=RIGHT, bo=RIGHT, cy=RIGHT, di=RIGHT, ed=PARTLY))
    policy = '[[excused]]\nstudent = "ann"\n'
    held = {"di/composition.py": b"", "di/rest.ipynb": b"{"}
    classes.grade("two", work(ann=PARTLY, bo=PARTLY, ed=PARTLY) | held, policy)
    classes.term(names=["one", "two"])
    assert columns(
        classes.folder / "term", "two", "total", "out_of", "percent_so_far", "notes"
    ) == {
        "ann": ("EX", "6", "6", "100", ""),
        "bo": ("1", "7", "12", "58.3", "Has 58.3% so far. Fell from 100% to 17%."),
        "cy": ("missing", "", "", "100", "Missing two."),
        "di": ("pending", "", "", "100", ""),
        "ed": ("1", "2", "12", "16.7", "Has 16.7% so far."),
    }


def test_a_student_is_known_under_other_ids_and_sections_share_a_column(classes):
    roster = "id,name,email\n1,Ann Example,ann@example.org\n2,Bo Sample,bo@example.org\n"
    files = {"ann@example.org/composition.py": RIGHT, "2/composition.py": PARTLY}
    classes.grade("one", files, roster=roster)
    classes.grade("one", {"cy/composition.py": RIGHT}, out="evening")
    classes.grade("two", {"1/composition.py": RIGHT}, roster=roster)
    assert classes.term(names=["one", "evening", "two", "one"]).keys() == {
        "ann@example.org",
        "2",
        "cy",
    }
    assert sorted(columns(classes.folder / "term", "one", "two").values()) == [
        ("1", "missing"),
        ("6", "6"),
        ("6", "missing"),
    ]


def test_moodle_numbers_its_participants_anew_each_time(classes):
    folder = "{}_{}_assignsubmission_file/composition.py".format
    classes.grade("one", {folder("Ann Example", 1): RIGHT, folder("Bo Sample", 2): PARTLY})
    classes.grade("two", {folder("Ann Example", 2): RIGHT, folder("Bo Sample", 3): PARTLY})
    totals = {row["name"]: row["total"] for row in classes.term().values()}
    assert totals == {"Ann Example": "12", "Bo Sample": "2"}


def test_marks_that_wait_in_a_sheet_are_not_lost(cohort, out, tmp_path):
    enter_marks(out, {("7", "Q1b"): 2})
    (policy := tmp_path / "term.toml").write_text("slip_days = 1")
    run_term([out], tmp_path / "term", policy)
    assert read(cohort)[0] == {("7", "Q1b"): (2, "")}


def test_a_lost_cache_changes_nothing(late):
    before = late.term(3)
    (late.folder / "one/.state.sqlite").unlink()
    assert late.term(3) == before


def test_hardest_questions_name_typed_answers_and_count_like_files_once():
    def check(target, title):
        return CheckScore(target, title, 1, 0, 1, Status.FAILED)

    checks = [check("answers.toml", title) for title in ("3e, in W", "3e, in S", "2.1: the priors")]
    checks += [check(f"{book}.{k}.txt", f"Has order {k}") for book in "ab" for k in (1, 2)]
    checks += [check("dna.txt", "Is DNA"), check("answers.toml", "The mean"), check("fit", "Fits")]
    outputs = [each.target for each in checks if each.target.endswith(".txt")]
    worth = Counter(each.target for each in checks)
    paper = SimpleNamespace(worth=worth, manifest=SimpleNamespace(outputs=outputs))
    scores = [0, 1, 1, 0, 0, 0, 1, 0, 0, 1]
    summary = Summary(outcome=Outcome.GRADED, checks=checks)
    standing = Standing(
        Student("ann", ""), None, summary, checks=scores, points={"dna.txt": 0, "fit": 1}
    )
    overview = Overview(SimpleNamespace(paper=paper, standings=lambda: [standing]))
    assert {each.label: each.share for each in overview.hardest} == {
        "Answer 3e": 0.5,
        "The mean": 0,
        "a.1.txt and 3 like it": 0.25,
        "dna.txt": 0,
    }


def test_the_command_and_its_refusals(late):
    one, out, policy = late.folder / "one", late.folder / "term", late.folder / "term.toml"
    before = (one / "gradebook.csv").read_bytes()
    policy.write_text("slip_days = -1")
    for arguments, cause in [
        ((one, "--out", one), "term's own"),
        ((one, late.folder / "four", "--out", out), "no graded class"),
        ((one, "--out", out, "--policy", policy), "slip_days"),
    ]:
        done = autograder("term", *arguments)
        assert done.returncode == 2 and cause in done.stderr
    assert not out.exists() and (one / "gradebook.csv").read_bytes() == before
    done = autograder("term", one, "--out", out)
    assert (
        done.returncode == 0
        and 'href="../one/reports/ann.html"' in (out / "index.html").read_text()
    )
