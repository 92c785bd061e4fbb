"""A class is a history of attempts, and a decision belongs to what its maker saw."""

import html
import re
import shutil
from contextlib import ExitStack

import pytest

from autograder.classroom.batch import record
from autograder.classroom.batch.grading import Batch
from autograder.classroom.marking import publishing
from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.model.log import Clash
from autograder.classroom.outputs import write_outputs
from autograder.classroom.run import open_class, run_class
from autograder.classroom.settings import Options
from autograder.classroom.site.overview import Overview
from autograder.classroom.site.pages import report_page
from autograder.errors import Refused
from tests.classroom.support import PARTLY, RIGHT, columns, reword, work, write_course, zipped

HIDDEN = "Measures either case"
RULES = 'due = "2027-03-04 23:59"\ntime_zone = "UTC"\nlate_percent_per_day = 5\n'
ON_TIME, DAY_LATE, TEN_DAYS_LATE = "2027-03-04 12:00", "2027-03-05 00:30", "2027-03-14 12:00"
TIED = {"ann/a/composition.py": RIGHT, "ann/b/composition.py": PARTLY} | work("bo/")
ANOTHER_WAY = b"def gc_content(s):\n    return (s.count('G') + s.count('C')) / len(s)\n"


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "course")


@pytest.fixture
def give(course, out, tmp_path):
    """Grades a download, or none, and gives full marks to every answer that waits."""
    out.mkdir()
    with ExitStack() as opened:

        def give(files=None, policy=None, at=None, name="download", marks=True, **options):
            download = files and tmp_path / f"{name}.zip"
            if files:
                download.write_bytes(zipped(files))
            if policy is not None:
                (out / "policy.toml").write_text(policy)
            if at:
                (out / "roster.csv").write_text(f"id,submitted\nann,{at}\n")
            options = Options("gc", download, out, course=course, **options)
            cohort = opened.enter_context(run_class(options).cohort)
            for question in cohort.paper.written if marks else ():
                if left := [s for s in cohort.authors if question in cohort.standing(s).pending]:
                    Staff(cohort, "Ann").mark(left, question, full=True)
            return cohort

        yield give


def total(cohort, student="ann"):
    return cohort.standing(student).total


def settle(cohort, keep, student="ann"):
    (lapse,) = cohort.standing(student).lapses
    return Staff(cohort, "Bo").settle_lapse(student, lapse.entry.order, keep)


def attention(cohort):
    return " ".join(item.text for item in Overview(cohort).attention())


def report(cohort, student="ann"):
    return html.unescape(report_page(cohort, cohort.standing(student)))


def ids(cohort):
    return [each.id for each in cohort.register.attempts("ann")]


@pytest.mark.parametrize("how", ["site", "policy", "policy, in the same run"])
@pytest.mark.parametrize(("keep", "right"), [(True, 0), (False, 10)])
def test_an_absent_students_zero_lapses_when_their_work_arrives(give, out, how, keep, right):
    (out / "roster.csv").write_text("id\nann\nbo\n")
    cohort, zero = give(work("bo/")), 'override = [{ student = "ann", points = 0, reason = "No" }]'
    if how == "site":
        Staff(cohort, "Bo").override(["ann"], "", 0, "Nothing was handed in")
    elif how == "policy":
        assert total(give(policy=zero)) == 0
    cohort = give(work("ann/"), policy=None if how == "site" else zero)
    assert total(cohort) is None and "when no work counted" in attention(cohort)
    settle(cohort, keep)
    assert total(cohort) == total(give(work("ann/"))) == right


@pytest.mark.parametrize("check", ["", HIDDEN])
def test_an_appeal_is_no_cap(give, check):
    cohort = give(work("ann/", PARTLY))
    Staff(cohort, "Bo").override(["ann"], "gc_content", 2, "Appeal", check)
    raised = total(cohort)
    unrelated = PARTLY + b"\ndef spare():\n    return 1\n\nprint(spare())\n"
    assert total(give(work("ann/", unrelated))) == raised == (7 if check else 6)
    cohort = give(work("ann/", RIGHT))
    assert total(cohort) is None
    settle(cohort, keep=False)
    assert total(cohort) == 10
    Staff(cohort, "Bo").withdraw_attempt("ann", ids(cohort)[-1])
    assert total(cohort) == raised


