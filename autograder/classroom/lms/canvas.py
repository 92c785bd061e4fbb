"""Canvas: its download, its gradebook's export and import, and "Re-Upload Submissions"."""

import re
from collections.abc import Collection, Iterator

from autograder.classroom.lms.plain import unknown_layout
from autograder.classroom.lms.report_forms import best_name, under_name
from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.route import EXCUSED, GradeFile, Recipient, Route, Totals
from autograder.classroom.lms.system import HandIn, Intake, Pages, System, keep_latest
from autograder.classroom.names import could_be, letters
from autograder.classroom.sheets import cell, title_key
from autograder.classroom.tree import Node
from autograder.files import make_zip
from autograder.submission.naming import listed

# <name>[_LATE]_<user>_<attachment>_<file>
ENDING = r"_(?:(?P<id>\d{1,20})_|(?=(?:text|link)\.html$))(?P<file>.+)"
NAMED = re.compile(rf"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<user>\d+){ENDING}", re.DOTALL)
# Canvas lets a number stand in a group's name only at the end: team_1.
NUMBERED = re.compile(rf"(?P<name>.*?_\d+)(?P<late>)_(?P<user>\d+){ENDING}", re.DOTALL)
ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]+){ENDING}", re.DOTALL)
# Canvas renames a repeat: language-1.py, README-1.problem1.txt, and from the eighth on a UUID.
REPEAT = re.compile(
    r"-(\d{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"(?=(\.[A-Za-z][A-Za-z0-9]*)*\.[A-Za-z0-9]*$)"
)
HEADING = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)")
ID_TITLES = ["ID", "SIS User ID", "SIS Login ID", "Section"]
NOT_A_STUDENT = re.compile("points possible.*|muted|manual posting.*")
GROUP_LIKE = re.compile(r"^(team|group)|\d")

Attachment = re.Match[str]  # its name, as one of those patterns reads it. A text entry has no ID


class Canvas(System):
    name = "Canvas"
    encoding = "utf-8"  # it compares the first title exactly, so a byte-order mark hides LastName
    has_own_ids = imports_excuses = True
    grade_file, how_to_grade = "canvas_upload.csv", "Grades, Import."
    report_file = "canvas_feedback.zip"
    how_to_report = "Re-Upload Submissions, on the assignment's page."
    needs = "an anonymous download names no student."

    def claims(self, root: Node) -> list[Node]:
        return [node for node in root.children.values() if _readings(node)]

    def read_download(self, intake: Intake) -> list[HandIn]:
        people = intake.roster.people if intake.roster.system == self.name else []
        files = _attachments(intake.root, {person.id: person for person in people})
        owned, numbered = dict[str, list[Attachment]](), dict[tuple[str, ...], Attachment]()
        for each in files:
            owned.setdefault(each["user"], []).append(each)
            first, twin = (
                owned[each["user"]][0],
                numbered.setdefault(each.group("name", "id"), each),
            )
            if first["name"] != each["name"]:
                raise unknown_layout(f"for Canvas, {first[0]} and {each[0]} have one user ID")
            if each["id"] and twin["user"] != each["user"]:
                raise unknown_layout(f"for Canvas, {twin[0]} and {each[0]} have one file ID")
        if len(owned) == 1 and len({each["file"] for each in files}) < len(files):
            names = listed([each[0] for each in files])
            raise unknown_layout(f"for Canvas {names} are one student's, with a name repeated")
        return [_hand_in(own, intake) for own in owned.values()]

    def is_export(self, rows: list[list[str]]) -> bool:
        """The gradebook's export, or that of a group set."""
        titles = set(map(title_key, rows[0]))
        has_name = "student" in titles or {"lastname", "firstname"} <= titles
        is_gradebook = has_name and "id" in titles and {"section", "sis login id"} & titles
        return bool(is_gradebook) or "canvas user id" in titles

    def read_roster(self, roster: Roster) -> None:
        ids = roster.id_columns
        rows = ((number, row) for number, row in roster.sheet.body() if not cell(row, ids[0]))
        skipped = {n for n, row in rows if any(NOT_A_STUDENT.fullmatch(title_key(t)) for t in row)}
        roster.read(ids, roster.name_columns, skipped)
        for person in roster.people:
            person.id = person.id.removesuffix(".0")  # as a data frame writes whole numbers

    def plan(self, intake: Intake, route: Route) -> None:
        if intake.export or not any(each.id.startswith("anon_") for each in intake.hand_ins):
            _plan_grades(intake, route)
        if intake.system == self.name:
            _plan_feedback(intake, route)

    def cautions(self, route: Route, totals: Totals, penalised: Collection[str]) -> Iterator[str]:
        if teams := [name for name, own in route.teams.items() if len({*map(totals.get, own)}) > 1]:
            yield (
                f"Not every member of {listed(teams)} has the same total. Before you import, "
                f'tick "Assign Grades to Each Student Individually" in Canvas\'s assignment, '
                f"or it gives one member's grade to all."
            )
        if penalised:
            yield (
                f"If the course has a late policy in Canvas, that is applied on top of the late "
                f"penalty that is already in the totals of {route.named(penalised)}. Before you "
                f'import, set their status to "None" in its gradebook, or turn that policy off.'
            )

    def pack(self, route: Route, pages: Pages, totals: Totals, table: bytes) -> bytes:
        return make_zip((to.address, under_name(to.address, page)) for to, page in pages)


