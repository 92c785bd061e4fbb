"""Marking zips that a kit packed, in a browser, with careless hands and a second marker."""

import io
import json
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import RubricItem
from autograder.classroom.run import run_class
from autograder.classroom.settings import Options
from autograder.classroom.site.live.queues import alias_of
from autograder.course.assignment import Assignment
from autograder.files import make_zip, write_tree
from autograder.release.kit_files import kit_files
from tests.release.support import python
from tests.site.documents import pasted, pdf, photograph
from tests.site.support import Server, press
from tests.support import COURSE

README, Q = "README.problem1.txt", "Q1.2"
PAGES = (["Contents", "1.2 ....... 2", "2.2 ....... 3"], ["1.2", "Pigeons."], ["2.2", "No."])


def unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def typed(packed, answer):
    return packed | {README: packed[README] + answer.encode()}


def hand_in(out, works):
    folder = out.with_name(f"download-{len(list(out.parent.iterdir()))}")
    write_tree(folder, {f"{student}.zip": make_zip(files) for student, files in works.items()})
    run_class(Options("protease", folder, out)).cohort.close()


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    """The first problem's code, with the figure that its script drew, and a worked notebook."""
    assignment, kit = Assignment(COURSE, "protease"), tmp_path_factory.mktemp("kit")
    wrong = assignment.solution.files["probability.py"] + b"\ndef tests_needed(*_): return -1\n"
    write_tree(kit, kit_files(assignment) | {"probability.py": wrong})
    notebook = json.loads((kit / "protease.ipynb").read_bytes())
    notebook["cells"].append({"cell_type": "code", "source": "trial = 1"})
    (kit / "protease.ipynb").write_text(json.dumps(notebook))
    python(kit, "grade.py", "run", "probability.py", PYTHONPATH="")
    python(kit, "grade.py", "pack", PYTHONPATH="")
    files = unpacked((kit / "protease-submission.zip").read_bytes())
    assert "birthday.png" in files
    return files


@pytest.fixture(scope="module")
def graded(packed, tmp_path_factory):
    name = next(name for name in packed if name.endswith(".ipynb"))
    notebook = json.loads(packed[name])
    at = next(i for i, c in enumerate(notebook["cells"]) if "%%written 1.2\n" in c["source"])
    picture = {"a.jpg": {"image/jpeg": pasted(photograph())}}
    own = {"cell_type": "markdown", "source": "Mine. ![](attachment:a.jpg)", "attachments": picture}
    notebook["cells"].insert(at + 1, own)
    works = {
        student: typed(packed, f"So says {student[::-1]}.") for student in ("ann", "bob", "cyd")
    }
    works |= {
        "blank": packed,
        "cells": packed | {name: json.dumps(notebook).encode()},
        "pages": packed | {"README.problem1.pdf": pdf(*PAGES)},
    }
    hand_in(out := tmp_path_factory.mktemp("packed") / "out", works)
    return out


def open_answer(page, link, student, question=Q):
    page.goto(f"{link}mark/{question}/{alias_of(student)}")


def marks(cohort, question=Q):
    cohort.refresh()
    given = {student: cohort.marked(student, question).points for student in cohort.students}
    return {student: points for student, points in given.items() if points is not None}


def test_each_answer_is_in_view_and_no_script_file_is_a_write_up(page, shared_server):
    link = shared_server.link
    open_answer(page, link, "ann")
    expect(page.get_by_text("Give 0 to 1 blank answer")).to_be_visible()
    expect(page.locator(".sheet")).to_have_count(0)
    open_answer(page, link, "cells")
    expect(page.locator(".answer")).to_contain_text("Mine.")
    expect(page.locator(".answer .sheet img")).to_be_in_viewport()
    press(page, "o")
    expect(page.locator(".answer")).to_contain_text("trial = 1")
    press(page, "o", ".")
    assert "/mark/Q2.2/" in page.url
    open_answer(page, link, "pages", "Q2.2")
    expect(page.locator(".sheet:has(.here) img")).to_have_attribute("alt", "Page or picture 3")
    expect(page.locator(".here")).to_be_in_viewport()


def test_a_chosen_page_and_a_turn_outlive_the_site(page, out):
    with Server(out) as server:
        open_answer(page, server.link, "pages")
        page.get_by_role("button", name="Turn").first.click()
        expect(page.locator(".sheet img").first).to_have_css("rotate", "90deg")
        page.get_by_role("button", name="starts here").last.click()
        expect(page.locator("form:has(.here)")).to_contain_text("Page 3")
    with Server(out) as server:
        open_answer(page, server.link, "pages")
        expect(page.locator("form:has(.here)")).to_contain_text("Page 3")
        box = page.locator(".sheet img").first.bounding_box()
        assert box["width"] > box["height"]