@pytest.mark.parametrize("other", [("'GC'", "'CG'"), ("s.count", "s[:].count")])
def test_a_function_is_judged_with_its_helpers_and_constants(give, other):
    code = "BASES = 'GC'\ndef count(s):\n    return sum(map(s.count, BASES))\n"
    code += "def gc_content(s):\n    return count(s) / len(s)\n"
    Staff(give(work("ann/", code.encode())), "Bo").credit(["ann"], "gc_content", 4, "Case")
    cohort = give(work("ann/", code.replace(*other).encode()))
    assert total(cohort) is None and not cohort.standing("ann").remarks


def test_a_time_of_hand_in_is_for_one_attempt(give):
    entry = RULES + '[[submitted]]\nstudent = "ann"\nat = "%s"'
    assert total(give(work("ann/", PARTLY), entry % DAY_LATE)) == 4.75
    cohort = give(work("ann/"))
    assert total(cohort) is None and "another attempt" in attention(cohort)
    assert total(give(policy=entry % TEN_DAYS_LATE)) == 5


def test_a_release_is_for_one_attempt(give):
    policy = '[[release]]\nstudent = "ann"'
    assert total(give(TIED, policy)) == 4
    cohort = give(TIED | {"ann/b/composition.py": ANOTHER_WAY})
    assert total(cohort) is None and "The total waits for staff" in report(cohort)
    Staff(cohort, "Bo").release("ann")
    assert "Total: 4 of 10" in report(cohort) and "waits for staff" not in report(cohort)


def test_an_entry_that_leaves_the_policy_is_lifted_and_may_come_back(give):
    entry = 'override = [{ student = "ann", points = 1, reason = "Copied" }]'
    assert total(give(work("ann/"), entry)) == 1
    assert [total(give(policy=each)) for each in ("", entry, entry, "")] == [10, 1, 1, 10]


def test_a_latecomer_alone_changes_nobody_else(give, out):
    write_outputs(give(work("ann/") | work("bo/", PARTLY), published=True))
    before = (out / "reports/ann.html").read_text()
    write_outputs(give(work("cy/", ANOTHER_WAY, b"## 1b\nLate.\n## 1c\nFrankia."), name="late"))
    assert columns(out, "total") == {"ann": ("10",), "bo": ("5",), "cy": ("5",)}
    assert (out / "reports/ann.html").read_text() == before


def test_the_better_attempt_can_count(give):
    nearly = work("ann/", RIGHT, b"## 1b\nNo idea.\n## 1c\nStreptomyces.\n")
    cohort = give(nearly, RULES, at=ON_TIME)
    Staff(cohort, "Ann").mark(["ann"], "Q1b", points=1)
    cohort = give(work("ann/"), at=TEN_DAYS_LATE)
    assert total(cohort) == 5
    choice = Staff(cohort, "Bo").choose("ann", ids(cohort)[0])
    assert total(cohort) == 8 and "attempt 1 of 2" in report(cohort)
    cohort.log.undo(choice.id, "Bo")
    assert total(give(policy=RULES + 'attempt = "best"')) == 8


def test_the_best_is_final_once_nothing_pending_could_beat_it(give):
    cohort = give(work("ann/"), 'attempt = "best"')
    Staff(cohort, "Ann").mark(["ann"], "Q1b", points=2)
    cohort = give(work("ann/", write_up=b"## 1b\nNew.\n## 1c\nStreptomyces.\n"), marks=False)
    assert cohort.standing("ann").pending == ["Q1b"]
    Staff(cohort, "Ann").mark(["ann"], "Q1b", points=1)
    assert (total(cohort), cohort.answer("ann", "Q1b").text) == (9, "Mutation bias.")
    assert total(give(work("ann/", PARTLY, b"## 1b\nNewer."), marks=False)) == 9
    assert total(give({"ann.zip": b"cut short"})) is None  # it might be worth 10


