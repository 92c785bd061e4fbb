"""Sakai: its grade sheet, and "Upload All", which takes grades, comments and reports in one zip."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain

from autograder.classroom.dates import lms_time
from autograder.classroom.lms import sakai_folders as layout
from autograder.classroom.lms.download import Download, HandIn
from autograder.classroom.lms.roster import Person, Roster, read_people
from autograder.classroom.lms.route import (
    REPORT_FILE,
    GradeFile,
    GradeRow,
    Recipient,
    Report,
    Returned,
    Route,
    Totals,
    Upload,
    common_total,
)
from autograder.classroom.lms.system import Matched, Place, System, ids_of
from autograder.classroom.names import clean
from autograder.classroom.sheets import MAX_MB, Sheet, cell, number, read_sheet, title_key
from autograder.classroom.tree import Node, read_start
from autograder.course.assignment import Assignment
from autograder.files import make_zip
from autograder.submission.naming import listed

# Sakai imports by position: the ID is the second of these, and the grade is the last.
STUDENT_TITLES = ["Display ID", "ID", "Last Name", "First Name", "grade"]
GROUP_TITLES = ["Group", "ID", "Users", "grade"]
GROUP_FOLDER = re.compile(r".* \([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\)")
# Sakai takes any path with one of these in it for that file, but it minds the case.
RESERVED = re.compile("comments|feedbackText|timestamp|_submissionText")
OUR_COMMENT = re.compile(rf"(<p>)?(Total: [^<]*)?Your report is attached as {REPORT_FILE}\.(</p>)?")


class Sakai(System):
    name = "Sakai"
    imports_grades = True

    def claims(self, root: Node) -> list[Node]:
        grades = root.children.get(layout.GRADES)
        found = [node for node in root.children.values() if layout.is_sakais(node, bool(grades))]
        return [*found, grades] if found and grades else found

    def grade_file(self, root: Node) -> Roster | None:
        def is_header(rows: list[list[str]]) -> bool:  # in any language
            return len(rows[0]) >= len(GROUP_TITLES) and all(rows[0][: len(GROUP_TITLES)])

        if not (node := root.children.get(layout.GRADES)) or not node.size:
            return None
        raw = read_start(node, MAX_MB * 2**20)
        return self.read_roster(read_sheet(raw, node.name, is_header, "Sakai's columns"), node.name)

    def read_download(self, root: Node, assignment: Assignment, roster: Roster | None) -> Download:
        own = roster if roster and roster.system == self.name else self.grade_file(root)
        folders = layout.read_folders(root)
        submissions, feedback = layout.folder_names(folders)
        hand_ins = [layout.read_hand_in(each, submissions, assignment.manifest) for each in folders]
        counts = Counter(each.id for each in hand_ins)
        for hand_in, folder in zip(hand_ins, folders, strict=True):
            hand_in.comment = OUR_COMMENT.sub("", folder.text(layout.COMMENTS)).strip()
            if counts[hand_in.id] > 1:  # anonymous grading gives every folder the same ending
                hand_in.id, hand_in.authors = folder.name, [Person(folder.name)]
            elif layout.MEMBERS in folder.files or (
                _lists_groups(own.sheet) if own else GROUP_FOLDER.fullmatch(folder.name)
            ):
                hand_in.group, hand_in.authors = hand_in.authors[0].name, layout.members(folder)
        if own and _lists_groups(own.sheet):
            hand_ins = _with_groups_of(own.sheet, hand_ins)
        return Download(hand_ins, sheet=own.sheet if own else None, feedback_folder=feedback)

    def is_export(self, rows: list[list[str]]) -> bool:
        titles = set(map(title_key, rows[0]))
        return any(titles >= set(map(title_key, each)) for each in (STUDENT_TITLES, GROUP_TITLES))

    def read_roster(self, sheet: Sheet, label: str) -> Roster:
        """A sheet of groups gives no people here: their IDs are in the download."""
        roster = Roster(label, self.name, sheet)
        if _lists_groups(sheet):
            return roster
        shown, eid, last, first, *_ = _order(sheet)
        return read_people(roster, [eid, shown], [last, first])

    def plan(self, matched: Matched, route: Route) -> None:
        download, export = matched.download, matched.export_of(self.name)
        is_ours = download.system == self.name
        title = download.title if is_ours else matched.assignment.manifest.title
        route.title = _harmless(title)
        by_group = is_ours and any(each.group for each in download.hand_ins)
        if by_group:
            owners = {each.id: places for each, places in matched.by_hand_in().items()}
        else:
            owners = {person.id: [place] for place, person in matched.known_to(self.name)}
        sheet = export.sheet if export else download.sheet
        route.grades = _copied(sheet, owners) if sheet else _from_scratch(owners, by_group)
        route.grades.head[:0] = [[title, "SCORE_GRADE_TYPE"], [""]]  # Sakai skips three rows
        feedback = download.feedback_folder if is_ours else layout.FEEDBACK
        if not feedback:
            route.feedback_warnings.append(
                "The download does not show what this Sakai calls its folder of feedback. Download "
                "it again, with student folders and with feedback attachments ticked."
            )
            return
        own = {author: each for each in download.hand_ins for author in each.authors if is_ours}
        for id, (place, *others) in owners.items():
            hand_in = place.hand_in if by_group else place.author and own.get(place.author)
            # For an ID with an accent, the download has a folder that the import would not take.
            folder = hand_in.address if hand_in and hand_in.id == id else ""
            folder = _harmless(
                folder or f"{place.student.team if by_group else place.student.name}({id})"
            )
            recipient = Recipient(
                students=ids_of([place, *others]),
                address=f"{route.title}/{folder}/{feedback}/{REPORT_FILE}",
                shared=by_group,
                comment=hand_in.comment if hand_in else "",
                is_made_up=not hand_in,
            )
            route.recipients.append(recipient)

    def write(
        self, route: Route, totals: Totals, report: Report | None, excused: Collection[str]
    ) -> Returned:
        assert route.grades
        files = {f"{route.title}/{layout.GRADES}": route.grades.filled_in(totals)}.items()
        how = 'Upload All, with "Grade file" (CSV) ticked.'
        if report and route.recipients:
            how += ' Tick "Feedback comments" and "Feedback attachment(s)" too.'
        content = make_zip(chain(files, _feedback(route, totals, report) if report else []))
        returned = Returned([Upload(self.name, "sakai_upload.zip", content, how)])
        uneven = [
            route.labels[id]
            for row in route.grades.rows
            if common_total(row.students, totals) is None and totals.keys() >= set(row.students)
            for id in row.students
        ]
        if uneven:
            returned.warnings.append(
                f"Sakai imports one grade for a group, so groups whose totals differ are left out. "
                f'Enter these with "Assign Grade Overrides" in Sakai: {listed(uneven)}.'
            )
        return returned


def _feedback(route: Route, totals: Totals, report: Report) -> Iterator[tuple[str, bytes]]:
    for recipient, page in route.final_reports(totals, report):
        total = None if recipient.shared else common_total(recipient.students, totals)
        said = "" if total is None else f"Total: {number(total)} of {number(route.points)}. "
        # The file replaces staff's comment, so it starts with that.
        comment = f"{recipient.comment}<p>{said}Your report is attached as {REPORT_FILE}.</p>"
        folder = recipient.address.rsplit("/", 2)[0]
        yield f"{folder}/{layout.COMMENTS}", comment.encode("ascii", "xmlcharrefreplace")
        yield recipient.address, page.encode()


def _harmless(name: str) -> str:
    """As a folder's name that Sakai neither skips as hidden nor takes for one of its files."""
    return RESERVED.sub(lambda word: word[0].upper(), re.sub(r"[/\\]", " ", name)).lstrip(". ")


