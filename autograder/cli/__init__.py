"""The `autograder` command. Each subcommand imports what it needs when it runs, to start fast."""

import sys
import traceback
from collections.abc import Callable

import typer
from typer.core import TyperArgument, TyperOption

from autograder.cli import authors, classroom, grade, instructors, verify
from autograder.errors import BrokenAssignment, GraderFault, Refused
from autograder.kit.environment import set_up_process
from autograder.text import printable

COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "For instructors: handing out an assignment": {
        "data": instructors.data,
        "release": instructors.release,
        "gradescope": instructors.gradescope,
    },
    "For teaching assistants: grading and marking": {
        "demo": classroom.demo,
        "grade": grade.grade,
        "class": classroom.grade_class,
        "mark": classroom.mark,
        "term": classroom.term,
    },
    "For authors: writing and changing assignments": {
        "copy-course": authors.copy_course,
        "new": authors.new,
        "verify": verify.verify,
        "stubs": authors.stubs,
        "run": authors.run,
        "mutate": verify.mutate,
        "calibrate": verify.calibrate,
        "withhold": verify.withhold,
    },
}

# Typer has no setting to keep Python's types, such as <bool>, out of the help.
TyperOption.display_type_rich = lambda self, ctx: self.metavar  # type: ignore[method-assign]
TyperArgument.display_type_rich = lambda self, ctx: None  # type: ignore[method-assign]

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
    set_up_process()
    try:
        app()
    except (Refused, OSError) as error:
        print(printable(f"autograder: {error}"), file=sys.stderr)
    except BrokenAssignment as error:
        print(printable(f"autograder: the assignment needs mending: {error}"), file=sys.stderr)
    except GraderFault as error:
        print(printable(f"autograder: a fault of the grader: {error}"), file=sys.stderr)
    except Exception:
        print(printable(traceback.format_exc()), file=sys.stderr)
        print("autograder: that is a fault of the grader, not of any submission.", file=sys.stderr)
    sys.exit(2)
