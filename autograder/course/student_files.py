"""All that a student is given of an assignment, and its copy in `assignments/NAME/`."""

import json
from pathlib import Path
from typing import Literal

from autograder.course.assignment import Assignment
from autograder.course.labels import with_points
from autograder.errors import Refused
from autograder.files import short_digest, write_atomically
from autograder.text import decode

# In checks/, these are public. Every other file there is hidden.
PUBLIC_CHECKS = ("test_public*.py", "public_*.py")
FIGURES = ("figures/*.svg", "figures/*.png")
HANDOUT = "handout.md"
RECORD = ".generated.json"  # the hash of each file as it was last generated

# Nobody has typed in a stale file. An outdated one is edited, and its source has changed too.
OutOfStep = Literal["stale", "edited", "outdated"]


def student_files(assignment: Assignment) -> dict[str, bytes]:
    """The allow-list, by relative path."""
    files = {HANDOUT: handout.encode()} if (handout := handout_of(assignment)) else {}
    for path in (*_matching(assignment.source, FIGURES), *public_checks(assignment)):
        name, content = path.relative_to(assignment.source).as_posix(), path.read_bytes()
        is_text = assignment.has_parameters and path.suffix == ".svg"
        files[name] = assignment.filled(decode(content), name).encode() if is_text else content
    return files | assignment.provided_files | assignment.data.files | assignment.blanks


def public_checks(assignment: Assignment) -> list[Path]:
    return _matching(assignment.checks, PUBLIC_CHECKS)


def written_handout(assignment: Assignment) -> str:
    """With this edition's numbers, but with every task still in it. "" if there is none."""
    path = assignment.source / HANDOUT
    return assignment.filled(decode(path.read_bytes()), HANDOUT) if path.exists() else ""


def handout_of(assignment: Assignment) -> str:
    """With its points, and the closing that all share: how to check and hand in, and the rules."""
    from jinja2 import StrictUndefined, Template  # slow to import, and grading does not need it

    manifest = assignment.manifest
    if not (text := with_points(written_handout(assignment), manifest, assignment.worth)):
        return ""
    source = Path(__file__).with_name("closing.md").read_text("utf-8")
    closing = Template(source, trim_blocks=True, undefined=StrictUndefined).render(
        name=assignment.name,
        manifest=manifest,
        function=next(iter(manifest.module_of), "FUNCTION"),
        has_plots="**Plot**" in text,
    )
    return f"{text.rstrip()}\n\n{closing}\n"


def regenerate(assignment: Assignment, write: bool) -> dict[Path, OutOfStep]:
    """The files that were out of step with the source. Only the stale ones are replaced."""
    folder = assignment.course.root / "assignments" / assignment.name
    wanted, recorded = student_files(assignment.on_shipped_data()), _read_record(folder / RECORD)
    record = {name: short_digest(content) for name, content in wanted.items()}
    found: dict[Path, OutOfStep] = {}
    for name in sorted({*wanted, *recorded}):
        path, new, old = folder / name, record.get(name), recorded.get(name)
        current = short_digest(path.read_bytes()) if path.exists() else None
        if current not in (new, old, None):
            found[path], record[name] = "edited" if new == old else "outdated", old or ""
        elif not current == new == old:
            found[path] = "stale"
            if write:
                write_atomically(path, wanted[name]) if new else path.unlink(missing_ok=True)
    if write:
        stored = json.dumps({"format_version": 1, "files": record}, indent=1, sort_keys=True)
        write_atomically(folder / RECORD, stored + "\n")
    return found


def _read_record(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes())["files"]) if path.exists() else {}
    except (ValueError, KeyError, TypeError) as error:
        raise Refused(f"{path} is damaged. Restore it from version control.") from error


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern)})