def test_a_double_tap_acts_once(page, server, cohort):
    open_answer(page, server.link, "ann")
    press(page, "f")
    page.evaluate("lastTap.at = performance.now()")  # however slow this machine is
    page.keyboard.press("f")
    press(page, "Escape")
    assert len(marks(cohort)) == 1
    for button, count in (("No marks", 2), ("Undo", 1)):
        if button == "Undo":
            page.goto(f"{server.link}history")
        page.locator("form.check, #marking").get_by_role("button", name=button).first.dblclick()
        press(page, "Escape")
        assert len(marks(cohort)) == count
    expect(page.locator(".edit").first).to_contain_text("0 of 2 → none")


def test_no_key_marks_an_answer_that_nobody_has_read(page, server, cohort):
    open_answer(page, server.link, "ann")
    press(page, "f")
    page.evaluate("lastTap.at = performance.now() + 1e6")  # however slow this machine is
    page.keyboard.press("0")
    expect(page.get_by_role("alert")).to_contain_text("too soon")
    press(page, "g")  # a comment, with no C before it
    for key in "ood but 0 f":
        page.evaluate("lastTap = {}; lastLetter = performance.now() + 1e6")
        page.keyboard.press(key)
    press(page, "Escape")
    expect(page.get_by_role("alert")).to_contain_text("press C")
    assert marks(cohort) == {"ann": 2}


def test_a_blank_answer_whose_mark_was_withdrawn_gets_0_again(page, server, cohort):
    open_answer(page, server.link, "blank")
    press(page, "f")
    open_answer(page, server.link, "blank")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_text("Give 0 to 1 blank answer")).to_be_visible()
    press(page, "b")
    assert marks(cohort) == {"blank": 0}


def test_the_space_bar_does_not_untick_what_the_mouse_ticked(page, shared_server):
    open_answer(page, shared_server.link, "pages")
    page.locator(".option").first.click()
    expect(page.locator(".answer")).to_be_focused()
    press(page, "Space", "c", "Escape")
    expect(page.locator("[name=criteria]").first).to_be_checked()
    expect(page.locator(".answer")).to_be_focused()
    for target in (".option", "[name=criteria]"):  # whatever had the cursor before
        press(page, "c")
        page.locator(target).first.click()
        expect(page.locator(".answer")).to_be_focused()
    press(page, "c", *["Shift+Tab"] * 2)
    expect(page.locator("[name=criteria]:focus")).to_have_count(1)


def test_a_click_never_takes_the_cursor_from_a_field_later(page, shared_server):
    page.clock.install()
    open_answer(page, shared_server.link, "ann")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 3600)  # as on a busy machine
    page.locator(".option").first.click()
    page.keyboard.press("a")
    page.clock.run_for(1000)
    assert page.evaluate("document.activeElement.id") == "adjustment"