def test_nothing_counts_after_closing_unless_it_is_extended(give):
    rules = RULES + 'closes = "2027-03-10 23:59"\n'
    assert give(work("ann/"), rules, at=TEN_DAYS_LATE).standing("ann").status == "after closing"
    cohort = give(work("ann/", PARTLY), at=ON_TIME)
    assert total(cohort) == 5
    extension = 'extension = [{ student = "ann", due = "2027-03-08 23:59" }]'
    assert total(give(policy=rules + extension)) == 7


def test_which_uploads_are_new_attempts(give, out):
    first, second = work("ann/", PARTLY), work("ann/")
    logged = len(give(first).log.actions)
    assert len(give(first).log.actions) == logged
    stored = len(list((out / "attempts").glob("*/*")))
    give(second, name="email")
    assert len(list((out / "attempts").glob("*/*"))) == stored + 2  # the module, and the listing
    cohort = give(first)  # the first command, run again
    assert (len(ids(cohort)), total(cohort)) == (2, 10)
    cohort = give(first, name="later")
    assert (len(ids(cohort)), total(cohort)) == (3, 5) and "come again" in attention(cohort)
    assert len(ids(give(first, name="later", at=ON_TIME))) == 3
    assert len(ids(give(first, name="later", at=DAY_LATE))) == 4


def test_a_download_that_was_given_by_mistake_is_withdrawn(give, out):
    give(work("ann/") | work("bo/"))
    wrong = work("ann/", PARTLY) | work("bo/") | work("stranger/", PARTLY, b"Other.")
    cohort = give(wrong)
    withdrawal = Staff(cohort, "Bo").withdraw_download(2)
    assert "was withdrawn" in give(wrong).notices[0]
    assert columns(out, "total") == {"ann": ("10",), "bo": ("10",)}
    cohort.log.undo(withdrawal.id, "Bo")
    assert [each.total for each in cohort.standings()] == [5, 10, 5]


def test_someone_who_was_never_in_the_group_loses_its_upload(give, out):
    (out / "roster.csv").write_text("id\nann\nbo\n")
    (out / "groups.csv").write_text("id,group\nann,red\nbo,red\n")
    assert total(give(work("ann/")), "bo") == 10
    (out / "groups.csv").write_text("id,group\nann,red\nbo,blue\n")
    cohort = give(work("ann/"))
    assert (total(cohort), cohort.standing("bo").status) == (10, "no upload")


@pytest.mark.parametrize("download", [work("ann/"), work("cy/")])
def test_a_groups_earlier_work_waits_for_one_who_has_left_it(give, out, download):
    (out / "roster.csv").write_text("id\nann\nbo\ncy\n")
    (out / "groups.csv").write_text(together := "id,group\nann,red\nbo,red\n")
    give(work("ann/", PARTLY))
    assert total(give(work("ann/")), "bo") == 10
    (out / "groups.csv").write_text("id,group\nann,red\nbo,\n")
    for _ in range(2):
        cohort = give(download)
        assert (total(cohort), total(cohort, "bo")) == (10, None)
        assert "has left" in attention(cohort)
    (out / "groups.csv").write_text(together)
    assert total(give(download), "bo") == 10


def test_a_group_has_its_uploaders_time_and_a_members_own_entry_wins(give, out):
    (out / "roster.csv").write_text(f"id,submitted\nann,{DAY_LATE}\nbo,\n")
    (out / "groups.csv").write_text("id,group\nann,red\nbo,red\n")
    assert total(give(work("ann/"), RULES), "bo") == 9.5
    entry = '[[override]]\nstudent = "{}"\nquestion = "{}"\npoints = {}\nreason = "So"\n'
    cohort = give(policy=entry.format("red", "Q1b", 0) + entry.format("bo", "1B", 2))
    assert (total(cohort), total(cohort, "bo")) == (7, 9)
    with pytest.raises(Refused, match="two entries"):
        give(policy=entry.format("bo", "Q1b", 0) + entry.format("bo", "1B", 2))


