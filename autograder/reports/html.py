"""Self-contained HTML pages. Templates escape everything, and pages may run no script."""

from base64 import b64decode
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.reports import wording
from autograder.result import Result, Status


def media_type(picture: str) -> str:
    """Of a picture in base64."""
    return "image/svg+xml" if b64decode(picture[:8]).startswith(b"<svg") else "image/png"


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("autograder.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(wording=wording, Status=Status, media_type=media_type)
    return templates


def render_page(template: str, **values: Any) -> str:
    return environment().get_template(template).render(**values)


def render_html(result: Result) -> str:
    return render_page("report.html", result=result)
