"""Starting the site, passing each request through it, and stopping it with everything written."""

import gc
import logging
import mimetypes
import signal
import socket
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from secrets import token_hex

from flask import Flask, abort, g, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from autograder.classroom.database import locked
from autograder.classroom.marking.sheet_import import import_sheets
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.site.live import (
    access,
    adjusting,
    browsing,
    documents,
    failure_groups,
    marking,
)
from autograder.classroom.site.live.queues import Marker
from autograder.classroom.site.live.site import Site, Visit
from autograder.classroom.site.live.writer import Writer
from autograder.classroom.site.pairs import Leads
from autograder.errors import Refused
from autograder.text import printable

USUAL_PORT, THREADS = 8642, 8
SITE_LOCK = ".site.lock"
MAX_REQUEST_BYTES = 500_000
BROWSER_COOKIE = "browser"  # no secret: it only tells apart those who share a link


def make_app(site: Site) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may call it plain text
    app = Flask(__name__, static_folder=Path(__file__).parents[1] / "static")
    for module in (browsing, marking, adjusting, failure_groups, documents):
        app.register_blueprint(module.routes)

    @app.before_request
    def begin() -> None:
        # No two changes overlap. But nobody need wait while publishing fills the archive.
        if request.method == "POST" and request.path != "/publish":
            g.is_locked = site.cohort.lock.acquire()
        site.catch_up()
        g.last = "".join(each.tag for each in site.cohort.log.actions[-1:])
        marker = Marker(request.environ[access.MARKER], request.cookies.get(BROWSER_COOKIE, ""))
        g.visit = site.visits.setdefault(marker, Visit(site, marker))
        question = (request.view_args or {}).get("question")
        if question is not None and question not in site.cohort.paper.written:
            abort(404)

    @app.teardown_request
    def end(_: BaseException | None) -> None:
        if g.pop("is_locked", False):
            site.cohort.lock.release()

    @app.after_request
    def finish(response: Response) -> Response:
        for name, value in {**access.HEADERS, "Cache-Control": "no-store"}.items():
            response.headers.setdefault(name, value)
        if BROWSER_COOKIE not in request.cookies:
            browser = token_hex(8)
            response.set_cookie(BROWSER_COOKIE, browser, path=request.script_root, httponly=True)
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


def serve(
    cohort: Cohort,
    markers: Sequence[str],
    host: str,
    port: int | None,
    new_links: bool,
    browser: bool,
) -> None:
    folder = cohort.folder
    with ExitStack() as opened:
        taken = f"A site is already open for {folder}. Use its link, or stop it first."
        opened.enter_context(locked(folder / SITE_LOCK, 0, taken))
        listener = opened.enter_context(_listen(host, port))
        with cohort.writing():
            import_sheets(cohort)
        secrets = access.secrets_of(folder, markers, new_links)
        writer = opened.enter_context(closing(Writer(folder)))
        site = Site(cohort, writer)
        site.kept(Leads)  # now, so that the first page is as quick as the others
        gc.freeze()  # or a page would wait for each collection to go through the whole class
        server = create_server(
            access.Gate(make_app(site), secrets, access.names_for(host)),
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        name = socket.gethostname() if host in access.EVERY_ADDRESS else host
        origin = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
        links = {marker: f"{origin}/{secret}/" for marker, secret in secrets.items()}
        print(printable("\n".join(_announcement(cohort, links, host))), flush=True)
        if browser:  # a browser in the terminal would not return
            threading.Thread(target=webbrowser.open, args=[links[markers[0]]], daemon=True).start()
        server.run()  # until Ctrl-C
        site.previews.background.shutdown(cancel_futures=True)
    if writer.progress.problem:
        raise Refused(writer.progress.problem)
    print(printable(f"The totals, reports and upload files in {folder} are up to date."))


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        cause = str(error.strerror).partition(" (")[0]
        raise Refused(
            f"The site cannot listen on {host}, port {port}: {cause}. Give an address of "
            f"this machine and a free port; --port 0 finds one."
        ) from error


def _announcement(cohort: Cohort, links: dict[str, str], host: str) -> Iterator[str]:
    yield f"Marking {cohort.paper.name}. Each mark is saved as it is given. Ctrl-C stops the site."
    if host not in access.LOOPBACK:
        yield "The links are not encrypted: share them only on a network that you trust."
    yield from (f"Needs attention: {error}" for error in cohort.errors[:5])
    yield from (f"{marker}: {link}" for marker, link in links.items())