def test_a_rosters_time_is_not_taken_for_files_that_came_later(give):
    assert total(give(work("ann/", PARTLY), RULES, ON_TIME)) == 5
    for _ in range(2):
        cohort = give(work("ann/"))
        assert total(cohort) is None and "No time is known" in attention(cohort)
    cohort = give(work("ann/"), at=TEN_DAYS_LATE)
    assert (total(cohort), len(ids(cohort))) == (5, 2)
    assert cohort.standing("ann").lateness.days == 10


def test_a_latecomer_with_two_versions_is_one_student(give):
    give(work("ann/") | work("bo/"))
    cohort = give({"ann.zip": zipped({"a/composition.py": RIGHT, "b/composition.py": PARTLY})})
    assert (total(cohort), total(cohort, "bo")) == (None, 10) and cohort.standing("ann").holds


def test_moves_are_from_before_the_run_though_the_site_writes_meanwhile(give, monkeypatch):
    site, grade = give(work("ann/", PARTLY)), Batch.grade
    write_outputs(site)
    monkeypatch.setattr(Batch, "grade", lambda batch: (write_outputs(site), grade(batch)))
    (move,) = give(work("ann/")).snapshot.moves
    assert move.change == "score 1 → 6; total 5 → 10; in gc_content"


def test_lifting_says_what_it_did_and_is_done_once(give):
    cohort = give(work("ann/", PARTLY))
    staff = Staff(cohort, "Bo")

    def lift(action):
        order = cohort.log.entries_of(action)[-1].order
        what = staff.lift(order).what
        with pytest.raises(Refused, match="no longer in force"):
            staff.lift(order)
        return what

    credit = staff.credit(["ann"], "gc_content", 4, "Close")
    assert lift(credit) == "Lifted the comment on gc_content of ann"
    assert lift(staff.withdraw_attempt("ann", *ids(cohort))) == "Restored attempt 1 of ann"
    assert (lift(staff.withdraw_download(1)), total(cohort)) == ("Restored download 1", 8)


def test_decisions_outlast_a_grader_that_reads_the_same_code_anew(give, monkeypatch, course, out):
    """The digest of a function depends on what the grader finds it to use."""
    Staff(give(work("ann/", PARTLY)), "Bo").credit(["ann"], "gc_content", 4, "Close")
    monkeypatch.setattr(record, "_passages", lambda source, by_method: [(set(), f"{source} ")])
    reword(course / "solutions/gc/checks/test_hidden.py", "gattacagcg", "gattacaggc")
    for _ in range(2):
        cohort = give()
        assert total(cohort) == 8 and "Close" in report(cohort)
        cohort.close()
        (out / ".state.sqlite").unlink()
    assert total(give(work("ann/", ANOTHER_WAY))) is None


STRICTER = (
    '"gattacagcg", returns=0.5)',
    '"gattacagcg", returns=0.5)\n    student.expect("", returns=0)',
)


@pytest.mark.parametrize("accept", ["site", "--regrade"])
def test_a_published_total_does_not_fall_until_staff_accept_it(give, out, course, accept):
    cohort = give(work("ann/"))
    archived = set(out.glob("attempts/*/*"))
    publishing.publish(cohort, "Bo", True)
    assert set(out.glob("attempts/*/*")) == archived  # or else the page would wait
    write_outputs(cohort)
    cohort.close()
    (out / ".state.sqlite").unlink()
    reword(course / "solutions/gc/checks/test_hidden.py", *STRICTER)
    reword(course / "solutions/gc/composition.py", "len(sequence)", "(len(sequence) or 1)")
    cohort = give()
    assert (total(cohort), cohort.standing("ann").regraded.total) == (10, 5)
    assert "10 → 5" in (out / "index.html").read_text()
    assert "first given" in report(cohort) and "failed</span>" not in report(cohort)
    if accept == "site":
        archived = set(out.glob("attempts/*/*"))
        action = publishing.accept_regrade(cohort, "Bo")
        assert set(out.glob("attempts/*/*")) == archived
        assert total(cohort) == total(give()) == 5
        cohort.log.undo(action.id, "Bo")
        assert total(cohort) == 10
    else:
        assert total(give(regrade=True)) == total(give()) == 5


