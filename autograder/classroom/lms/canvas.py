"""Canvas: its download, its gradebook's export and import, and "Re-Upload Submissions"."""

import codecs
import re
from collections.abc import Collection

from autograder.classroom.lms import report_forms
from autograder.classroom.lms.canvas_names import Attachment, read_attachments, readings
from autograder.classroom.lms.download import Download, HandIn, latest_versions
from autograder.classroom.lms.roster import Person, Roster, id_columns, name_columns, read_people
from autograder.classroom.lms.route import (
    EXCUSED,
    GradeFile,
    GradeRow,
    Recipient,
    Report,
    Returned,
    Route,
    Totals,
    Upload,
)
from autograder.classroom.lms.system import Matched, Place, System, check_maximum, ids_of
from autograder.classroom.names import could_be, letters
from autograder.classroom.sheets import Sheet, cell, title_key
from autograder.classroom.tree import Node
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.files import make_zip
from autograder.submission.naming import listed

ID_TITLES = ["ID", "SIS User ID", "SIS Login ID", "Section"]
NOT_A_STUDENT = re.compile("points possible.*|muted|manual posting.*")
GROUP_LIKE = re.compile(r"^(team|group)|\d")


class Canvas(System):
    name = "Canvas"
    has_own_ids = imports_grades = imports_excuses = True

    def claims(self, root: Node) -> list[Node]:
        return [node for node in root.children.values() if readings(node)]

    def read_download(self, root: Node, assignment: Assignment, roster: Roster | None) -> Download:
        people = roster.people if roster and roster.system == self.name else []
        owned: dict[str, list[Attachment]] = {}
        for each in read_attachments(self.claims(root), {person.id: person for person in people}):
            owned.setdefault(each.user, []).append(each)
        return Download([_hand_in(files, assignment) for files in owned.values()])

    def is_export(self, rows: list[list[str]]) -> bool:
        """The gradebook's export, or that of a group set."""
        titles = set(map(title_key, rows[0]))
        has_name = "student" in titles or {"lastname", "firstname"} <= titles
        is_gradebook = has_name and "id" in titles and {"section", "sis login id"} & titles
        return bool(is_gradebook) or "canvas user id" in titles

    def read_roster(self, sheet: Sheet, label: str) -> Roster:
        ids = id_columns(sheet)
        skipped = {
            number
            for number, row in sheet.body()
            if not cell(row, ids[0])
            and any(NOT_A_STUDENT.fullmatch(title_key(text)) for text in row)
        }
        roster = read_people(Roster(label, self.name, sheet), ids, name_columns(sheet), skipped)
        for person in roster.people:
            person.id = person.id.removesuffix(".0")  # as a data frame writes whole numbers
        return roster

    def plan(self, matched: Matched, route: Route) -> None:
        if export := matched.export_of(self.name):
            _plan_from_export(matched, export, route)
        elif not any(each.id.startswith("anon_") for each in matched.download.hand_ins):
            title = matched.column or matched.assignment.manifest.title
            route.grades = GradeFile(head=[["Student", *ID_TITLES, title]], grade_at=5)
            for place, person in matched.known_to(self.name):
                cells = [place.student.name, person.id, "", "", "", ""]
                route.grades.rows.append(GradeRow(students=[place.student.id], cells=cells))
        if matched.download.system == self.name:
            _plan_feedback(matched, route)

    def write(
        self, route: Route, totals: Totals, report: Report | None, excused: Collection[str]
    ) -> Returned:
        returned = Returned()
        if route.grades:
            # Canvas compares the first title exactly, so a byte-order mark would hide LastName.
            content = route.grades.filled_in(totals, excused).removeprefix(codecs.BOM_UTF8)
            returned.uploads.append(
                Upload(self.name, "canvas_upload.csv", content, "Grades, Import.")
            )
            if teams := route.uneven_teams(totals):
                returned.warnings.append(
                    f"Not every member of {listed(teams)} has the same total. Before you import, "
                    f'tick "Assign Grades to Each Student Individually" in Canvas\'s assignment, '
                    f"or it gives one member's grade to all."
                )
        if report and route.recipients:
            files = (
                (recipient.address, report_forms.under_name(recipient.address, page))
                for recipient, page in route.final_reports(totals, report)
            )
            how = "Re-Upload Submissions, on the assignment's page."
            returned.uploads.append(Upload(self.name, "canvas_feedback.zip", make_zip(files), how))
        return returned


