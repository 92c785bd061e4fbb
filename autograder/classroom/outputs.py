"""Writing all that follows from a graded class: gradebook, sheet, uploads, reports and pages."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.classroom.database import disk_errors
from autograder.classroom.gradebook import GRADEBOOK, gradebook
from autograder.classroom.hand_edits import set_aside_if_edited
from autograder.classroom.lms.returns import hand_back
from autograder.classroom.lms.route import Returned
from autograder.classroom.marking.sheet_export import export_sheet
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.moves import figures
from autograder.classroom.site.overview import Overview
from autograder.classroom.site.pages import report_page, staff_pages
from autograder.files import write_atomically

REPORTS, ATTACHMENTS = "reports", "written/files"

File = tuple[str, str | bytes | None]  # its path, and None if what is there is current


def write_outputs(cohort: Cohort) -> Overview:
    """No student code runs. A report is only made again if its student's marks may have changed."""
    with cohort.writing():
        cohort.refresh()
        return write_files(cohort)


def write_files(cohort: Cohort) -> Overview:
    """For a caller that holds `cohort.writing()`."""
    folder, store = cohort.folder, cohort.store
    last_action = len(cohort.log.actions)  # a later one is left for the next call
    names = {
        f"{ATTACHMENTS}/{link.file}"
        for summary in cohort.summaries.values()
        for answer in summary.write_ups.answers.values()
        for link in answer.links
    }

    def write(files: Iterable[File]) -> None:
        for name, content in files:
            names.add(name)
            if content is not None:
                _write_if_new(folder / name, content)

    with disk_errors(folder):
        write(_reports(cohort))
        returned = _hand_back(cohort)
        overview = Overview(cohort, returned.uploads, returned.warnings)
        write((upload.file, upload.content) for upload in returned.uploads)
        write([(GRADEBOOK, gradebook(list(cohort.paper.worth), overview.standings))])
        write(staff_pages(overview))
        for name in set(store.recall("files", [])) - names:  # never one of staff's own files
            set_aside_if_edited(folder / name, b"")
            (folder / name).unlink(missing_ok=True)
        store.remember("files", sorted(names))
        store.remember("written", [cohort.generation, last_action])
        store.remember("last_tag", cohort.log.actions[last_action - 1].tag)
        store.remember("standings", figures(overview.standings, cohort.keys))
        if cohort.paper.written:
            export_sheet(cohort)
    return overview


def _write_if_new(path: Path, content: str | bytes) -> None:
    raw = content.encode(errors="replace") if isinstance(content, str) else content
    if path.suffix == ".csv":
        set_aside_if_edited(path, raw)
    if not (path.exists() and path.read_bytes() == raw):
        write_atomically(path, raw)


def _report_file(cohort: Cohort, student: str) -> str:
    return f"{REPORTS}/{cohort.students[student].stem}.html"


def _reports(cohort: Cohort) -> Iterator[File]:
    generation, last_action = cohort.store.recall("written", ["", 0])
    for student in cohort.students:
        name = _report_file(cohort, student)
        is_current = generation == cohort.generation and cohort.last_change(student) <= last_action
        if is_current and (cohort.folder / name).exists():
            yield name, None
        else:
            yield name, report_page(cohort, cohort.standing(student))


def _hand_back(cohort: Cohort) -> Returned:
    def report(student: str, shared: bool) -> str:
        if shared:
            return report_page(cohort, cohort.standing(student), shared)
        return (cohort.folder / _report_file(cohort, student)).read_text("utf-8")

    totals = {each.student.id: each.total for each in cohort.standings() if each.total is not None}
    return hand_back(cohort.snapshot.route, totals, report if cohort.published else None)
