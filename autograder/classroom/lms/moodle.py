"""Moodle: its download, its grading worksheet, and its zip of feedback files."""

import re
from collections.abc import Collection

from autograder.classroom.lms.download import Download, HandIn
from autograder.classroom.lms.roster import (
    GROUPS,
    Person,
    Roster,
    group_name,
    id_columns,
    name_columns,
    read_people,
)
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
)
from autograder.classroom.lms.system import Matched, System, check_maximum, ids_of
from autograder.classroom.names import could_be, letters, spellings
from autograder.classroom.sheets import Sheet, cell, title_key
from autograder.classroom.tree import Node
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.files import make_zip
from autograder.submission.naming import listed

# The ID is a participant's or a group's, and the two overlap. The default group has none.
NAME = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_([a-z]+)_?(.*)", re.DOTALL)
PARTICIPANT = re.compile(r"([^\d,;\t|]{3,}?)(\d+)")  # "Participant 17", in Moodle's language
MODIFIED = re.compile(r"-|.*\d{4}.*\d[:.h]\d\d.*")  # a dash for "never", or a date in any language
FOLDER = "assignsubmission_file"  # before version 4.1, with an underscore after it
TITLES = ["Identifier", "Full name", "Grade", "Last modified (grade)"]


class Moodle(System):
    name = "Moodle"
    has_own_ids = imports_grades = True

    def claims(self, root: Node) -> list[Node]:
        return [node for node in root.children.values() if _parse(node)]

    def read_download(self, root: Node, assignment: Assignment, roster: Roster | None) -> Download:
        found: dict[str, HandIn] = {}
        for node in root.children.values():
            if match := _parse(node):
                name, id, plugin, file = match.groups("")
                hand_in = found.setdefault(
                    id or name, HandIn(id, [Person(id, name, may_be_group=True)])
                )
                place = file if plugin == "file" else f"{plugin}/{file}".rstrip("/")
                hand_in.parts = [*(hand_in.parts or []), (place, node)]
        hand_ins = list(found.values())
        for hand_in in _of_groups(hand_ins, roster):
            hand_in.group, hand_in.authors = hand_in.authors[0].name, []
        is_old = any(node.name.endswith("_") or not node.is_folder for node in self.claims(root))
        return Download(hand_ins, feedback_folder=FOLDER + ("_" if is_old else ""))

    def is_export(self, rows: list[list[str]]) -> bool:
        """The grading worksheet, whose titles are translated."""
        header, at = rows[0], _identifier_column(rows[0])
        filled = [row for row in rows[1:] if "".join(row).strip()]
        body = [row for row in filled if _is_participant(row, at)]
        if len(header) < 3 or not all(header[:3]) or PARTICIPANT.fullmatch(header[0]):
            return False
        if 2 * len(body) <= len(filled):
            return False
        titles = set(map(title_key, header))
        is_english = "identifier" in titles and "github username" not in titles
        return is_english or _before_maximum(body) is not None

    def read_roster(self, sheet: Sheet, label: str) -> Roster:
        at = _identifier_column(sheet.header)
        is_english = title_key(sheet.header[at]) == "identifier"
        names = name_columns(sheet) or ([] if is_english else [1])
        others = {number for number, row in sheet.body() if not _is_participant(row, at)}
        roster = Roster(label, self.name, sheet)
        roster.warnings = [
            f"{label}, row {n} is no participant's, so it was left out." for n in sorted(others)
        ]
        read_people(roster, [at, *id_columns(sheet)], names, others)
        for person in roster.people:
            person.id = PARTICIPANT.sub(r"\2", person.id)
        return roster

    def plan(self, matched: Matched, route: Route) -> None:
        worksheet = matched.export_of(self.name)
        is_ours = matched.download.system == self.name
        # Only a roster can say that a folder's name is a student's, and so that its ID is.
        students = [
            (place, person)
            for place, person in matched.known_to(self.name)
            if worksheet or (place.person and place.person.name)
        ]
        if worksheet:
            _plan_from_worksheet(matched, worksheet, route)
        elif students:
            route.grades = GradeFile(head=[TITLES], grade_at=2)
            for place, person in students:
                cells = [f"Participant {person.id}", place.student.name, "", "-"]
                route.grades.rows.append(GradeRow(students=[place.student.id], cells=cells))
        if is_ours and (not students or any(each.group for each in matched.download.hand_ins)):
            _plan_feedback_by_folder(matched, route)
        elif is_ours or not (worksheet and worksheet.sheet.column(*GROUPS)):
            route.recipients = [
                Recipient(
                    students=[place.student.id],
                    address=_address(matched, person.name, person.id),
                    is_made_up=not (is_ours and place.author),
                )
                for place, person in students
            ]

    def write(
        self, route: Route, totals: Totals, report: Report | None, excused: Collection[str]
    ) -> Returned:
        returned = Returned()
        if route.grades:
            how = (
                'Upload grading worksheet. After any earlier import, tick "Allow updating records '
                'that have been modified more recently", or Moodle skips those rows.'
            )
            content = route.grades.filled_in(totals)
            returned.uploads.append(Upload(self.name, "moodle_upload.csv", content, how))
            if over := [
                route.labels[id] for id in route.labels if totals.get(id, 0) > route.points
            ]:
                returned.warnings.append(
                    f"Moodle skips a grade above the assignment's maximum, as for {listed(over)}."
                )
        else:
            returned.warnings.append(
                "There is no grade file for Moodle: a group's folder looks like a student's, and "
                "its ID may be some student's too. Give the grading worksheet as --roster."
            )
        if report and route.recipients:
            files = (
                (to.address, page.encode()) for to, page in route.final_reports(totals, report)
            )
            how = "Upload multiple feedback files in a zip, after the grades."
            returned.uploads.append(Upload(self.name, "moodle_feedback.zip", make_zip(files), how))
        return returned


