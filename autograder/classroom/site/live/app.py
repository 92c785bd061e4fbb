"""The Flask application: what every request passes through, and every response."""

import mimetypes
import secrets
from pathlib import Path

from flask import Flask, g, request
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.wrappers import Response

from autograder.classroom.site.live import (
    adjusting,
    attempts,
    documents,
    history,
    marking,
    reading,
    rubrics,
)
from autograder.classroom.site.live.access import HEADERS, MARKER
from autograder.classroom.site.live.queues import Marker
from autograder.classroom.site.live.site import Site, Visit
from autograder.errors import Refused

MAX_REQUEST_BYTES = 500_000
BROWSER_COOKIE = "browser"  # no secret: it only tells apart those who share a link


def make_app(site: Site) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may call it plain text
    app = Flask(__name__, static_folder=Path(__file__).parents[1] / "static")
    for module in (reading, marking, rubrics, adjusting, attempts, documents, history):
        app.register_blueprint(module.routes)

    @app.before_request
    def begin() -> None:
        site.catch_up()
        browser = request.cookies.get(BROWSER_COOKIE, "")
        g.visit = Visit(site, Marker(request.environ[MARKER], browser))
        question = (request.view_args or {}).get("question")
        if question is not None and question not in site.cohort.paper.written:
            raise NotFound

    @app.after_request
    def finish(response: Response) -> Response:
        for name, value in {**HEADERS, "Cache-Control": "no-store"}.items():
            response.headers.setdefault(name, value)
        if BROWSER_COOKIE not in request.cookies:
            response.set_cookie(
                BROWSER_COOKIE, secrets.token_hex(8), path=request.script_root, httponly=True
            )
        return response

    # Errors are plain text, which the page shows above what the marker has typed.
    @app.errorhandler(Refused)
    def refuse(refusal: Refused) -> Response:
        return Response(f"Not saved. {refusal}" if request.form else str(refusal), 409)

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> Response:
        text = {
            404: "There is no such page. The class may have been graded again: go back and reload.",
            500: "That failed, by a fault of the grader. The terminal has the details.",
        }.get(error.code or 500, error.description)
        return Response(text, error.code)

    return app