def _readings(node: Node) -> list[Attachment]:
    """Two, where a third number may end the name or start the file's: a_1_2011_901_b.py."""
    name = "" if node.is_folder or len(node.name) > 500 else node.name
    first, second = ANONYMOUS.fullmatch(name) or NAMED.fullmatch(name), NUMBERED.fullmatch(name)
    if first and second and not first["late"] and second.end("name") == first.end("user"):
        return [first, second]
    return [first] if first else []


def _attachments(root: Node, users: dict[str, Person]) -> list[Attachment]:
    """`users` are those of the gradebook's export, if there is one."""
    choices = list(filter(None, map(_readings, root.children.values())))
    certain = {found[0].group("name", "user") for found in choices if len(found) == 1}

    def evidence(each: Attachment) -> tuple[bool, ...]:
        person = users.get(each["user"])
        is_theirs = person is not None and could_be(each["name"], person.name)
        return each.group("name", "user") in certain, is_theirs, person is not None

    def likelier(first: Attachment, last: Attachment) -> Attachment:
        # Groups are numbered from 1, and Canvas's own IDs run far higher.
        is_count = len(first["user"]) < min(len(last["user"]), len(last["id"] or last["user"]), 4)
        return max((last, first) if is_count else (first, last), key=evidence)

    return [likelier(found[0], found[-1]) for found in choices]


def _hand_in(files: list[Attachment], intake: Intake) -> HandIn:
    files.sort(key=lambda each: int(each["id"] or 0), reverse=True)
    (name, user, late), nodes = files[0].group("name", "user", "late"), intake.root.children
    versions = [(REPEAT.sub("", m["file"], count=1), (m["file"], nodes[m[0]])) for m in files]
    hand_in = HandIn(user, [Person(user, name)], late=bool(late))
    keep_latest(hand_in, versions, intake.assignment.manifest)
    # Canvas takes the first two numbers for the IDs, so the name must not have one.
    start = "" if user.startswith("anon_") else re.sub(r"(?<![^_])(?=\d+_)", "no", f"{name}_")
    # Feedback is shown under the name of one of the student's own files.
    hand_in.address = best_name([f"{start}{user}_{m['id']}_{m['file']}" for m in files if m["id"]])
    return hand_in


def _plan_grades(intake: Intake, route: Route) -> None:
    """Only the one assignment's column: any other would undo what was entered since."""
    export = intake.export or Roster()
    at = intake.find_column(HEADING, "Canvas will ask which it is") if intake.export else None
    for _, row in export.sheet.body():
        if "points possible" in map(title_key, row):
            intake.check_maximum(cell(row, at))
    names = export.name_columns or export.id_columns[:1]
    titles = [*(["LastName", "FirstName"] if len(names) == 2 else ["Student"]), *ID_TITLES]
    others = [export.sheet.column(title_key(title)) for title in ID_TITLES[1:]]
    title = cell(export.sheet.header, at) or intake.column or intake.assignment.manifest.title
    route.grades = GradeFile(head=[[*titles, title]], grade_at=len(titles), is_copied=bool(names))
    for student, person in intake.known():
        name = [cell(person.cells, each) for each in names] or [student.name]
        if cell(person.cells, at).upper() == EXCUSED:
            route.excused.append(student.id)
        else:
            rest = [cell(person.cells, each) for each in others]
            route.grades.add([student], [*name, person.id, *rest, ""])


def _plan_feedback(intake: Intake, route: Route) -> None:
    # A group that is graded one by one has a copy of the same attachment under each member.
    recipients: dict[tuple[str, int], Recipient] = {}
    lone_groups = []
    for hand_in, owners in intake.owners().items():
        uploader, name = next(each for each in owners if each.author), hand_in.authors[0].name
        is_groups = _is_groups(name, uploader.person or Person(""))
        if is_groups and len(owners) == 1 and not (uploader.person and uploader.person.group):
            lone_groups.append(name)
        if hand_in.address:
            attachment = f"_{hand_in.address}".partition(f"_{hand_in.id}_")[2]
            size = sum(node.size for _, node in hand_in.parts or [])
            new = Recipient(students=[], address=hand_in.address, shared=is_groups)
            recipient = recipients.setdefault((attachment, size), new)
            recipient.students += [each.id for each in owners if is_groups or each is uploader]
            recipient.shared |= len(recipient.students) > 1
    route.recipients = list(recipients.values())
    if lone_groups:
        route.warnings.append(
            f"The uploads named {listed(lone_groups)} seem to be groups', and Canvas names only "
            f"one member of each. For the others to get the mark, give the members with --groups."
        )


def _is_groups(name: str, uploader: Person) -> bool:
    """A group's files bear its name, beside the ID of one member."""
    if uploader.group and letters(uploader.group) == letters(name):
        return True
    if uploader.name and name:
        return not could_be(name, uploader.name)
    return bool(GROUP_LIKE.search(name))
