"""Marking where final answers have ticked criteria already."""

from playwright.sync_api import expect

from autograder.classroom.model.cohort import Cohort
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from tests.classroom import support
from tests.site.support import Server
from tests.site.test_browser import open_answer, points, press


def test_the_tick_is_there_beside_the_typed_answer_and_can_be_overruled(page, tmp_path):
    course = Course.find(support.add_final_answers(support.write_course(tmp_path / "course")))
    uploads = support.uploads_with_final_answers()
    out = support.grade_once(Assignment(course, "gc"), uploads, tmp_path)
    tied = page.locator(".option", has_text="Gives the share")
    with Server(out, "Ann") as server, Cohort(out) as cohort:
        open_answer(page, server, "wrong")
        expect(tied).to_contain_text("<script>window.ran = true</script> unreadable")
        expect(tied.locator("input")).not_to_be_checked()
        open_answer(page, server, "right")
        expect(tied).to_contain_text("1 - v/(v + u) right")
        expect(tied).to_contain_text("For markers: Any form.")
        expect(tied.locator("input")).to_be_checked()
        press(page, "1", "Enter")
        open_answer(page, server, "terse")
        press(page, "1", "2", "Enter")
        assert [points(cohort)[each] for each in ("right", "terse")] == [3, 2]

        open_answer(page, server, "right", "Q1c")
        expect(page.get_by_text("Right final answers gave this 1.")).to_be_visible()
        expect(page.get_by_text("3 of 5 to mark")).to_be_visible()
        press(page, "0")
        assert points(cohort, "Q1c")["right"] == 0