def test_a_published_total_may_rise_and_outlasts_a_broken_check(give, course):
    hidden = course / "solutions/gc/checks/test_hidden.py"
    assert total(give(work("ann/", PARTLY), published=True)) == 5
    reword(hidden, "gattacagcg", "GATTACAGCG")
    assert total(give()) == 10
    hidden.write_text(hidden.read_text() + "    assert {0.5: 1}[student.call('ga')]\n")
    assert total(give()) == 10
    cohort = give(regrade=True)
    assert total(cohort) == 10
    assert "a regrade gives none" in attention(cohort) and "--regrade" not in attention(cohort)
    with pytest.raises(Refused, match="nothing to accept"):
        publishing.accept_regrade(cohort, "Bo")


def test_damaged_files_in_the_archive_give_no_zero_and_are_mended(give, out):
    give(work("ann/")).close()
    (out / ".state.sqlite").write_bytes(b"no database" * 100)
    next((out / "attempts").glob("*/*")).write_bytes(b"damaged")
    assert "give the download again" in give().standing("ann").why_no_total
    assert total(give(work("ann/"))) == 10


def lose(path, older):
    path.unlink()


def put_back(path, older):
    path.write_bytes(older)


def change_a_byte(path, older):
    path.write_bytes(path.read_bytes().replace(b"Copied", b"Copie\xff"))


@pytest.mark.parametrize("harm", [lose, put_back, change_a_byte])
def test_a_harmed_log_stops_every_total_until_staff_act(give, out, harm):
    path = out / "decisions.sqlite"
    cohort = give(work("ann/"))
    older = path.read_bytes()
    Staff(cohort, "Bo").override(["ann"], "", 0, "Copied")
    write_outputs(cohort)
    cohort.close()
    latest = path.read_bytes()
    harm(path, older)
    (out / ".state.sqlite").unlink()
    for attempt in (lambda: give(work("ann/")), lambda: open_class(out), give):
        with pytest.raises(Refused, match="--start-afresh"):
            attempt()
    assert columns(out, "total") == {"ann": ("0",)}
    path.write_bytes(latest)
    with open_class(out) as cohort:
        assert total(cohort) == 0
    harm(path, older)
    assert total(give(work("ann/"), start_afresh=True, marks=False)) == total(give()) == 10


def test_a_folder_put_back_beside_a_newer_sheet_stops_too(give, out, tmp_path):
    give(work("ann/"), marks=False).close()
    older = shutil.copytree(out, tmp_path / "older", ignore=shutil.ignore_patterns("marks.csv"))
    cohort = give()
    write_outputs(cohort)
    cohort.close()
    shutil.copytree(older, out, dirs_exist_ok=True)
    for attempt in (give, lambda: open_class(out)):
        with pytest.raises(Refused, match=r"marks\.csv.*--start-afresh"):
            attempt()
    assert total(give(start_afresh=True, marks=False)) == total(give(marks=False)) == 10


def test_decisions_of_different_kinds_do_not_replace_each_other(give):
    cohort = give(work("ann/", PARTLY))
    Staff(cohort, "Bo").credit(["ann"], "gc_content", None, "Mind the case")
    assert "Mind the case" in report(cohort) and "is set to" not in report(cohort)
    Staff(cohort, "Bo").override(["ann"], "gc_content", 1, "Appeal", HIDDEN)
    for _ in range(2):
        Staff(cohort, "Bo").bonus(["ann"], 1, "A typo")
    assert total(cohort) == 8 and "Mind the case" in report(cohort)


def test_a_decision_that_would_change_nothing_says_so(give):
    cohort = give(work("ann/", PARTLY))
    Staff(cohort, "Bo").credit(["ann"], "gc_content", 4, "Only the case")
    with pytest.raises(Refused, match=r"change nothing.*Staff give gc_content 4"):
        Staff(cohort, "Bo").override(["ann"], "gc_content", 0.5, "Appeal", HIDDEN)
    Staff(cohort, "Bo").override(["ann"], "", 3, "Agreed")
    with pytest.raises(Refused, match=r"for ann\. The total is set to 3"):
        Staff(cohort, "Bo").override(["ann"], "gc_content", 6, "Appeal")
    with pytest.raises(Refused, match=r"for ann\. The total is set to 3"):
        Staff(cohort, "Bo").bonus(["ann"], 1, "A talk")
    assert "changes no mark" in Staff(cohort, "Bo").bonus(None, 1, "A typo").what
    for question in ("", "gc_content"):
        entry = f'[[override]]\nstudent = "ann"\nquestion = "{question}"\npoints = 5\nreason = "So"'
        assert "changes nothing" in attention(give(policy=entry))


