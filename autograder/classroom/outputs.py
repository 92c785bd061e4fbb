"""Writing all that follows from a graded class: gradebook, sheet, uploads, reports and pages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

from autograder.classroom.database import disk_errors, held_open
from autograder.classroom.gradebook import GRADEBOOK, Figures, Ledger, gradebook
from autograder.classroom.hand_edits import set_aside_if_edited
from autograder.classroom.lms.returns import hand_back
from autograder.classroom.lms.route import Returned, Route
from autograder.classroom.marking.mark_files import SHEET
from autograder.classroom.marking.publishing import keep_published
from autograder.classroom.marking.sheet_export import export_sheet
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import EVERYONE
from autograder.classroom.model.summaries import Outcome
from autograder.classroom.site.overview import Overview
from autograder.classroom.site.pages import report_page, staff_pages
from autograder.files import write_atomically

REPORTS = "reports"

File = tuple[str, str | bytes | None]  # its path, and None if what is there is current


def write_outputs(cohort: Cohort) -> Overview:
    """No student code runs. A report is only made again if its student's marks may have changed."""
    with cohort.writing():
        cohort.refresh()
        return write_files(cohort)


def write_files(cohort: Cohort) -> Overview:
    """For a caller that holds `cohort.writing()`."""
    folder, names, held = cohort.folder, set[str](), list[str]()

    @contextmanager
    def unless_held(name: str) -> Iterator[None]:
        """A file that is open in Excel does not keep the others from being written."""
        try:
            yield
        except PermissionError:
            if not (folder / name).is_file():
                raise
            held.append(name)

    def write(files: Iterable[File]) -> None:
        for name, content in files:
            names.add(name)
            if content is not None:
                with unless_held(name):
                    _write_if_new(folder / name, content)

    with disk_errors(folder):
        keep_published(cohort)
        last_action = len(cohort.log.actions)  # a later one is left for the next call
        write(_reports(cohort, before := Ledger.read(folder)))
        returned = _hand_back(cohort)
        overview = Overview(cohort, returned.uploads, returned.warnings)
        write((upload.file, upload.content) for upload in returned.uploads)
        write([(GRADEBOOK, gradebook(list(cohort.paper.worth), overview.standings))])
        write(staff_pages(overview))
        for name in set(before.files) - names:  # never one of staff's own files
            with unless_held(name):
                set_aside_if_edited(folder / name, b"")
                (folder / name).unlink(missing_ok=True)
        if cohort.paper.written:
            with unless_held(SHEET):
                export_sheet(cohort)
        if held:  # the figures stay, so that the next run still says whose marks moved
            Ledger(files=sorted(names.union(before.files)), figures=before.figures).write(folder)
            raise held_open([folder / name for name in held])
        # The site may write while a run is grading, and that run has yet to say who moved.
        figures = {id: old for id, old in before.figures.items() if id in cohort.students}
        graded = (each for each in overview.standings if each.status != Outcome.UNGRADED)
        figures |= {each.student.id: Figures.of(each) for each in graded}
        ledger = Ledger(files=sorted(names), figures=figures, last_action=last_action)
        ledger.generation = cohort.snapshot.generation
        ledger.write(folder)
    return overview


def _write_if_new(path: Path, content: str | bytes) -> None:
    raw = content.encode(errors="replace") if isinstance(content, str) else content
    if path.suffix in (".csv", ".xls"):
        set_aside_if_edited(path, raw)
    if not (path.exists() and path.read_bytes() == raw):
        write_atomically(path, raw)


def _report_file(cohort: Cohort, student: str) -> str:
    return f"{REPORTS}/{cohort.students[student].stem}.html"


def _reports(cohort: Cohort, before: Ledger) -> Iterator[File]:
    touched = {each.student for each in cohort.log.touched_since(before.last_action)}
    is_all_new = EVERYONE in touched or before.generation != cohort.snapshot.generation
    changed = cohort.students if is_all_new else cohort.register.with_partners(touched)
    for student in cohort.students:
        name = _report_file(cohort, student)
        is_current = student not in changed and (cohort.folder / name).exists()
        yield name, None if is_current else report_page(cohort, cohort.standing(student))


def route_of(cohort: Cohort) -> Route:
    routes = (Route.model_validate(each.route) for each in cohort.register.in_use)
    return reduce(Route.merged, routes, Route())


def _hand_back(cohort: Cohort) -> Returned:
    def report(student: str, shared: bool) -> str:
        if shared:
            return report_page(cohort, cohort.standing(student), shared)
        return (cohort.folder / _report_file(cohort, student)).read_text("utf-8")

    route, standings = route_of(cohort), cohort.standings()
    totals = {each.student.id: each.total for each in standings if each.total is not None}
    excused = [each.student.id for each in standings if each.excused]
    penalised = [each.student.id for each in standings if each.penalty]
    return hand_back(route, totals, report if cohort.published else None, excused, penalised)