def _lists_groups(sheet: Sheet) -> bool:
    """Under translated titles, it is told by its width: a sheet of students has seven columns."""
    if sheet.column("display id") is not None:
        return False
    return sheet.column("users") is not None or sum(map(bool, sheet.header)) in (4, 6)


def _order(sheet: Sheet) -> list[int]:
    """The sheet's columns in Sakai's order: by their titles, unless those are translated."""
    titles = GROUP_TITLES if _lists_groups(sheet) else STUDENT_TITLES
    found = [at for title in titles if (at := sheet.column(title_key(title))) is not None]
    first = found if len(found) == len(titles) else []
    return [*first, *(at for at in range(len(sheet.header)) if at not in first)]


def _with_groups_of(sheet: Sheet, hand_ins: list[HandIn]) -> list[HandIn]:
    """Every group of the sheet, with the members that it names if the folder does not."""
    by_id = {each.id: each for each in hand_ins}
    for _, row in sheet.body():
        title, id, users, _, *rest = (cell(row, at) for at in _order(sheet))
        if not id:
            continue
        hand_in = by_id.setdefault(id, HandIn(id, [], group=title or id))
        names = [name for name in users.split(";") if name.strip()]
        hand_in.authors = hand_in.authors or [Person(name, name) for name in names]
        hand_in.submitted = hand_in.submitted or lms_time("".join(rest[:1]))
    return list(by_id.values())


def _copied(sheet: Sheet, owners: dict[str, list[Place]]) -> GradeFile:
    order = _order(sheet)
    grade_at = len(GROUP_TITLES if _lists_groups(sheet) else STUDENT_TITLES) - 1
    grades = GradeFile(head=[[sheet.header[at] for at in order]], grade_at=grade_at, is_copied=True)
    if sheet.delimiter == ";":  # as the site's language writes numbers
        grades.delimiter, grades.decimal_sign = ";", ","
    for _, row in sheet.body():
        cells = [cell(row, at) for at in order]
        if places := owners.get(clean(cells[1])):
            grades.rows.append(GradeRow(students=ids_of(places), cells=cells))
    return grades


def _from_scratch(owners: dict[str, list[Place]], by_group: bool) -> GradeFile:
    titles = GROUP_TITLES if by_group else STUDENT_TITLES
    grades = GradeFile(head=[titles], grade_at=len(titles) - 1)
    for id, places in owners.items():
        student = places[0].student
        last, _, first = student.name.partition(", ")
        cells = [student.team, id, "", ""] if by_group else [id, id, last, first, ""]
        grades.rows.append(GradeRow(students=ids_of(places), cells=cells))
    return grades
