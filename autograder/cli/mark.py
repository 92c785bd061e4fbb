"""`autograder mark`"""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from autograder.errors import Refused


def mark(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The --out folder of `autograder class`.")
    ],
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one. Default: 8642."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen on this address, for a team.")
    ] = "127.0.0.1",
    marker: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Print a link for this marker. Repeat it for each."),
    ] = None,
    new_links: Annotated[
        bool, typer.Option("--new-links", help="Replace every link that was given out.")
    ] = False,
) -> None:
    """Mark a graded class in the browser: written answers, failing code and overrides."""
    from autograder.classroom.site.live.server import serve

    markers = [" ".join(name.split()) for name in marker or [_login_name()]]
    if not all(markers) or not host:
        raise Refused("--marker and --host cannot be blank.")
    serve(folder, markers, host, port, new_links, browser=not no_browser)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # as in a container whose user has no name
        return "Staff"
