import html
import re
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.classroom.marking import publishing
from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import EVERYONE, TOTAL, Override
from autograder.classroom.site.live.queues import Queue, Queues
from autograder.classroom.site.overview import Overview
from autograder.classroom.site.pages import report_page
from autograder.errors import Refused
from autograder.reports.html import render_html
from tests.site.support import CAPITALS, RIGHT, grade, upload

CHECK = "Measures either case"


def report(cohort, student, **options):
    return html.unescape(report_page(cohort, cohort.standing(student), **options))


def headings(page):
    marks = re.findall(r'<h2[^>]*><span class="marks">([^</]+)', page)
    return [float(each.replace("−", "-")) for each in marks]


@pytest.fixture(scope="module")
def long_lived(graded, tmp_path_factory):
    """Each example goes on from where the last one left it."""
    with Cohort(shutil.copytree(graded, tmp_path_factory.mktemp("cohort") / "out")) as cohort:
        for question in cohort.paper.written:
            Staff(cohort, "Ann").mark(cohort.authors, question, full=True)
        yield cohort, Queues(cohort)


STUDENTS = st.sampled_from([["cytosine"], ["thymine"], ["adenine"]])
SHARES = st.sampled_from([0, 0.25, 0.5, 1])
OVERRIDDEN = st.sampled_from([("gc_content", "", 7), ("gc_content", CHECK, 3), ("Q1b", "", 3)])


def lift_overrides(cohort, who, scope, question):
    for entry in cohort.log.in_force(Override, scope):
        if entry.decision.question == question:
            Staff(cohort, who).lift(entry.order)


@settings(max_examples=25)
@given(STUDENTS, st.booleans(), OVERRIDDEN, SHARES, SHARES, st.sampled_from([None, None, 5]))
def test_headings_add_up_to_the_total(long_lived, who, for_all, what, share, bonus, total):
    (cohort, _), (question, check, worth) = long_lived, what
    with suppress(Refused):  # as it would change nothing
        Staff(cohort, "Ann").override(
            None if for_all else who, question, share * worth, "Fair", check
        )
    Staff(cohort, "Ann").mark(who, "Q1c", adjustment=share)
    Staff(cohort, "Ann").bonus(None, bonus, "A typo")
    lift_overrides(cohort, "Ann", who[0], TOTAL)
    if total is not None:
        Staff(cohort, "Ann").override(who, TOTAL, total, "Agreed")
    found = headings(report(cohort, who[0]))
    assert sum(found) == pytest.approx(cohort.standing(who[0]).total)
    assert 0 <= found[0] <= 9 and 0 <= found[1] <= 3


@settings(max_examples=25)
@given(STUDENTS, st.sampled_from(["mark", "withdraw", "undo", "override", "lift"]))
def test_a_queue_that_is_kept_in_step_equals_a_new_one(long_lived, who, step):
    cohort, queues = long_lived
    if step == "mark":
        Staff(cohort, "Ben").mark(who, "Q1c")
    elif step == "withdraw":
        Staff(cohort, "Ben").withdraw(who, "Q1c")
    elif step == "override":
        Staff(cohort, "Ben").override(None, "Q1c", 1, "Unfair")
    elif step == "lift":
        lift_overrides(cohort, "Ben", EVERYONE, "Q1c")
    else:
        own = (each for each in cohort.log.actions if each.who == "Ben" and not each.undoes)
        for last in [each for each in own if not cohort.log.is_undone(each.id)][-1:]:
            cohort.log.undo(last.id, "Ben")
    queues.catch_up()
    assert queues.of["Q1c"].unmarked == Queue(cohort, "Q1c").unmarked


def test_a_report_starts_with_what_was_lost_and_shows_the_rubric_once_published(cohort):
    mechanism, _ = cohort.criteria("Q1b")
    Staff(cohort, "Ann").mark(["cytosine"], "Q1b", [mechanism.id], adjustment=-1)
    page = report(cohort, "cytosine")
    lost = re.findall(r'−([\d.]+)</td><td><a href="#(.*?)">(.*?)<', page)
    assert [(points, name) for points, _, name in lost] == [
        ("3", "gc_content"),
        ("2", "Written question 1b"),
        ("1", "plot_gc"),
    ]
    assert all(f'id="{anchor}"' in page for _, anchor, _ in lost)
    assert "mechanism" not in page and "gattacagcg" not in page
    publishing.publish(cohort, "Ann", True)
    page = report(cohort, "cytosine")
    assert "✓ +2</strong> Names a mechanism" in page and "✗ 0 of 1</strong> Gives evidence" in page


def test_a_report_acknowledges_a_pdf(cohort):
    assert "Handed in for staff to read: README.problem1.pdf" in report(cohort, "alanine")


def test_a_groups_report_has_nothing_that_is_one_members_own(cohort):
    Staff(cohort, "Ann").credit(["cytosine"], "gc_content", 6, "A slip")
    Staff(cohort, "Ann").override(["cytosine"], "Q1b", 3, "Illness")
    Staff(cohort, "Ann").bonus(["cytosine"], 1, "A talk")
    page = report(cohort, "cytosine", shared=True)
    assert "A slip" in page and headings(page) == [4, 2]
    assert not any(word in page for word in ("cytosine", "Illness", "A talk"))


def test_time_outs_and_modules_that_do_not_load_need_attention(cohort):
    items = {
        item.text: [each.id for each in item.students] for item in Overview(cohort).attention()
    }
    assert items["gc_content ran out of time."] == ["thymine"]
    assert [who for text, who in items.items() if "does not load" in text] == [["uracil"]]


def test_a_module_that_cannot_be_loaded_at_all_needs_attention_but_a_stub_does_not(tmp_path):
    stub = "def gc_content(sequence):\n    raise NotImplementedError\n"
    two_versions = {"x/composition.py": RIGHT.encode(), "y/composition.py": CAPITALS.encode()}
    works = {"a": two_versions, "b": upload(stub)}
    with Cohort(grade(tmp_path, works)) as cohort:
        [item] = (each for each in Overview(cohort).attention() if "not load" in each.text)
    assert item.text.startswith("composition.py") and [s.id for s in item.students] == ["a"]


def test_solution_markers_and_identical_output_open_side_by_side(graded):
    marked, path = re.findall(r'href="(pairs/.*?)"', (graded / "similarity.html").read_text())
    assert "solution markers" in (graded / marked).read_text()
    page = (graded / path).read_text()
    assert page.count("<i>1</i>ACGTTGCA") == 2 and "adenine" in page and "cytosine" in page


def test_a_report_of_public_checks_alone_gives_worth_and_no_marks(cohort):
    result = cohort.details("cytosine").result
    assert "Where points were lost" in render_html(result)
    public = {"rows": [row for row in result.rows if not row.hidden]}
    page = render_html(result.model_copy(update=public | {"hidden_points": {2: {"gc_content": 3}}}))
    assert "worth 3" in page and "has hidden checks only" in page
    assert "Where points were lost" not in page and "4/4" not in page
