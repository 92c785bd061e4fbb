"""Writing all that follows from a graded class: gradebook, sheet, uploads, reports and pages."""

from collections.abc import Iterator

from autograder.classroom.database import disk_errors
from autograder.classroom.gradebook import GRADEBOOK, gradebook
from autograder.classroom.graded import GradedClass
from autograder.classroom.hand_edits import set_aside_if_edited
from autograder.classroom.lms.returns import hand_back
from autograder.classroom.lms.route import Returned
from autograder.classroom.marking.sheet_export import export_sheet
from autograder.classroom.moves import figures
from autograder.classroom.site.overview import Overview
from autograder.classroom.site.pages import report_page, staff_pages
from autograder.files import write_atomically

REPORTS, ATTACHMENTS = "reports", "written/files"

File = tuple[str, str | bytes | None]  # its path, and None if what is there is current


def write_outputs(room: GradedClass) -> Overview:
    """No student code runs. A report is only made again if its student's marks may have changed."""
    with room.writing():
        room.refresh()
        return write_files(room)


def write_files(room: GradedClass) -> Overview:
    """For a caller that holds `room.writing()`."""
    folder, store = room.folder, room.store
    last_action = len(room.log.actions)  # a later one is left for the next call
    returned = _hand_back(room)
    overview = Overview(room, returned.uploads, returned.warnings)
    standings = overview.standings
    names = {
        f"{ATTACHMENTS}/{link.file}"
        for summary in room.summaries.values()
        for answer in summary.write_ups.answers.values()
        for link in answer.links
    }
    with disk_errors(folder):
        for name, content in _files(overview):
            names.add(name)
            raw = content.encode(errors="replace") if isinstance(content, str) else content
            path = folder / name
            if raw is not None and name.endswith(".csv"):
                set_aside_if_edited(path, store, raw)
            if raw is not None and not (path.exists() and path.read_bytes() == raw):
                write_atomically(path, raw)
        for name in set(store.recall("files", [])) - names:  # never one of staff's own files
            set_aside_if_edited(folder / name, store, b"")
            (folder / name).unlink(missing_ok=True)
        store.remember("files", sorted(names))
        store.remember("written", [room.generation, last_action])
        latest = {s.student.id: figures(s, room.keys.get(s.student.id, "")) for s in standings}
        store.remember("standings", latest)
        if room.written:
            export_sheet(room)
    return overview


def _hand_back(room: GradedClass) -> Returned:
    def report(student: str, shared: bool) -> str:
        return report_page(room, room.standing(student), shared)

    totals = {each.student.id: each.total for each in room.standings() if each.total is not None}
    return hand_back(room.snapshot.route, totals, report if room.published else None)


def _files(overview: Overview) -> Iterator[File]:
    room = overview.room
    yield GRADEBOOK, gradebook(list(room.worth), overview.standings)
    for upload in overview.uploads:
        yield upload.file, upload.content
    generation, last_action = room.store.recall("written", ["", 0])
    for standing in overview.standings:
        name = f"{REPORTS}/{standing.student.stem}.html"
        is_current = room.last_change(standing.student.id) <= last_action
        if is_current and generation == room.generation and (room.folder / name).exists():
            yield name, None
        else:
            yield name, report_page(room, standing)
    yield from staff_pages(overview)
