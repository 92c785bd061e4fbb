"""Who may use the site. Each marker's link starts with a secret, and so does every request.

The secret is in the path and not in a cookie, which a browser would also send to any other
server on the same machine, and with any request that another site makes.
"""

import hmac
import re
import secrets
import socket
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Literal
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import psutil
from pydantic import BaseModel, ValidationError
from werkzeug.wrappers import Request, Response

from autograder.errors import Refused

LINKS_FILE = ".links.json"
MARKER = "autograder.marker"  # the key of the marker's name in a request's environ
LOOPBACK = {"localhost", "127.0.0.1", "::1"}
EVERY_ADDRESS = {"0.0.0.0", "::"}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
        "style-src 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Links(BaseModel):
    format_version: Literal[1] = 1
    secrets: dict[str, str] = {}  # by marker


def secrets_of(folder: Path, markers: Sequence[str], renew: bool) -> dict[str, str]:
    """They are kept, so that open pages and links sent to a team outlive a restart."""
    path, links = folder / LINKS_FILE, Links()
    if path.exists() and not renew:
        try:
            links = Links.model_validate_json(path.read_bytes())
        except ValidationError:
            raise Refused(f"{path} is damaged. Add --new-links to replace it.") from None
    if new := [marker for marker in markers if marker not in links.secrets]:
        links.secrets |= {marker: secrets.token_urlsafe(18) for marker in new}
        draft = path.with_suffix(".partial")
        draft.touch(0o600)
        draft.write_text(links.model_dump_json(), "utf-8")
        draft.replace(path)
    return {marker: links.secrets[marker] for marker in markers}


def names_for(host: str) -> set[str]:
    """What a browser may call a server that listens on `host`."""
    names = {host, *LOOPBACK}
    if host in EVERY_ADDRESS:
        addresses = (each for card in psutil.net_if_addrs().values() for each in card)
        names |= {socket.gethostname(), *(each.address for each in addresses)}
    return {name.lower() for name in names}


class Gate:
    """Passes on only the requests that have a marker's secret, and come from the site itself."""

    def __init__(self, app: WSGIApplication, links: Mapping[str, str], hosts: set[str]) -> None:
        self.app, self.links, self.hosts = app, links, hosts

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if refusal := self._admit(environ):
            return Response(refusal, 403, HEADERS)(environ, start)
        return self.app(environ, start)

    def _admit(self, environ: WSGIEnvironment) -> str:
        request, host = Request(environ, populate_request=False), environ.get("HTTP_HOST", "")
        if re.sub(r":\d+\Z", "", host).strip("[]").lower() not in self.hosts:
            return "The site does not answer to this name. Use the link as it was printed."
        given, slash, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        is_given = partial(hmac.compare_digest, given.encode())
        markers = [marker for marker, secret in self.links.items() if is_given(secret.encode())]
        if not markers:
            return "This site needs the whole link that `autograder mark` printed."
        # A link may be followed from a mail program, but another site may do no more than that.
        is_visit = request.method == "GET" and (
            request.headers.get("Sec-Fetch-Dest", "document") == "document"
        )
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") or (
            request.origin not in (None, f"http://{host}", f"https://{host}")
        )
        if is_foreign and not is_visit:
            return "Another site may not send requests to this one."
        environ.update({"SCRIPT_NAME": f"/{given}", "PATH_INFO": slash + path, MARKER: markers[0]})
        return ""
