"""The site from end to end, as a marker uses it."""

import re
import signal
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from autograder.classroom.site.live.queues import alias_of
from autograder.files import write_tree
from tests.classroom.support import ESSAY, gradebook
from tests.site.support import RIGHT, SCRIPT, Server, grade, press, upload

LINKS = (
    "[...document.querySelectorAll('a')].map(a => new URL(a.getAttribute('href'), location).href)"
)


def open_answer(page, server, student, question="Q1b"):
    page.goto(f"{server.link}mark/{question}/{alias_of(student)}")
    return page.locator(".answer")


def points(cohort, question="Q1b"):
    cohort.refresh()
    return {student: cohort.standing(student).points[question] for student in cohort.students}


def test_a_class_is_marked_with_one_key_an_answer_and_the_totals_follow(page, server, cohort, out):
    page.goto(server.link)
    press(page, "m")
    expect(page.get_by_text("Give 0 to 2 blank answers")).to_be_visible()
    press(page, "b")
    for _ in range(6):  # of seven answers, two are identical
        assert not any(student in page.content() for student in cohort.students)
        press(page, "f")
    expect(page.locator("h1")).to_have_text("Q1b is marked")
    assert points(cohort) == dict.fromkeys(cohort.students, 3) | {"thymine": 0, "uracil": 0}
    press(page, "f", "Enter")
    while page.locator("#marking").count():
        press(page, "f")
    press(page, "Enter")
    with page.expect_download() as download:
        page.get_by_role("link", name="Gradebook").click()
    assert download.value.path().read_bytes() == (out / "gradebook.csv").read_bytes()
    assert gradebook(out)["adenine"]["total"] == "12"
    assert "Total: 12 of 12" in (out / "reports/adenine.html").read_text()


def test_criteria_comments_undo_and_a_change_of_rubric(page, server, cohort):
    open_answer(page, server, "adenine")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Nothing is ticked")
    press(page, "1", "a", *"-0,5", "Escape")
    expect(page.locator("#sum")).to_have_text("1.5")
    press(page, "c", *"Cite 1 fact.", "Tab", "Space", "Enter")
    open_answer(page, server, "cytosine")
    press(page, "2", "Enter", "u")
    assert alias_of("cytosine") in page.url and points(cohort)["guanine"] is None
    press(page, "2", "1", "q", "Enter")  # the undone tick has come back
    assert [points(cohort)[each] for each in ("adenine", "cytosine", "guanine")] == [1.5, 2, 2]
    assert {cohort.marked(each, "Q1b").comment for each in ("adenine", "guanine")} == {
        "Cite 1 fact."
    }

    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Points").first.fill("1")
    page.get_by_role("button", name="Save the rubric").click()
    expect(page.get_by_role("alert")).to_contain_text("add up to 2")
    page.get_by_label("Points").nth(2).fill("1")
    page.get_by_label("Criterion").nth(2).fill("Is brief.")
    page.get_by_role("button", name="Save the rubric").click()
    expect(page.locator("#marking")).to_contain_text("Is brief.")
    assert [points(cohort)[each] for each in ("adenine", "cytosine", "guanine")] == [0.5, 1, 1]


def test_what_was_typed_outlives_a_stopped_server(page, out, cohort):
    with Server(out) as first:
        open_answer(page, first, "adenine")
        press(page, "c", *"Good.", "Escape")
        first.stop(signal.SIGKILL)
    press(page, "f")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    with Server(out, options=("--port", str(urlsplit(first.link).port))):
        press(page, "f")
    assert points(cohort)["adenine"] == 3 and cohort.marked("adenine", "Q1b").comment == "Good."


