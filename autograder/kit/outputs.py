"""Running the scripts, and telling which of their files the code has changed since."""

import ast
import json
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from autograder.course.assignment import Assignment
from autograder.files import write_atomically
from autograder.kit.environment import HISTORY
from autograder.loading.functions import statements_in
from autograder.submission.contents import imported_names, text_of
from autograder.submission.naming import listed
from autograder.submission.reading import Files


def run_scripts(
    kit: Path, assignment: Assignment, script: list[str], out: IO[str] | None = None
) -> bool:
    """One with its arguments, or else all. Records the code that made each file."""
    # In UTF-8 as in the checks, so that a file is read and written alike on every system.
    python = [sys.executable, "-X", "utf8", "-BP", str(Path(__file__).with_name("scripts.py"))]
    failed = []
    for command in [script] if script else map(shlex.split, assignment.manifest.scripts):
        print(f"\n$ python {shlex.join(command)}", file=out, flush=True)
        before, code = modified(kit), _code_of(kit, command[0])
        if subprocess.call([*python, *command], cwd=kit, stdout=out, stderr=out):
            failed.append(command[0])
        for _, path in modified(kit) - before:
            write_atomically(kit / HISTORY / "made by" / path.name, json.dumps(code))
    if failed and not script:
        print(f"\nDid not finish: {', '.join(dict.fromkeys(failed))}.", file=out or sys.stderr)
    return not failed


def modified(kit: Path) -> set[tuple[int, Path]]:
    return {(path.stat().st_mtime_ns, path) for path in kit.iterdir() if path.is_file()}


def _code_of(kit: Path, script: str) -> dict[str, list[str]]:
    """Of a script, and of what it imports."""
    code, waiting = {}, [script]
    for name in waiting:
        if name not in code and (kit / name).is_file():
            code[name] = _statements(source := (kit / name).read_bytes())
            waiting += (f"{word}.py" for word in imported_names(source))
    return code


def _statements(source: bytes) -> list[str]:
    """Less the functions still to write."""
    found = (each for each in statements_in(text_of(source)) or [] if isinstance(each, ast.stmt))
    return [each for each in map(ast.unparse, found) if "raise NotImplemented" not in each]


def stale_outputs(kit: Path, assignment: Assignment, files: Files) -> Iterator[str]:
    """Of a file that was made in some other way, only the age can be told."""
    records = {p.name: json.loads(p.read_bytes()) for p in kit.glob(f"{HISTORY}/made by/[!.]*")}
    unknown = dict.fromkeys(assignment.manifest.modules, ("?",))
    made = dict.fromkeys(assignment.manifest.outputs, unknown) | records
    for name in (name for name in sorted(files) if name.endswith(".py") and (kit / name).exists()):
        now, changed = set(_statements(files[name])), (kit / name).stat().st_mtime
        stale = [
            output
            for output in sorted(made.keys() & files.keys())
            if not now.issuperset(made[output].get(name, ()))
            if (kit / output).stat().st_mtime < changed
        ]
        if stale:
            yield f"The code in {name} has changed since it made {listed(stale)}. Run it again."