def test_nothing_typed_is_dropped(page, browser, server, cohort):
    ann, ben = server.links.values()
    comment = page.get_by_label("Comment, for the student")
    open_answer(page, ann, "bob")
    press(page, "1", "c", *"Hm", "Escape", "ArrowLeft", "ArrowRight")
    expect(comment).to_have_value("Hm")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Points").nth(-2).fill("-0.5")
    page.get_by_label("Criterion").nth(-2).fill("Rounds early.")
    page.get_by_role("button", name="Save the rubric").click()
    expect(page.locator(".answer")).to_contain_text("So says bob.")
    expect(page.locator("[name=criteria]").first).to_be_checked()

    with browser.new_context() as context:
        open_answer(other := context.new_page(), ben, "bob")
        press(other, "0")
    press(page, "c", "End", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Ben decided this")
    press(page, "u")  # still in the comment, and so no undo
    page.reload()
    expect(comment).to_have_value("Hmu")
    page.get_by_text("Rounds early.").click()
    press(page, "a", *"-0.25", "Escape", "f")
    assert marks(cohort) == {"bob": 1.25} and cohort.marked("bob", Q).comment == "Hmu"

    press(page, "c", *"Next", "Escape", "u", "Shift+U")
    assert marks(cohort) == {"bob": 1.25}
    press(page, "n")
    expect(comment).to_have_value("Next")
    press(page, "f", "u")
    expect(comment).to_have_value("Next")
    assert marks(cohort) == {"bob": 1.25}


def test_a_mark_is_saved_against_the_rubric_that_was_seen(page, server, cohort):
    open_answer(page, server.link, "ann")
    old = cohort.criteria(Q)
    extra = RubricItem(text="Slips.", points=-1)
    first = Staff(cohort, "Ben").set_rubric(Q, [*old, extra])
    Staff(cohort, "Ben").set_rubric(Q, [*old, extra.model_copy(update={"points": -2})])
    press(page, "1", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("The rubric has changed")
    page.goto(f"{server.link}history")
    expect(page.locator(".edit").first).to_have_text("-1 for: Slips. → -2 for: Slips.")
    page.locator(f"form[action$='undo/{first.id}'] button").click()
    expect(page.get_by_role("alert")).to_contain_text("A later decision has replaced that")
    assert not marks(cohort)


def test_only_an_answer_that_changed_comes_back_and_one_key_keeps_its_mark(page, packed, out):
    with Cohort(out) as cohort:
        for question in cohort.paper.written:
            Staff(cohort, "Ann").mark(cohort.authors, question, adjustment=1, comment="Fair.")
    name = next(name for name in packed if name.endswith(".ipynb"))
    again = packed | {
        "probability.py": packed["probability.py"] + b"# Mended.\n",
        "birthday.png": photograph(),
        name: packed[name].replace(b"trial = 1", b"trial = 2"),
    }
    works = {"ann": typed(again, "So says nna."), "bob": typed(again, "So doubts bob.")}
    works |= {"blank": again, "pages": again | {"README.problem1.pdf": pdf(*PAGES, title="Again")}}
    hand_in(out, works)
    shutil.rmtree(out / "written/.previews-3")
    with Server(out) as server, Cohort(out) as cohort:
        assert {s.student.id: s.pending for s in cohort.standings() if s.pending} == {"bob": [Q]}
        page.goto(f"{server.link}mark")
        expect(page.locator(".notice")).to_contain_text('It had 1 of 2, "Fair."')
        expect(page.locator(".changes del, .changes ins")).to_have_text(["says", "doubts"])
        press(page, "1", "k")
        expect(page.get_by_role("alert")).to_contain_text("would drop what you ticked")
        press(page, "1", "k")
        assert marks(cohort)["bob"] == 1 and cohort.marked("bob", Q).comment == "Fair."
    hand_in(out, {"pages": again | {"README.problem1.pdf": pdf(*PAGES[:2], ["2.2", "Yes."])}})
    with Cohort(out) as cohort:
        assert "pages" not in marks(cohort, "Q2.2")


def test_credit_reopens_as_it_was_saved_and_no_form_starts_at_the_total(page, server, cohort):
    page.goto(f"{server.link}failures")
    page.get_by_role("link", name="6 students").first.click()
    group = page.url
    page.get_by_label("Student 2").uncheck()
    press(page, "Escape", "a", "1", "Tab", *"A slip.", "Enter")
    page.goto(group)
    expect(page.locator("[name=student]:checked")).to_have_count(5)
    expect(page.locator("[name=points]")).to_have_value("1")
    expect(page.locator("[name=comment]")).to_have_value("A slip.")
    page.goto(f"{server.link}reports/ann.html")
    page.get_by_label("Points", exact=True).fill("2")
    page.get_by_label("Reason", exact=True).fill("Appeal")
    page.get_by_role("button", name="Override").click()
    expect(page.locator("select:invalid")).to_have_count(1)
    cohort.refresh()
    assert cohort.standing("ann").total is None


def test_publishing_says_who_is_left_out_and_gives_the_reports(page, server, cohort):
    for question in cohort.paper.written:
        Staff(cohort, "Ann").mark(["ann", "bob"], question, full=True)
    page.goto(server.link)
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("button", name="Take back")).to_be_in_viewport()
    left_out = page.locator("#files .check", has_text="Pending: written marks.")
    expect(left_out.get_by_role("link")).to_have_text(["blank", "cells", "cyd", "pages"])
    with page.expect_download() as download:
        page.get_by_role("link", name="6 reports").click()
    report = unpacked(download.value.path().read_bytes())["ann.html"].decode()
    assert "tests_needed(" in report.partition("Where points were lost")[0]
    assert "Flagged to staff" not in report and "index.html" not in report


def test_a_marker_is_no_rival_of_her_own(page, browser, server, cohort):
    Staff(cohort, "Ann").mark([id for id in cohort.authors if id != "cyd"], Q)
    page.goto(f"{server.link}mark/{Q}")
    with browser.new_context() as context:
        (other := context.new_page()).goto(f"{server.link}mark/{Q}")
        assert other.url == page.url and "open too" not in other.content()
