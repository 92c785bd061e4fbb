"""The pages of a class. The site serves them too, at the same paths, with its controls added."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader

from autograder.classroom.graded import GradedClass
from autograder.classroom.marking.standing import Standing
from autograder.classroom.names import file_stem
from autograder.classroom.sheets import number
from autograder.classroom.site.overview import Overview
from autograder.classroom.site.pairs import Leads
from autograder.classroom.site.report import Report
from autograder.course.manifest import Written
from autograder.reports import html
from autograder.reports.prose import prose
from autograder.text import counted, printable

CLASS_PAGE = "index.html"


def question_page(item: Written) -> str:
    return f"written/{file_stem(item.id.replace('.', '-'))}.html"


def signed(points: float) -> str:
    return f"{'−' if points < 0 else '+'}{number(abs(points))}"


@cache
def _environment() -> Environment:
    shared = html.environment()
    assert shared.loader
    templates = shared.overlay(
        loader=ChoiceLoader([PackageLoader("autograder.classroom.site"), shared.loader]),
        auto_reload=False,
    )
    filters = {"number": number, "printable": printable, "prose": prose, "signed": signed}
    templates.filters = shared.filters | filters
    templates.globals = {**shared.globals, "counted": counted, "question_page": question_page}
    return templates


def render(template: str, room: GradedClass, root: str, live: Any = None, **values: Any) -> str:
    """`root` leads from the page to the class's folder. `live` is the site's visit, if any."""
    return _environment().get_template(template).render(room=room, root=root, live=live, **values)


def report_page(room: GradedClass, standing: Standing, shared: bool = False) -> str:
    return render("student.html", room, "../", report=Report(room, standing, shared))


def staff_pages(overview: Overview) -> Iterator[tuple[str, str | None]]:
    """Each page by its path, with None for one that is there and is still right."""
    room = overview.room
    for question, item in room.written.items():
        yield question_page(item), render("question.html", room, "../", question=question)
    for cohort in overview.cohorts:
        yield cohort.path, render("cohort.html", room, "../", cohort=cohort)
    leads = Leads(room)
    for path, pair in leads.by_path.items():
        is_there = (room.folder / path).exists()
        yield path, None if is_there else render("pair.html", room, "../", leads=leads, pair=pair)
    yield "similarity.html", render("similarity.html", room, "", leads=leads)
    yield CLASS_PAGE, render("class.html", room, "", overview=overview, leads=leads)