def _parse(node: Node) -> re.Match[str] | None:
    """In Canvas's download a student chooses how a name ends, so the first ID decides."""
    match = NAME.fullmatch(node.name)
    return match if match and (node.is_folder or not re.search(r"_\d+(_|$)", match[1])) else None


def _address(matched: Matched, name: str, id: str) -> str:
    """Moodle splits the name at its underscores."""
    name = re.sub(r"[_/\\]", " ", name).strip(".~ ") or "Participant"
    is_ours = matched.download.system == Moodle.name
    return f"{name}_{id}_{matched.download.feedback_folder if is_ours else FOLDER}/{REPORT_FILE}"


def _of_groups(hand_ins: list[HandIn], roster: Roster | None) -> list[HandIn]:
    """A group's folder looks like a student's, so an ID is believed only if the name agrees."""
    names = [each.authors[0].name for each in hand_ins]
    worksheet = roster if roster and roster.system == Moodle.name else None
    if worksheet:
        _find_group_column(worksheet, set(map(letters, names)))
    people = {person.id: person for person in worksheet.people} if worksheet else {}
    groups = {letters(person.group) for person in roster.people if person.group} if roster else ()
    strangers = []
    for hand_in, name in zip(hand_ins, names, strict=True):
        person = people.get(hand_in.id)
        is_theirs = person is not None and letters(name) in spellings(person.name)
        if not hand_in.id or (letters(name) in groups and not is_theirs):
            return hand_ins  # an assignment is handed in by groups, or it is not
        # Under blind marking, a folder is named "Participant", as the identifier is.
        if person and not (person.aliases[0].startswith(name) or could_be(name, person.name)):
            strangers.append(hand_in)
    return hand_ins if 2 * len(strangers) >= len(hand_ins) else strangers


def _find_group_column(worksheet: Roster, folders: set[str]) -> None:
    """Under a translated title, it is the column that names more folders than any other."""
    if worksheet.sheet.column(*GROUPS) is not None:
        return
    rows = [worksheet.cells(person) for person in worksheet.people]
    found = [
        len(folders & {letters(row[at]) for row in rows})
        for at in range(len(worksheet.sheet.header))
    ]
    if (at := found.index(max(found))) > 1 and at not in name_columns(worksheet.sheet):
        for person, row in zip(worksheet.people, rows, strict=True):
            person.group = group_name(cell(row, at))


def _identifier_column(header: list[str]) -> int:
    return next((at for at, title in enumerate(header) if title_key(title) == "identifier"), 0)


def _is_participant(row: list[str], identifier_at: int) -> bool:
    return len(row) > identifier_at and bool(PARTICIPANT.fullmatch(row[identifier_at].strip()))


def _before_maximum(body: list[list[str]]) -> int | None:
    """In any language, Moodle puts the grade just before its maximum."""

    def could_be_maximum(at: int) -> bool:
        values = {"".join(row[at : at + 1]).strip() for row in body}
        return len(values) == 1 and bool(re.fullmatch(r"[1-9]\d*[.,]00", values.pop()))

    for at in range(3, min(map(len, body))):
        # Where everyone has the same grade, that looks like a maximum too.
        if could_be_maximum(at) and not could_be_maximum(at + 1):
            return at - 1
    return None


def _plan_from_worksheet(matched: Matched, worksheet: Roster, route: Route) -> None:
    sheet, named = worksheet.sheet, matched.column
    body = list(map(worksheet.cells, worksheet.people))
    at = sheet.column(title_key(named or "grade"))
    if at is None and not named:
        at = _before_maximum(body)
    if at is None:
        raise Refused(f"Which column of {worksheet.label} holds the grade? Name it with --column.")
    maximum = sheet.column("maximum grade") or min(at + 1, len(sheet.header) - 1)
    check_maximum(route, cell(body[0], maximum) if maximum != at else "")
    # Moodle imports the comments that follow the last date, and would put back their old text.
    dates = [
        each
        for each in range(len(sheet.header))
        if all(MODIFIED.fullmatch(row[each].strip()) for row in body)
    ]
    last = max(
        at,
        _identifier_column(sheet.header),
        sheet.column(title_key(TITLES[3])) or max(dates, default=len(sheet.header) - 1),
    )
    kept = [each for each in range(last + 1) if each != sheet.column("feedback comments")]
    english = {title_key(title): title for title in TITLES}
    head = [english.get(title_key(sheet.header[each]), sheet.header[each]) for each in kept]
    route.grades = GradeFile(head=[head], grade_at=kept.index(at), is_copied=True)
    for place, person in matched.known_to(route.system):
        cells = [cell(worksheet.cells(person), each) for each in kept]
        route.grades.rows.append(GradeRow(students=[place.student.id], cells=cells))


def _plan_feedback_by_folder(matched: Matched, route: Route) -> None:
    """Each report goes back under its folder's own name, whoever that stands for."""
    for hand_in, places in matched.by_hand_in().items():
        if hand_in.id:
            address = _address(matched, hand_in.group or hand_in.authors[0].name, hand_in.id)
            route.recipients.append(
                Recipient(students=ids_of(places), address=address, shared=bool(hand_in.group))
            )
    route.feedback_warnings.append(
        "Some versions of Moodle take a group's ID in moodle_feedback.zip for a student's. Moodle "
        "lists who gets each file before it imports: confirm only if it names the right people."
    )
