"""The pages: one for the class, one for each student and each written question, and similarity."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader

from autograder.classroom.batch.store import Store
from autograder.classroom.marking.marks import question_label
from autograder.classroom.names import file_stem
from autograder.classroom.sheets import number
from autograder.classroom.similarity.leads import Pair
from autograder.classroom.site.overview import Overview
from autograder.classroom.student import Student
from autograder.reports import html
from autograder.text import counted, printable

CLASS_PAGE = "index.html"
PAIRS_WITH_CODE, PAIRS_LISTED = 25, 500


@cache
def _environment() -> Environment:
    shared = html.environment()
    assert shared.loader
    templates = shared.overlay(
        loader=ChoiceLoader([PackageLoader("autograder.classroom.site"), shared.loader]),
        auto_reload=False,
    )
    templates.filters = shared.filters | {"number": number, "printable": printable}
    templates.globals = {**shared.globals, "counted": counted}
    return templates


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def render_pages(
    overview: Overview, store: Store, keys: Mapping[Student, str], published: bool
) -> Iterator[tuple[str, str]]:
    """Each page by its path, one at a time."""
    assignment = overview.assignment
    manifest = assignment.manifest
    written = [
        (question_label(item), item, f"{file_stem(item.id.replace('.', '-'))}.html")
        for item in manifest.written
    ]
    for each in overview.standings:
        details = store.details(keys.get(each.student, ""))
        # The page gives the written marks itself, in place of the report's "pending".
        result = details.result.model_copy(update={"written": []}) if details else None
        shown = result if published or result is None else result.concealed()
        template = "student.html" if shown else "unscored.html"
        page = _render(template, standing=each, result=shown, manifest=manifest, written=written)
        yield f"reports/{each.student.stem}.html", page
    answered = [each for each in overview.standings if each.marks]
    for label, item, file in written:
        marking = assignment.rubric.questions.get(item.id)
        values = {"label": label, "item": item, "marking": marking, "written": written}
        yield f"written/{file}", _render("question.html", standings=answered, **values)

    def side_by_side(pair: Pair) -> list[list[tuple[str, bool]]]:
        return []

    pairs = overview.similarity.close_code[:PAIRS_LISTED]
    listings = [side_by_side(pair) if at < PAIRS_WITH_CODE else [] for at, pair in enumerate(pairs)]
    values = {"found": overview.similarity, "pairs": list(zip(pairs, listings, strict=True))}
    yield "similarity.html", _render("similarity.html", **values)
    yield CLASS_PAGE, _render("class.html", overview=overview, manifest=manifest, written=written)
