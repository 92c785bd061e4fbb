"""Arguments and options that several subcommands take."""

from pathlib import Path
from typing import Annotated

import typer

Name = Annotated[str, typer.Argument(metavar="NAME", help="The assignment, such as markov.")]
AnyName = Annotated[
    str | None, typer.Argument(metavar="NAME", help="The assignment. Default: all of them.")
]
CourseFolder = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="DIR",
        envvar="AUTOGRADER_COURSE",
        help="Use the course in DIR, not the one that came with this program.",
    ),
]
DataFolder = Annotated[
    Path | None,
    typer.Option("--data", metavar="DIR", help="Use the data in DIR/NAME, where that exists."),
]
Edition = Annotated[
    str | None,
    typer.Option("--edition", metavar="LABEL", help="Draw fresh numbers from this label."),
]
Editions = Annotated[
    list[str] | None,
    typer.Option(
        "--edition",
        metavar="LABEL",
        help="An edition that the class was given. Repeat it for each.",
    ),
]
Trust = Annotated[
    bool,
    typer.Option("--trust", help="Run others' code even where it cannot be kept from your files."),
]
