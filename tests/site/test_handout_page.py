"""The handouts on a phone."""

import pytest

from autograder.course.assignment import Assignment
from autograder.course.student_files import student_files
from autograder.release.handout import render_handout
from tests.support import COURSE, SHIPPED

TOO_WIDE = """[...document.querySelectorAll("html, pre, table, div.math")]
    .filter(each => each.scrollWidth > each.clientWidth + 1)
    .map(each => each.textContent.slice(0, 60))"""


@pytest.mark.parametrize("name", SHIPPED)
def test_nothing_has_to_be_scrolled_sideways(name, browser):
    assignment = Assignment(COURSE, name)
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        page.set_content(render_handout(name, student_files(assignment)))
        assert page.evaluate(TOO_WIDE) == []
        assert page.locator(page.get_by_role("link").get_attribute("href")).count() == 1
