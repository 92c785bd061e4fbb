"""`python grade.py [FUNCTION ... | run | pack]`."""

import argparse
import sys
from pathlib import Path

from autograder.errors import GraderFault, Refused
from autograder.files import write_atomically
from autograder.grading.grader import Grader
from autograder.kit import checking, packing
from autograder.kit.display import explain, render_summary
from autograder.kit.environment import KIT
from autograder.kit.outputs import run_scripts
from autograder.reports import results_json
from autograder.reports.terminal import make_console, print_report, print_targets
from autograder.result import Note, Result
from autograder.sandbox.launcher import Launcher

USAGE = """
  python grade.py                  check all your work
  python grade.py FUNCTION ...     check only these functions or files
  python grade.py run [FILE ...]   run the assignment's scripts, or one with its arguments
  python grade.py pack             make the zip to hand in, and check it"""


def main(launcher: Launcher) -> int:
    try:
        if sys.argv[1:2] == ["run"] and sys.argv[2:] not in (["-h"], ["--help"]):
            # Any options are the script's.
            return int(not run_scripts(KIT, checking.open_assignment(KIT), sys.argv[2:]))
        options = _parser().parse_intermixed_args()
        if options.names != ["pack"]:
            return check(launcher, options)
        report, to_mend = packing.pack(Grader(launcher, checking.open_assignment(KIT)), KIT)
        print(f"{report}\n{to_mend}".rstrip())
        return int(bool(to_mend))
    except (Refused, GraderFault, OSError) as error:
        print(explain(error), file=sys.stderr)
        return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python grade.py", usage=USAGE)
    add = parser.add_argument
    add("names", nargs="*", help=argparse.SUPPRESS)
    add("-v", "--verbose", action="store_true", help="show every failure")
    add("--html", type=Path, metavar="FILE", help="write a report page, with your figures")
    add("--json", type=Path, metavar="FILE", help="write the results as JSON")
    add("--summary", type=Path, metavar="FILE", help="add the results to a Markdown file")
    add("--min", type=float, default=0, metavar="PERCENT", help="exit with 1 if less work passes")
    return parser


def check(launcher: Launcher, options: argparse.Namespace) -> int:
    try:
        grader = Grader(launcher, checking.open_assignment(KIT), pictures=bool(options.html))
        result = checking.check(grader, KIT, options.names)
    except (Refused, GraderFault) as error:
        _save(options, error)
        raise
    if options.names:
        print_targets(make_console(), result)
        result.notes.insert(0, Note(text=f"Only this was checked: {', '.join(options.names)}."))
    else:
        print_report(console := make_console(), result, options.verbose)
        if not result.started:
            console.print(f"\n{checking.first_step(result, grader.assignment)}", style="bold")
    _save(options, result)
    return 2 if result.faulty else int(checking.percent_passing(result) < options.min - 1e-9)


def _save(options: argparse.Namespace, outcome: Result | Exception) -> None:
    if options.summary:
        with options.summary.open("a", encoding="utf-8") as file:
            file.write(render_summary(outcome))
    if options.json:
        if isinstance(outcome, Result):
            content = results_json.results(outcome)
        else:
            content = results_json.without_marks(str(outcome), isinstance(outcome, GraderFault))
        write_atomically(options.json, results_json.dumps(content))
    if options.html and isinstance(outcome, Result):
        from autograder.reports.html import render_html  # slow to import

        write_atomically(options.html, render_html(outcome))
