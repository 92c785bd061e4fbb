"""The `autograder` command. Each subcommand imports what it needs when it runs, to start fast."""

import atexit
import gc
import io
import os
import sys
import traceback

import typer

from autograder.cli import (
    classroom,
    copy_course,
    data,
    demo,
    grade,
    gradescope,
    mark,
    release,
    run,
    stubs,
    verify,
)
from autograder.errors import GraderFault, Refused
from autograder.text import printable

app = typer.Typer(
    help="Grade, verify and hand out the course's assignments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("grade")(grade.grade)
app.command("verify")(verify.verify)
app.command("mutate")(verify.mutate)
app.command("calibrate")(verify.calibrate)
app.command("release")(release.release)
app.command("gradescope")(gradescope.gradescope)
app.command("class")(classroom.grade_class)
app.command("mark")(mark.mark)
app.command("demo")(demo.demo)
app.command("data")(data.data)
app.command("copy-course")(copy_course.copy_course)
app.command("stubs")(stubs.stubs)
app.command("run")(run.run)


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
