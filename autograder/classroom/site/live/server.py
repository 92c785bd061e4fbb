"""Starting the site, and stopping it with everything written."""

import gc
import logging
import signal
import socket
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import ExitStack

from waitress.server import create_server

from autograder.classroom.database import locked
from autograder.classroom.marking.sheet_import import import_sheets
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.site.live import access
from autograder.classroom.site.live.app import MAX_REQUEST_BYTES, make_app
from autograder.classroom.site.live.site import Site
from autograder.classroom.site.live.writer import Writer
from autograder.classroom.site.pairs import Leads
from autograder.errors import Refused
from autograder.text import printable

USUAL_PORT, THREADS = 8642, 8
SITE_LOCK = ".site.lock"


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
        writer = opened.enter_context(Writer(folder))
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
        name = socket.gethostname() if access.is_every_address(host) else host
        origin = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
        links = {marker: f"{origin}/{secret}/" for marker, secret in secrets.items()}
        _announce(cohort, links, is_local=host in access.LOOPBACK)
        if browser:  # a browser in the terminal would not return
            threading.Thread(target=webbrowser.open, args=[links[markers[0]]], daemon=True).start()
        server.run()  # until Ctrl-C
        site.previews.close()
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


def _announce(cohort: Cohort, links: dict[str, str], is_local: bool) -> None:
    lines = [
        f"Marking {cohort.paper.name}. Each mark is saved as it is given. Ctrl-C stops the site."
    ]
    if not is_local:
        lines.append("The links are not encrypted: share them only on a network that you trust.")
    lines += [f"Needs attention: {error}" for error in cohort.errors[:5]]
    lines += [f"{marker}: {link}" for marker, link in links.items()]
    print(printable("\n".join(lines)), flush=True)