def test_a_group_gets_credit_and_a_student_an_override_and_a_bonus(page, server, cohort):
    page.goto(f"{server.link}failures")
    page.get_by_role("link", name="2 students").click()
    expect(page.locator(".answer")).to_contain_text("dna.count('G')")
    expect(page.locator("aside")).to_contain_text("gattacagcg")
    press(page, "a", "6", "Tab", *"A slip.", "Enter")
    assert [points(cohort, "gc_content")[each] for each in ("cytosine", "guanine")] == [6, 6]

    page.goto(f"{server.link}reports/thymine.html")
    page.get_by_label("What to override").select_option("gc_content|Measures either case")
    page.get_by_label("Points", exact=True).fill("2")
    page.get_by_label("Reason", exact=True).fill("Nearly")
    page.get_by_role("button", name="Override").click()
    expect(page.get_by_role("heading", name="Problem 2")).to_contain_text("2/3")
    page.goto(f"{server.link}adjust")
    page.get_by_label("Bonus points").fill("1")
    page.get_by_label("Reason for the bonus").fill("A typo in the handout")
    press(page, "Enter")
    page.locator("form.check", has_text="Nearly").get_by_role("button", name="Lift").click()
    expect(page.get_by_role("status")).to_contain_text("Lifted")
    assert points(cohort, "gc_content")["thymine"] == 0 and cohort.standing("uracil").bonus == 1


def test_every_form_of_answer_is_in_view(page, shared_server):
    expect(open_answer(page, shared_server, "adenine").locator("mfrac")).to_be_in_viewport()
    expect(open_answer(page, shared_server, "glycine").locator("mfrac")).to_be_in_viewport()
    for student, question, at in (
        ("leucine", "Q1b", 0),
        ("alanine", "Q1c", 2),
        ("adenine", "Q1c", 0),
    ):
        picture = open_answer(page, shared_server, student, question).locator("img").nth(at)
        expect(picture).to_be_in_viewport()
        expect(picture).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator(".own")).to_contain_text("ACGTTGCA")


def test_a_students_text_stays_text(page, shared_server):
    expect(open_answer(page, shared_server, "proline")).to_contain_text(SCRIPT)
    with page.expect_download():
        page.get_by_role("link", name="Download").click()
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("is_live", [True, False])
def test_every_kind_of_page_opens_fits_a_phone_and_links_back(page, shared_server, graded, is_live):
    page.set_viewport_size({"width": 390, "height": 800})
    start = f"{shared_server.link}index.html" if is_live else (graded / "index.html").as_uri()
    waiting, kinds = [start], set()
    while waiting:
        url = waiting.pop()
        assert page.goto(url).ok, url
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, url
        is_for_staff = is_live or "/reports/" not in url
        assert page.get_by_role("link", name="Class page").is_visible() == is_for_staff, url
        for link in page.evaluate(LINKS):
            # One page of each kind is enough, as the list on the class page is long.
            kind = re.sub(r"(reports/|lists/\w+)[^#]*|[0-9a-f]{12,}|[?#].*", r"\1", link)
            if (
                not link.endswith("reports/")
                and kind not in kinds
                and not re.search(r"/files/|\.(csv|zip|jpg)$", kind)
            ):
                kinds.add(kind)
                waiting += [link] if link.partition("#")[0] != url.partition("#")[0] else []
    for part in ("reports/", "lists/mistake", "lists/from", "lists/lost", "pairs/", "written/1c"):
        assert any(part in kind for kind in kinds), part


def test_every_lead_opens_on_a_phone_in_the_site_and_as_a_file(page, tmp_path):
    old = tmp_path / "a-long-name-for-the-folder-of-last-year"
    write_tree(old, {f"{'x' * 80}.md": f"{ESSAY} {SCRIPT}".encode()})
    out = grade(tmp_path, {"copier": upload(RIGHT, ESSAY)}, compare=[old])
    page.set_viewport_size({"width": 390, "height": 800})
    with Server(out) as server:
        for start in (server.link, (out / "index.html").as_uri()):
            page.goto(start)
            for link in ("Similarity", "Side by side"):
                page.get_by_role("link", name=link).first.click()
                expect(page.get_by_role("heading", name=link)).to_be_visible()
                assert page.evaluate("document.documentElement.scrollWidth") <= 390
            expect(page.locator("mark")).to_have_text([ESSAY, ESSAY])
            assert page.evaluate("window.ran") is None
