"""`python grade.py [FUNCTION ... | run | pack]`. Each command imports only what it needs."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.errors import GraderFault, Refused
from autograder.files import write_atomically
from autograder.kit.environment import KIT, is_ready, run_in_own, set_up_process
from autograder.sandbox.launcher import Launcher

if TYPE_CHECKING:
    from autograder.result import Result

USAGE = """
  python grade.py                  check all your work
  python grade.py FUNCTION ...     check only these functions or files
  python grade.py run [FILE ...]   run the assignment's scripts, or one with its arguments
  python grade.py pack             make the zip to hand in, and check it"""


def start() -> int:
    """Where `grade.py` begins: in this Python if it has the kit's packages, or else in `.venv`."""
    try:
        if not is_ready():
            return run_in_own([str(KIT / "grade.py"), *sys.argv[1:]])
        return main()
    except KeyboardInterrupt:
        return 130


def main() -> int:
    set_up_process()
    try:
        if sys.argv[1:2] == ["run"] and sys.argv[2:] not in (["-h"], ["--help"]):
            return run(sys.argv[2:])  # whose options are the script's
        options = _parser().parse_intermixed_args()
        return pack() if options.names == ["pack"] else check(options)
    except (Refused, GraderFault, OSError) as error:
        from autograder.kit.course import explain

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


def check(options: argparse.Namespace) -> int:
    # It is the student's own code on their own machine, and there is nothing here to hide.
    with Launcher(trusted=True) as launcher:
        launcher.expect(path.read_bytes() for path in KIT.glob(".grader/stubs/*.py"))
        from autograder.grading.grader import Grader
        from autograder.kit import checking
        from autograder.kit.course import open_assignment
        from autograder.kit.packing import gather
        from autograder.reports import results_json
        from autograder.reports.terminal import make_console, print_report, print_targets
        from autograder.result import Note

        try:
            assignment = open_assignment(KIT)
            grader = Grader(launcher, assignment, pictures=bool(options.html))
            result = checking.check(grader, KIT, gather(KIT, assignment), options.names)
        except (Refused, GraderFault) as error:
            _add_summary(options.summary, str(error))
            if options.json:
                content = results_json.without_marks(str(error), isinstance(error, GraderFault))
                write_atomically(options.json, results_json.dumps(content))
            raise
    console = make_console()
    if options.names:
        print_targets(console, result)
        result.notes.insert(0, Note(text=f"Only this was checked: {', '.join(options.names)}."))
    else:
        print_report(console, result, options.verbose)
        if not result.started:
            console.print(f"\n{checking.first_step(result, assignment)}", style="bold")
    _add_summary(options.summary, result)
    if options.json:
        write_atomically(options.json, results_json.dumps(results_json.results(result)))
    if options.html:
        from autograder.reports.html import render_html

        write_atomically(options.html, render_html(result))
    return 2 if result.faulty else int(checking.percent_passing(result) < options.min - 1e-9)


def _add_summary(path: Path | None, outcome: "Result | str") -> None:
    if path:
        from autograder.kit.display import render_summary

        with path.open("a", encoding="utf-8") as file:
            file.write(render_summary(outcome))


def run(script: list[str]) -> int:
    from autograder.kit.course import open_assignment
    from autograder.kit.outputs import run_scripts

    return int(not run_scripts(KIT, open_assignment(KIT), script))


def pack() -> int:
    from autograder.grading.grader import Grader
    from autograder.kit import packing
    from autograder.kit.course import open_assignment

    with Launcher(trusted=True) as launcher:
        report, to_mend = packing.pack(Grader(launcher, open_assignment(KIT)), KIT)
    print(f"{report}\n{to_mend}" if to_mend else report)
    return int(bool(to_mend))
