"""`python grade.py [check | run | pack]`"""

import argparse
import io
import os
import shlex
import subprocess
import sys
from pathlib import Path

from autograder.errors import GraderFault, Refused
from autograder.files import write_atomically
from autograder.release.kit.course import changed_data, for_student, open_assignment
from autograder.release.kit.environment import KIT
from autograder.sandbox.launcher import Launcher
from autograder.text import counted, printable


def main() -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = _parser().parse_args()
    try:
        if options.command == "run":
            return run(options.script)
        return pack() if options.command == "pack" else check(options)
    except (Refused, OSError) as error:
        message = str(error)
    except GraderFault as error:
        message = f"A fault of the grader. Please tell the course staff: {error}"
    print(printable(message), file=sys.stderr)
    return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python grade.py", description="With no command, this runs the public checks."
    )
    add = parser.add_argument
    add("-v", "--verbose", action="store_true", help="show every failure")
    add("--html", type=Path, metavar="FILE", help="write a report page, with your figures")
    add("--json", type=Path, metavar="FILE", help="write the marks as JSON")
    add("--summary", type=Path, metavar="FILE", help="add the marks to a Markdown file")
    add("--min", type=float, default=0, metavar="PERCENT", help="exit with 1 below this")
    commands = parser.add_subparsers(dest="command", title="commands")
    running = commands.add_parser("run", help="run the assignment's scripts, or the one you name")
    running.add_argument("script", nargs=argparse.REMAINDER, help="a file, and its arguments")
    commands.add_parser("pack", help="make the zip to hand in, and say what is missing")
    return parser


def check(options: argparse.Namespace) -> int:
    # It is the student's own code on their own machine, and there is nothing here to hide.
    with Launcher(trusted=True) as launcher:
        from autograder.grading.grader import Grader
        from autograder.release.kit.summary import render_summary, verbatim
        from autograder.reports import results_json
        from autograder.reports.html import render_html
        from autograder.reports.terminal import make_console, print_report

        try:
            assignment = open_assignment(KIT)
            result = Grader(launcher, assignment, pictures=bool(options.html)).grade(KIT)
        except (Refused, GraderFault) as error:
            _append(options.summary, f"## Not graded\n\n{verbatim(str(error))}")
            if options.json:
                content = results_json.without_marks(str(error), isinstance(error, GraderFault))
                write_atomically(options.json, results_json.dumps(content))
            raise
    result = for_student(result, KIT, assignment)
    print_report(make_console(), result, options.verbose)
    _append(options.summary, render_summary(result))
    if options.json:
        write_atomically(options.json, results_json.dumps(results_json.results(result)))
    if options.html:
        write_atomically(options.html, render_html(result))
    return 2 if result.faulty else int(result.percent < options.min - 1e-9)


def _append(path: Path | None, text: str) -> None:
    if path:
        with path.open("a", encoding="utf-8") as file:
            file.write(text)


def run(script: list[str]) -> int:
    commands = [script] if script else map(shlex.split, open_assignment(KIT).manifest.scripts)
    failed = []
    for command in commands:
        print(f"\n$ python {shlex.join(command)}", flush=True)
        # As in the checks, so that a file is read and written alike on every system.
        if subprocess.call([sys.executable, "-X", "utf8", *command], cwd=KIT):
            failed.append(command[0])
    if failed:
        print(printable(f"\nStopped with an error: {', '.join(failed)}."), file=sys.stderr)
    return int(bool(failed))


def pack() -> int:
    from autograder.release.kit.packing import ZIP_ENDING, gaps, gather
    from autograder.release.kit.record import make_zip

    assignment = open_assignment(KIT)
    files, name = gather(KIT, assignment), assignment.name + ZIP_ENDING
    write_atomically(KIT / name, make_zip(files))
    lines = [f"Packed {counted(len(files), 'file')} into {name}:"]
    lines += [f"  {file}" for file in sorted(files)]
    if lacking := [*gaps(assignment, files), *changed_data(KIT, assignment)]:
        lines += ["", "It is not complete:", *(f"  {gap}" for gap in lacking), ""]
        lines.append("You can hand it in as it is, or finish these and pack again.")
    else:
        lines += ["", f"Nothing is missing. Hand in {name}."]
    print(printable("\n".join(lines)))
    return int(bool(lacking))
