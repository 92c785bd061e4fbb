"""A one-function course that grades in milliseconds, and made-up uploads for it."""

import csv
import io
import zipfile

from autograder.classroom.marking.sheet_export import export_sheet
from autograder.classroom.marking.sheet_import import import_sheets
from autograder.classroom.run import run_class
from autograder.classroom.settings import Options
from autograder.files import write_tree

COURSE = {
    "assignment.toml": """
title = "GC content"
order = 1
points = 10
problems = [{ number = 1, title = "Base composition", points = 10 }]
written = [
    { id = "1b", problem = 1, points = 3, prompt = "Why does GC content vary?" },
    { id = "1c", problem = 1, points = 1, prompt = "Name a GC-rich genome." },
]
modules = { "composition.py" = ["gc_content"] }
limits = { submission_mb = 1, submission_files = 50 }
""",
    "handout.md": "**Code**. `gc_content(s)`\n\n**Written 1b**. Why?\n\n**Written 1c**. Which?\n",
    "rubric.toml": """
[questions.1b]
criteria = [{ points = 3, text = "Names a mechanism." }]
model_answer = "Methylated C mutates to T."
""",
    "composition.py": """
def gc_content(sequence):
    # BEGIN SOLUTION
    return sum(base in "GC" for base in sequence.upper()) / len(sequence)
    # END SOLUTION
""",
    "checks/test_public.py": """
from autograder.checks import check

@check("gc_content", points=1, problem=1)
def test_example(student):
    "Measures a short sequence."
    student.expect("ACGGT", returns=0.6)
""",
    "checks/test_hidden.py": """
from autograder.checks import check

@check("gc_content", points=5, problem=1)
def test_lower_case(student):
    "Measures either case."
    student.expect("gattacagcg", returns=0.5)
""",
    "mistakes.toml": """
[[mistake]]
name = "capitals-only"
target = "gc_content"
hint = "Bases come in either case."
edits = [[".upper()", ""]]
""",
}
RIGHT = b"def gc_content(s):\n    return sum(map(s.count, 'GCgc')) / len(s)\n"  # 6 points
PARTLY = b"def gc_content(s):\n    return sum(map(s.count, 'GC')) / len(s)\n"  # 1 point
WRITE_UP = b"## 1b (3 points)\nMutation bias.\n## 1c (1 point)\nStreptomyces.\n"
ESSAY = (
    "Picture a clinic that screens a whole city, where hardly anybody carries the illness. Even a "
    "careful assay will wrongly alarm a few of the many who are well, and those few swamp the "
    "handful of real patients, so a worried friend should ask for another kind of assay first."
)

IDS = ("007", "7", "0042", "李雷", "=1+1", "123456789012345678")
GIVEN = {(id, "Q1b"): (at / 2, f"Café; {at},\nbien") for at, id in enumerate(IDS)}


def write_course(root):
    write_tree(root / "solutions" / "gc", {name: text.encode() for name, text in COURSE.items()})
    return root


def add_final_answers(root):
    """Ties one of two criteria of 1b, and the only one of 1c."""
    source = root / "solutions" / "gc"
    with (source / "assignment.toml").open("a") as manifest:
        manifest.write(
            'answers.p1b_rest = { ask = "1b.", written = "1b", symbols.u = [0, 1], '
            "symbols.v = [0, 1] }\n"
            'answers.p1c_share = { ask = "1c.", written = "1c", symbols = { g = [0, 0.5] } }\n'
        )
    (source / "answers.toml").write_text('p1b_rest = "u/(u+v)"\np1c_share = "2*g"\n')
    (source / "rubric.toml").write_text(
        '[questions.1b]\nmodel_answer = "Methylated C mutates to T."\ncriteria = [\n'
        '{ points = 2, text = "Names a mechanism." },\n'
        '{ points = 1, text = "Gives the share at rest.", note = "Any form.", '
        'answers = ["p1b_rest"] }]\n'
        '[questions.1c]\nmodel_answer = "2g."\n'
        'criteria = [{ points = 1, text = "Gives the share.", answers = ["p1c_share"] }]\n'
    )
    return root


def uploads_with_final_answers():
    right = b'p1b_rest = "1 - v/(v + u)"\np1c_share = "g + g"\n'
    wrong = b'p1b_rest = "<script>window.ran = true</script>"\np1c_share = "g^2"\n'
    files = work("right/") | work("wrong/") | work("earlier/")
    files |= {"right/answers.toml": right, "wrong/answers.toml": wrong, "terse/answers.toml": right}
    return files | {"terse/composition.py": RIGHT, "silent/composition.py": RIGHT}


def work(folder, code=RIGHT, write_up=WRITE_UP):
    return {f"{folder}composition.py": code, f"{folder}README.problem1.txt": write_up}


def own_work(*students, version=""):
    """Right code, and answers that nobody else has."""
    files = {}
    for student in students:
        answers = f"## 1b (3 points)\nBias, says {student}{version}.\n## 1c (1 point)\n{student}.\n"
        files |= work(f"{student}/", write_up=answers.encode())
    return files


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def grade_once(assignment, files, root):
    """The folder of a class, for several tests to copy."""
    (download := root / "download.zip").write_bytes(zipped(files))
    options = Options("gc", download, root / "out", course=assignment.course.root)
    run_class(options).cohort.close()
    return options.out


def table(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def rows_of(path):
    header, *rows = table(path.read_bytes())
    return [dict(zip(header, row, strict=True)) for row in rows]


def gradebook(out):
    return {row["student"]: row for row in rows_of(out / "gradebook.csv")}


def save_rows(path, rows, delimiter=",", encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding, errors="replace") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def enter_marks(out, marks, replace=False):
    """`marks` has a mark, or a mark and a comment, for some (student, question) pairs."""
    rows = rows_of(out / "marks.csv")
    for row in rows:
        given = marks.get((row["student"].lstrip("'"), row["question"]))
        if given is not None and (replace or not row["mark"]):
            row["mark"], row["comment"] = given if isinstance(given, tuple) else (given, "")
    save_rows(out / "marks.csv", rows)


def full_marks(*students):
    return {(s, q): points for s in students for q, points in (("Q1b", 3), ("Q1c", 1))}


def marks_of(cohort):
    """Each mark that counts, with its comment."""
    marks = {(s, q): cohort.marked(s, q) for s in cohort.authors for q in cohort.paper.written}
    return {key: (m.points, m.comment) for key, m in marks.items() if m.points is not None}


def read(cohort):
    """Does to the sheets what a run does. Gives the marks and the errors."""
    import_sheets(cohort)
    export_sheet(cohort)
    return marks_of(cohort), cohort.errors


def columns(out, *names):
    return {student: tuple(row[name] for name in names) for student, row in gradebook(out).items()}


def reword(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
