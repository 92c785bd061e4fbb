"""The pages of a class. The site serves them too, at the same paths, with its controls added."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.standing import Standing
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
    loader = ChoiceLoader([PackageLoader("autograder.classroom.site"), shared.loader])
    templates = shared.overlay(loader=loader, auto_reload=False)
    filters = {"number": number, "printable": printable, "prose": prose, "signed": signed}
    templates.filters = shared.filters | filters
    templates.globals = {**shared.globals, "counted": counted, "question_page": question_page}
    return templates


def render(template: str, cohort: Cohort, root: str, live: Any = None, **values: Any) -> str:
    """`root` leads from the page to the class's folder. `live` is the site's visit, if any."""
    return _environment().get_template(template).render(values, cohort=cohort, root=root, live=live)


def report_page(cohort: Cohort, standing: Standing, shared: bool = False) -> str:
    return render("student.html", cohort, "../", report=Report(cohort, standing, shared))


def pages_of(overview: Overview, leads: Leads) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The path, template and values of each page for staff. The slowest to list come last."""
    yield CLASS_PAGE, "class.html", {"overview": overview, "leads": leads}
    yield "similarity.html", "similarity.html", {"leads": leads}
    for question, item in overview.cohort.paper.written.items():
        yield question_page(item), "question.html", {"question": question}
    for path, pair in leads.by_path.items():
        yield path, "pair.html", {"leads": leads, "pair": pair}
    subsets = *overview.histogram, *overview.hardest, *overview.mistakes
    yield from ((each.path, "subset.html", {"subset": each}) for each in subsets if each.standings)


def staff_pages(overview: Overview) -> Iterator[tuple[str, str | None]]:
    """Each page by its path, with None for one that is there and is still right."""
    cohort = overview.cohort
    for path, template, values in pages_of(overview, Leads(cohort)):
        is_there = "pair" in values and (cohort.folder / path).exists()
        root = "../" * path.count("/")
        yield path, None if is_there else render(template, cohort, root, **values)