def test_the_second_of_two_markers_is_shown_both_decisions(give):
    cohort = give(work("ann/", PARTLY))
    first = Staff(cohort, "Bo", []).credit(["ann"], "gc_content", 4, "Close")
    with pytest.raises(Clash, match=r"Bo .*Gave 4 .*Gave 2"):
        Staff(cohort, "Cy", []).credit(["ann"], "gc_content", 2, "Far")
    Staff(cohort, "Cy", [first.tag]).credit(["ann"], "gc_content", 2, "Far")
    assert total(cohort) == 6


def test_a_report_follows_an_appeal(give, out):
    cohort = give(work("ann/", PARTLY) | work("bo/", PARTLY), published=True)
    Staff(cohort, "Ann").mark(["ann"], "Q1b")
    assert re.search(f"Fix first.*{HIDDEN}", report(cohort)) and "✗" in report(cohort)
    Staff(cohort, "Bo").override(["ann"], "gc_content", 5, "Appeal", HIDDEN)
    Staff(cohort, "Bo").override(["ann"], "Q1b", 3, "Appeal")
    page = report(cohort)
    assert "5/5" in page and not re.search("Fix first|points were lost|failed</span>|✗", page)
    Staff(cohort, "Bo").override(None, "Q1c", 0, "Unfair")
    write_outputs(cohort)
    assert (out / "index.html").read_text().count("(override)") == 1


def test_a_report_starts_at_the_smallest_failing_call(give, course):
    hidden = course / "solutions/gc/checks/test_hidden.py"
    reword(hidden, '"gattacagcg"', '"gattacagcg" * 70')
    reword(hidden, "points=5", "points=4")
    small = (
        '@check("gc_content", points=1, problem=1)\ndef test_small(student):\n    "Takes one."\n'
    )
    hidden.write_text(hidden.read_text() + small + '    student.expect("g", returns=1)\n')
    page = report(give(work("ann/", PARTLY), published=True))
    assert set(re.findall('href="#(gc.*?)"', page)) == {"gc_content-Takes-one"}


def test_an_excused_student_has_no_total_and_nothing_waits(give, out):
    cohort = give(work("ann/"), 'excused = [{ student = "ann", reason = "Illness" }]', marks=False)
    assert columns(out, "status", "total") == {"ann": ("excused", "")}
    assert not attention(cohort) and "Excused: Illness." in report(cohort)
    assert total(give(policy="")) == 10


def test_an_override_of_a_typed_answer_is_about_that_answer_alone(give, course):
    source = course / "solutions/gc"
    reword(source / "checks/test_hidden.py", "points=5", "points=4")
    with (source / "assignment.toml").open("a") as manifest:
        manifest.write('answers = { p1a = { ask = "1a." }, p1d = { ask = "1d." } }\n')
    (source / "answers.toml").write_text("p1a = 0.25\np1d = 0.75\n")
    with (source / "checks/test_hidden.py").open("a") as checks:
        for key in ("p1a", "p1d"):
            checks.write(
                f'@check("answers.toml", points=0.5, problem=1)\ndef test_{key}(student):\n'
            )
            checks.write(f'    "{key}."\n    student.answers_are_right("{key}")\n')

    def typed(first, second):
        return give(work("ann/") | {"ann/answers.toml": f"p1a = {first}\np1d = {second}".encode()})

    Staff(typed(0.4, 3), "Bo").override(["ann"], "answers.toml", 0.25, "Close", "p1a")
    assert [total(typed(0.4, 0.75)), total(typed(9, 0.75))] == [9.75, None]
