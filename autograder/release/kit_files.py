"""The allow-list: every file of a kit, and where it comes from."""

import re
from pathlib import Path

import tomli_w

from autograder.course.assignment import Assignment
from autograder.course.layout import MANIFEST, PACKAGE
from autograder.course.student_files import public_checks, student_files
from autograder.errors import BrokenAssignment, Refused
from autograder.feedback.kit_hints import HINTS_FILE
from autograder.kit.packing import RECORD, make_record
from autograder.release.handout import render_handout
from autograder.release.notebook import render_notebook
from autograder.submission.reading import Files
from autograder.submission.stamp import STAMP_FILE, make_stamp
from autograder.text import decode

SKELETON = {
    "grade.py": "grade.py",
    "Makefile": "Makefile",
    "conftest.py": "conftest.py",
    "pytest.ini": "pytest.ini",
    "tests/public.py": "otter_test.py",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
    ".github/workflows/grade.yml": "workflow.yml",
}
ENGINE = (
    *(f"{name}.py" for name in ("__init__", "errors", "files", "result", "text")),
    *(f"{name}/*.py" for name in ("checks", "course", "grading", "sandbox", "submission")),
    *("feedback/*.py", "evidence/**/*.py", "sandbox/*/*.py"),
    *("reports/*.py", "reports/templates/*.html", "kit/*.py", "loading/*.py", "answers/*.py"),
)
REQUIREMENTS = (
    *("cachetools", "charset-normalizer", "jinja2", "latex2mathml", "matplotlib"),
    *("markdown-it-py", "numpy", "psutil", "pydantic", "pytest", "rich"),
)


def require_release_data(assignment: Assignment, practice: bool) -> None:
    """Practice data must not reach a class because a download was forgotten."""
    data = assignment.data.in_use
    if data.practice and not practice:
        raise Refused(
            f"{assignment.name} has only its practice data here: {data.description}. Get the "
            f"original data with `autograder data`, or give a folder with --data. To release "
            f"the practice data, add --practice."
        )


def kit_files(assignment: Assignment, hints: bytes | None = None) -> Files:
    given = student_files(assignment)
    skeleton = Path(__file__).with_name("skeleton")
    added = {name: (skeleton / source).read_bytes() for name, source in SKELETON.items()}
    added |= {
        "README.md": _readme(assignment).encode(),
        "handout.html": render_handout(assignment.manifest.title, given).encode(),
        f"{assignment.name}.ipynb": render_notebook(assignment, given).encode(),
        STAMP_FILE: make_stamp(assignment),
    }
    taken = {name.casefold() for name in added}
    if clashes := [name for name in given if name.casefold() in taken]:
        raise BrokenAssignment(f"A kit has a {clashes[0]} of its own. Rename the assignment's.")
    if hints:
        added[f".grader/solutions/{assignment.name}/{HINTS_FILE}"] = hints
    files = given | added | {f".grader/{n}": c for n, c in _grader(assignment).items()}
    return files | {RECORD: make_record(files)}


def _grader(assignment: Assignment) -> Files:
    """The engine, and a course that holds the public parts of one assignment."""
    files = read_tree(assignment.course.root, pattern="data/licences/*")  # which go with the data
    for pattern in ENGINE:
        files |= read_tree(PACKAGE, "autograder/", pattern)
    public = {f"checks/{path.name}": path.read_bytes() for path in public_checks(assignment)}
    public |= assignment.provided_files | {MANIFEST: _manifest(assignment).encode()}
    files |= {f"solutions/{assignment.name}/{name}": public[name] for name in public}
    files |= {f"data/{assignment.name}/{n}": c for n, c in assignment.data.files.items()}
    files |= {f"stubs/{name}": assignment.blanks[name] for name in assignment.manifest.modules}
    needs = dict.fromkeys([*REQUIREMENTS, *assignment.manifest.libraries])
    files["requirements.txt"] = "".join(f"{name}\n" for name in needs).encode()
    files["constraints.txt"] = decode(assignment.course.pins.read_bytes()).encode()
    return files


def read_tree(folder: Path, prefix: str = "", pattern: str = "**/*") -> Files:
    """Less hidden files and Python's caches."""
    paths = {p.relative_to(folder).as_posix(): p for p in sorted(folder.glob(pattern))}
    kept = (name for name in paths if not re.search(r"(^|/)(\.|__pycache__)", name))
    return {prefix + name: paths[name].read_bytes() for name in kept if paths[name].is_file()}


def _readme(assignment: Assignment) -> str:
    _, _, text = decode(assignment.course.file("docs/students.md").read_bytes()).partition("\n")
    return f"# {assignment.manifest.title}\n" + re.sub(r"\bNAME\b", assignment.name, text)


def _manifest(assignment: Assignment) -> str:
    """Written afresh: it describes the data released, and has none of the author's comments."""
    values = assignment.manifest.model_dump(exclude_none=True)
    values["hidden_points"] = {str(n): own for n, own in assignment.hidden_points.items()}
    if values["check_points"]:
        public = {check.full_title for check in assignment.suite.checks if not check.hidden}
        values["check_points"] = {n: p for n, p in values["check_points"].items() if n in public}
        values["dropped_checks"] = [name for name in values["dropped_checks"] if name in public]
    if assignment.data.in_use != assignment.shipped_data.in_use:
        # The engine's description of other data names a folder on the instructor's machine.
        values["data"]["description"] = "the files that came with this kit"
        values["data"]["practice"] = assignment.data.in_use.practice
    return tomli_w.dumps(values)
