"""A made-up Canvas class with a little of everything that goes wrong, graded and part marked."""

import tempfile
from itertools import cycle, islice
from pathlib import Path

from autograder.classroom.made_up import drafts, in_notes, made_by_scripts, own_code
from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.marking.mark_files import SHEET
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.names import letters
from autograder.classroom.outputs import write_outputs
from autograder.classroom.run import run_class
from autograder.classroom.settings import Options
from autograder.classroom.sheets import Cell, render
from autograder.classroom.site.overview import Overview
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.manifest import FLAG_FILE
from autograder.errors import Refused
from autograder.files import make_zip, write_atomically, write_tree
from autograder.kit.packing import gather
from autograder.release.kit_files import kit_files
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import ZIP_ENDING
from autograder.submission.reading import Files
from autograder.verification.samples import Samples

NAMES = [
    f"{family}, {given}"
    for family, givens in {
        "Example": ("Adenine", "Cytosine", "Guanine", "Thymine", "Uracil"),
        "Madeup": ("Alanine", "Glycine", "Leucine", "Proline", "Sérine"),
        "Pretend": ("Codon", "Exon", "Intron", "Operon", "Operon"),
        "Sample": ("Likelihood", "Posterior", "Prior", "Residual", "Variance"),
    }.items()
    for given in givens
]
FIRST_ID, MARKED = 101, 12
MARKER, COMMENT = "A made-up marker", "A made-up comment: this stops half way."
LATE, EXTENDED, BEHIND, UNSIGNED, DAMAGED, ABSENT = 102, 105, 110, 113, 119, 120
FINDER, COPIER = 112, 118
MISTAKES_EACH = (0, 1, 3, 2, 5, 0, 8, 4, 1, 6)
POLICY = f"""\
# The policy of a made-up class. docs/class.md explains it.
due = "2027-03-04 23:59"
time_zone = "UTC"
late_percent_per_day = 10

[[submitted]]
student = "{LATE}"
at = "2027-03-06 09:30"

[[submitted]]
student = "{EXTENDED}"
at = "2027-03-07 18:00"

[[extension]]
student = "{EXTENDED}"
due = "2027-03-08 23:59"
reason = "Field course"
"""


def run_demo(options: Options) -> Overview:
    out, course = options.out, Course.find(options.course)
    assignment = Assignment(course, options.name, options.data)
    assert options.download
    if out.exists() and any(out.iterdir()) and not options.download.exists():
        raise Refused(f"{out} holds something other than a demo of {options.name}. Give another.")
    out.mkdir(0o700, parents=True, exist_ok=True)
    with Launcher(course.private_paths, trusted=True) as launcher:
        write_atomically(options.download, _download(assignment, _works(launcher, assignment)))
    write_atomically(out / "roster.csv", _roster(assignment))
    if not (out / "policy.toml").exists():
        write_atomically(out / "policy.toml", POLICY)
    is_new = not (out / SHEET).exists()
    overview = run_class(options)
    if not is_new:
        return overview
    _mark_some(overview.cohort)
    return write_outputs(overview.cohort)


def _works(launcher: Launcher, assignment: Assignment) -> dict[int, Files]:
    """One has found the reference, a pair share one solution of correct/, and the rest others."""
    made_up = (files for files, _ in drafts(assignment, MISTAKES_EACH, in_notes))
    works = dict(enumerate(islice(made_up, len(NAMES)), FIRST_ID))
    samples = Samples(launcher, assignment, has_outputs=False)
    shared, *others = [*map(samples.correct, samples.correct_names)] or [samples.reference]
    for student, usual in zip(sorted(works.keys() - {FINDER}), cycle(others or [shared])):
        solution = shared if student in (COPIER - 1, COPIER) else usual
        works[student] = own_code(assignment, works[student], solution, student)
    del works[ABSENT], works[DAMAGED]
    unfinished = next(iter(assignment.manifest.modules))
    works[BEHIND][unfinished] = assignment.blanks[unfinished]
    works[UNSIGNED].pop(FLAG_FILE, None)
    for student, work in works.items():
        work |= made_by_scripts(launcher, assignment, work, student)
    original = works[COPIER - 1]
    works[COPIER] |= {n: original[n] for n in assignment.manifest.outputs if n in original}
    return works


def _download(assignment: Assignment, works: dict[int, Files]) -> bytes:
    """Each work is put in a kit, and packed there."""
    kit, name = kit_files(assignment), assignment.name + ZIP_ENDING
    uploads = {DAMAGED: b"PK\x03\x04 cut short"}
    for student, work in works.items():
        with tempfile.TemporaryDirectory() as temporary:
            write_tree(folder := Path(temporary), kit | work)
            uploads[student] = make_zip(gather(folder, assignment, with_notebooks=True))
    files = {"seating plan.txt": b"This belongs to nobody.\n"}
    for student, packed in uploads.items():
        late = "_LATE" if student in (LATE, EXTENDED) else ""
        files[f"{letters(NAMES[student - FIRST_ID])}{late}_{student}_{student}0_{name}"] = packed
    return make_zip(files)


def _roster(assignment: Assignment) -> bytes:
    manifest = assignment.manifest
    rows: list[list[Cell]] = [
        ["Student", "ID", "SIS Login ID", "Section", f"{manifest.title} (1)"],
        ["    Points Possible", "", "", "", manifest.points],
    ]
    rows += [[name, id, f"madeup{id}", "Demo", ""] for id, name in enumerate(NAMES, FIRST_ID)]
    return render(rows)


def _mark_some(cohort: Cohort) -> None:
    """Stand in for staff: an answer earns by how much of the model answer it has."""
    for student in cohort.authors:
        for question in cohort.paper.written if int(student) < FIRST_ID + MARKED else ():
            answer = cohort.answer(student, question)
            if answer and len(answer.text) > len(cohort.paper.model_answers[question]) / 2:
                Staff(cohort, MARKER).mark([student], question, full=True)
            else:
                criteria = [each.id for each in cohort.criteria(question)]
                ticked = criteria[: len(criteria) // 2]
                Staff(cohort, MARKER).mark([student], question, ticked, comment=COMMENT)