def _hand_in(files: list[Attachment], assignment: Assignment) -> HandIn:
    files.sort(key=lambda each: int(each.id or 0), reverse=True)
    newest = files[0]
    versions = ((each.original, (each.file, each.node)) for each in files)
    parts, notes = latest_versions(assignment.manifest, versions)
    # Feedback is shown under the name of one of the student's own files.
    address = report_forms.best_name(each.address for each in files if each.id)
    authors = [Person(newest.user, newest.name)]
    return HandIn(newest.user, authors, parts, address=address, late=newest.late, notes=notes)


def _plan_from_export(matched: Matched, export: Roster, route: Route) -> None:
    """Only the one assignment's column: any other would undo what was entered since."""
    sheet = export.sheet
    at = _column(matched, export)
    if at is None:
        route.warnings.append(
            f"No single column of {export.label} is plainly this assignment's, so Canvas will ask "
            f"which it is. Or give the gradebook's export, and name the column with --column."
        )
    for _, row in sheet.body():
        if any(title_key(text) == "points possible" for text in row):
            check_maximum(route, cell(row, at))
    names = name_columns(sheet) or id_columns(sheet)[:1]
    titles = [*(["LastName", "FirstName"] if len(names) == 2 else ["Student"]), *ID_TITLES]
    others = [sheet.column(title_key(title)) for title in ID_TITLES[1:]]
    title = matched.assignment.manifest.title if at is None else sheet.header[at].strip()
    route.grades = GradeFile(head=[[*titles, title]], grade_at=len(titles), is_copied=True)
    for place, person in matched.known_to(route.system):
        row = export.cells(person)
        if cell(row, at).upper() == EXCUSED:
            route.excused.append(place.student.id)
        else:
            cells = [*(cell(row, each) for each in names), person.id]
            cells += [*(cell(row, each) for each in others), ""]
            route.grades.rows.append(GradeRow(students=[place.student.id], cells=cells))


def _column(matched: Matched, export: Roster) -> int | None:
    titles = {
        at: match
        for at, title in enumerate(export.sheet.header)
        if (match := re.fullmatch(r"(.*) \((\d+)\)", title.strip()))
    }
    if named := matched.column:
        typed = named.strip().casefold()
        found = [
            at for at, m in titles.items() if typed in (m[0].casefold(), m[1].casefold(), m[2])
        ]
        if len(found) != 1:
            choices = "; ".join(match[0] for match in titles.values())
            raise Refused(f"--column {named} is not exactly one of {export.label}'s: {choices}.")
        return found[0]
    # A wrong guess would overwrite another assignment's grades, so a part of a title is not enough.
    names = {letters(matched.assignment.name), letters(matched.assignment.manifest.title)}
    found = [at for at, match in titles.items() if letters(match[1]) in names]
    return found[0] if len(found) == 1 else None


def _plan_feedback(matched: Matched, route: Route) -> None:
    # A group that is graded one by one has a copy of the same attachment under each member.
    recipients: dict[tuple[str, int], Recipient] = {}
    lone_groups = []
    for hand_in, places in matched.by_hand_in().items():
        uploader = next(place for place in places if place.author)
        is_groups = _is_groups(hand_in, uploader)
        if is_groups and len(places) == 1 and not (uploader.person and uploader.person.group):
            lone_groups.append(hand_in.authors[0].name)
        if hand_in.address:
            attachment = f"_{hand_in.address}".partition(f"_{hand_in.id}_")[2]
            size = sum(node.size for _, node in hand_in.parts or [])
            new = Recipient(students=[], address=hand_in.address, shared=is_groups)
            recipient = recipients.setdefault((attachment, size), new)
            recipient.students += ids_of(places if is_groups else [uploader])
            recipient.shared |= len(recipient.students) > 1
    route.recipients = list(recipients.values())
    if lone_groups:
        route.warnings.append(
            f"The uploads named {listed(lone_groups)} seem to be groups', and Canvas names only "
            f"one member of each. For the others to get the mark, give the members with --groups."
        )


def _is_groups(hand_in: HandIn, uploader: Place) -> bool:
    """A group's files bear its name, beside the ID of one member."""
    name, person = hand_in.authors[0].name, uploader.person
    if person and person.group and letters(person.group) == letters(name):
        return True
    if person and person.name and name:
        return not could_be(name, person.name)
    return bool(GROUP_LIKE.search(name))
