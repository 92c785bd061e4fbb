"""The `autograder` command. Each subcommand imports what it needs when it runs, to start fast."""

import atexit
import gc
import io
import os
import sys
import traceback
from collections.abc import Callable

import typer

from autograder.cli import (
    classroom,
    copy_course,
    data,
    demo,
    grade,
    gradescope,
    mark,
    new,
    release,
    run,
    stubs,
    verify,
)
from autograder.errors import GraderFault, Refused
from autograder.text import printable

COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "For instructors: handing out an assignment": {
        "data": data.data,
        "release": release.release,
        "gradescope": gradescope.gradescope,
    },
    "For teaching assistants: grading and marking": {
        "demo": demo.demo,
        "grade": grade.grade,
        "class": classroom.grade_class,
        "mark": mark.mark,
    },
    "For authors: writing and changing assignments": {
        "copy-course": copy_course.copy_course,
        "new": new.new,
        "verify": verify.verify,
        "stubs": stubs.stubs,
        "run": run.run,
        "mutate": verify.mutate,
        "calibrate": verify.calibrate,
    },
}

app = typer.Typer(
    help="Hand out, grade and write the course's assignments. "
    "`autograder COMMAND --help` says more about each command.",
    epilog="Students need none of these: in their kit they run `python grade.py`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for users, commands in COMMANDS.items():
    for name, command in commands.items():
        app.command(name, rich_help_panel=users)(command)


def main() -> None:
    # The reference then adds up numbers in the same order as the children, on any machine.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Imports make many objects and little garbage; collecting it slows the start and the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app()
    except (Refused, OSError) as error:
        print(printable(f"autograder: {error}"), file=sys.stderr)
    except GraderFault as error:
        print(printable(f"autograder: a fault of the grader: {error}"), file=sys.stderr)
    except Exception:
        print(printable(traceback.format_exc()), file=sys.stderr)
        print("autograder: that is a fault of the grader, not of any submission.", file=sys.stderr)
    sys.exit(2)
