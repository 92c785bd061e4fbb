"""Sakai: its download, with folders or without, its grade sheet, and its one zip to upload."""

import html
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from autograder.classroom.dates import lms_time
from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.route import REPORT_FILE, GradeFile, Recipient, Route, Totals
from autograder.classroom.lms.system import (
    Entrant,
    HandIn,
    Intake,
    Pages,
    System,
    ids_of,
    latest_versions,
)
from autograder.classroom.names import clean
from autograder.classroom.sheets import MAX_MB, Sheet, cell, number, read_sheet, title_key
from autograder.classroom.tree import Node, Part, read_start
from autograder.course.manifest import Manifest
from autograder.errors import Refused
from autograder.files import make_zip
from autograder.text import decode

NAMED = re.compile(r"(.*)\(([^()]+)\)", re.DOTALL)
FLAT = re.compile(r"(.*?\([^()]+\))_(.+)", re.DOTALL)
SECOND_COPY = re.compile(r"(.*)\+(\d{1,3})(\.[^.]*|)", re.DOTALL)
GROUP_FOLDER = re.compile(r".* \([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\)")
SUBMISSIONS, FEEDBACK = "Submission attachment(s)", "Feedback Attachment(s)"
TIME, COMMENTS, MEMBERS, GRADES = "timestamp.txt", "comments.txt", "members.txt", "grades.csv"
TYPED = "_submissionText.html"
OWN_FILES = (TIME, COMMENTS, MEMBERS, "feedbackText.html")
MAX_TEXT_BYTES = 200_000
# Sakai imports by position: the ID is the second of these, and the grade is the last.
STUDENT_TITLES = ["Display ID", "ID", "Last Name", "First Name", "grade"]
GROUP_TITLES = ["Group", "ID", "Users", "grade"]
# Sakai takes any path with one of these in it for that file, but it minds the case.
RESERVED = re.compile("comments|feedbackText|timestamp|_submissionText")
OUR_COMMENT = re.compile(rf"(<p>)?(Total: [^<]*)?Your report is attached as {REPORT_FILE}\.(</p>)?")


@dataclass
class Folder:
    name: str
    is_flat: bool = False  # whether it is only the start of its files' names
    files: dict[str, Node] = field(default_factory=dict)  # Sakai's own
    attachments: dict[str, list[Part]] = field(default_factory=dict)  # by their folder's name

    def text(self, file: str) -> str:
        return decode(read_start(self.files[file], MAX_TEXT_BYTES)) if file in self.files else ""


class Sakai(System):
    name = "Sakai"
    grade_file = report_file = "sakai_upload.zip"
    how_to_grade = 'Upload All, with "Grade file" (CSV) ticked.'
    how_to_report = (
        'Tick "Feedback comments" and "Feedback attachment(s)" too. Each import that has them '
        "ticked adds another copy of every report."
    )

    def claims(self, root: Node) -> list[Node]:
        grades = root.children.get(GRADES)
        found = [node for node in root.children.values() if _is_sakais(node, bool(grades))]
        return [*found, grades] if found and grades else found

    def own_roster(self, root: Node) -> Roster:
        def is_header(rows: list[list[str]]) -> bool:  # in any language
            return len(rows[0]) >= len(GROUP_TITLES) and all(rows[0][: len(GROUP_TITLES)])

        if not (node := root.children.get(GRADES)) or not node.size:
            return Roster()
        sheet = read_sheet(read_start(node, MAX_MB * 2**20), GRADES, is_header, "Sakai's columns")
        self.read_roster(roster := Roster(GRADES, self.name, sheet))
        return roster

    def _sheet(self, intake: Intake) -> Sheet | None:
        own = intake.roster if intake.roster.system == self.name else self.own_roster(intake.root)
        return own.sheet if own.label else None

    def read_download(self, intake: Intake) -> list[HandIn]:
        sheet, folders = self._sheet(intake), _read_folders(intake.root)
        submissions, _ = _folder_names(folders)
        hand_ins = [_hand_in(each, submissions, intake.assignment.manifest) for each in folders]
        counts = Counter(each.id for each in hand_ins)
        for hand_in, folder in zip(hand_ins, folders, strict=True):
            is_groups = _lists_groups(sheet) if sheet else GROUP_FOLDER.fullmatch(folder.name)
            if counts[hand_in.id] > 1:  # anonymous grading gives every folder the same ending
                hand_in.id, hand_in.authors = folder.name, [Person(folder.name)]
            elif is_groups or MEMBERS in folder.files:  # Last, First(eid); Last, First(eid)
                members = html.unescape(folder.text(MEMBERS)).strip().split("; ")
                hand_in.group = hand_in.authors[0].name
                hand_in.authors = [Person(m[2], m[1]) for m in map(NAMED.fullmatch, members) if m]
        return _with_groups_of(sheet, hand_ins) if sheet and _lists_groups(sheet) else hand_ins

    def is_export(self, rows: list[list[str]]) -> bool:
        titles = set(map(title_key, rows[0]))
        return any(titles >= set(map(title_key, each)) for each in (STUDENT_TITLES, GROUP_TITLES))

    def read_roster(self, roster: Roster) -> None:
        """A sheet of groups gives no people here: their IDs are in the download."""
        if not _lists_groups(roster.sheet):
            shown, eid, last, first, *_ = _order(roster.sheet)
            roster.read([eid, shown], [last, first])

    def plan(self, intake: Intake, route: Route) -> None:
        is_ours = intake.system == self.name
        title = intake.root.name if is_ours else intake.assignment.manifest.title
        route.title = _harmless(title)
        by_group = is_ours and any(each.group for each in intake.hand_ins)
        if by_group:
            owners = {each.id: students for each, students in intake.owners().items()}
        else:
            owners = {person.id: [student] for student, person in intake.known()}
        titles = GROUP_TITLES if by_group else STUDENT_TITLES
        rows = [
            [s.team, id, "", ""] if by_group else [id, id, *s.name.partition(", ")[::2], ""]
            for id, (s, *_) in owners.items()
        ]
        own = self._sheet(intake)
        route.grades = grades = _grade_file(own or Sheet([titles, *rows], 0, ","), owners)
        grades.is_copied = own is not None
        grades.head[:0] = [[title, "SCORE_GRADE_TYPE"], [""]]  # Sakai skips three rows
        if not (feedback := _folder_names(_read_folders(intake.root))[1] if is_ours else FEEDBACK):
            route.feedback_warnings.append(
                "The download does not show what this Sakai calls its folder of feedback. Download "
                "it again, with student folders and with feedback attachments ticked."
            )
            return
        folders = {author: each for each in intake.hand_ins for author in each.authors if is_ours}
        for id, (student, *others) in owners.items():
            hand_in = (
                student.hand_in if by_group else student.author and folders.get(student.author)
            )
            # For an ID with an accent, the download has a folder that the import would not take.
            given = hand_in.address if hand_in and hand_in.id == id else ""
            folder = _harmless(given or f"{student.team if by_group else student.name}({id})")
            recipient = Recipient(
                students=ids_of([student, *others]),
                address=f"{route.title}/{folder}/{feedback}/{REPORT_FILE}",
                shared=by_group,
                comment=hand_in.comment if hand_in else "",
                is_made_up=not hand_in,
            )
            route.recipients.append(recipient)

    def cautions(self, route: Route, totals: Totals, penalised: Collection[str]) -> Iterator[str]:
        yield (
            'Once any grade is released, tick "Release uploaded information to students" at every '
            "import, or Sakai hides them all again. It releases every graded submission, in this "
            "zip or not, and there is no preview."
        )
        groups = [row.students for row in route.grades.rows] if route.grades else []
        final = (own for own in groups if totals.keys() >= set(own))
        if uneven := {id for own in final if len({*map(totals.get, own)}) > 1 for id in own}:
            yield (
                f"Sakai imports one grade for a group, so groups whose totals differ are left out. "
                f'Enter these with "Assign Grade Overrides" in Sakai: {route.named(uneven)}.'
            )

    def pack_grades(self, route: Route, table: bytes) -> bytes:
        return make_zip({f"{route.title}/{GRADES}": table})

    def pack_reports(self, route: Route, pages: Pages, totals: Totals, table: bytes) -> bytes:
        def files() -> Iterator[tuple[str, bytes]]:
            yield f"{route.title}/{GRADES}", table
            for to, page in pages:
                total = f"Total: {number(totals[to.students[0]])} of {number(route.points)}. "
                said = f"{'' if to.shared else total}Your report is attached as {REPORT_FILE}."
                # The file replaces staff's comment, so it starts with that.
                comment = f"{to.comment}<p>{said}</p>".encode("ascii", "xmlcharrefreplace")
                yield f"{to.address.rsplit('/', 2)[0]}/{COMMENTS}", comment
                yield to.address, page.encode()

        return make_zip(files())


def _is_sakais(node: Node, has_grade_file: bool) -> bool:
    """Staff's own folders may be named Example (123) too, so there must be another sign."""
    if not node.is_folder:
        rest = flat[2] if (flat := FLAT.fullmatch(node.name)) else ""
        return "(s)" in rest or rest in (*OWN_FILES, TYPED) or (has_grade_file and "_" in rest)
    inside = node.children
    has_only_folders = has_grade_file and all(each.is_folder for each in inside.values())
    is_marked = has_only_folders or not inside or not inside.keys().isdisjoint(OWN_FILES)
    return SUBMISSIONS in inside or bool(NAMED.fullmatch(node.name) and is_marked)


def _read_folders(root: Node) -> list[Folder]:
    folders: dict[str, Folder] = {}
    for node in root.children.values():
        if node.is_folder:
            folder = folders.setdefault(node.name, Folder(node.name))
            for name, inner in node.children.items():
                if inner.is_folder:
                    folder.attachments[name] = list(inner.children.items())
                else:
                    folder.files[TYPED if name.endswith(TYPED) else name] = inner
        elif flat := FLAT.fullmatch(node.name):
            folder = folders.setdefault(flat[1], Folder(flat[1], is_flat=True))
            kind, _, file = flat[2].partition("_")
            if flat[2] in (*OWN_FILES, TYPED):
                folder.files[flat[2]] = node
            else:
                folder.attachments.setdefault(kind, []).append((file, node))
    return list(folders.values())


def _folder_names(folders: list[Folder]) -> tuple[str, str]:
    """Those of students' files and of staff's, which are translated. Students' hold the most."""
    counts = Counter[str]()
    for name, parts in (each for folder in folders for each in folder.attachments.items()):
        counts[name] += any(file != REPORT_FILE for file, _ in parts)
    names = [name for name, _ in counts.most_common() if "feedback" not in name.casefold()]
    students = SUBMISSIONS if SUBMISSIONS in counts or not names else names[0]
    # In a download without folders, the name of staff's runs into that of each file.
    is_flat = any(folder.is_flat for folder in folders)
    staffs = (n for n in counts if n != students and (n.endswith(REPORT_FILE) or not is_flat))
    feedback = next(staffs, FEEDBACK if students == SUBMISSIONS else "")
    return students, feedback.removesuffix(REPORT_FILE)


def _hand_in(folder: Folder, submissions: str, manifest: Manifest) -> HandIn:
    named = NAMED.fullmatch(folder.name)
    author = Person(named[2], named[1], [folder.name]) if named else Person(folder.name)
    comment = OUR_COMMENT.sub("", folder.text(COMMENTS)).strip()
    hand_in, parts = HandIn(author.id, [author], address=folder.name, comment=comment), []
    for versions in _versions(dict(folder.attachments.get(submissions, []))):
        latest, notes = latest_versions(manifest, versions)
        parts += latest
        hand_in.notes += notes
    # The numbers follow the order in which Sakai lists the files, which it does not promise.
    hand_in.flags = [f"{n} Sakai does not say for sure which is the later." for n in hand_in.notes]
    if (typed := folder.files.get(TYPED)) and typed.size:
        parts.append(("typed.html", typed))
    if parts or TIME in folder.files:
        hand_in.parts = parts
    try:
        hand_in.submitted = lms_time(folder.text(TIME))
    except Refused as refusal:
        hand_in.flags.append(str(refusal))
    return hand_in


def _versions(files: dict[str, Node]) -> Iterator[list[tuple[str, Part]]]:
    """Those of each name, newest first. A second attachment of one name becomes language+1.py."""
    numbered: dict[str, list[tuple[int, str]]] = {}
    for name in files:
        copy = SECOND_COPY.fullmatch(name)
        is_copy = copy and copy[1] + copy[3] in files
        original, rank = (copy[1] + copy[3], int(copy[2])) if copy and is_copy else (name, 0)
        numbered.setdefault(original, []).append((rank, name))
    for original, versions in numbered.items():
        yield [(original, (name, files[name])) for _, name in sorted(versions, reverse=True)]


def _harmless(name: str) -> str:
    """As a folder's name that Sakai neither skips as hidden nor takes for one of its files."""
    return RESERVED.sub(lambda word: word[0].upper(), re.sub(r"[/\\]", " ", name)).lstrip(". ")


def _lists_groups(sheet: Sheet) -> bool:
    """Under translated titles, it is told by its width: a sheet of students has seven columns."""
    is_narrow = sheet.column("users") is not None or sum(map(bool, sheet.header)) in (4, 6)
    return is_narrow and sheet.column("display id") is None


def _order(sheet: Sheet) -> list[int]:
    """The sheet's columns in Sakai's order: by their titles, unless those are translated."""
    titles = GROUP_TITLES if _lists_groups(sheet) else STUDENT_TITLES
    found = [at for title in titles if (at := sheet.column(title_key(title))) is not None]
    first = found if len(found) == len(titles) else []
    return [*first, *(at for at in range(len(sheet.header)) if at not in first)]


def _rows(sheet: Sheet) -> list[list[str]]:
    order = _order(sheet)
    return [[cell(row, at) for at in order] for _, row in sheet.body()]


def _with_groups_of(sheet: Sheet, hand_ins: list[HandIn]) -> list[HandIn]:
    """Every group of the sheet, with the members that it names if the folder does not."""
    by_id = {each.id: each for each in hand_ins}
    for title, id, users, _, *rest in (row for row in _rows(sheet) if row[1]):
        hand_in = by_id.setdefault(id, HandIn(id, [], group=title or id))
        hand_in.authors = hand_in.authors or [Person(n, n) for n in users.split(";") if n.strip()]
        hand_in.submitted = hand_in.submitted or lms_time("".join(rest[:1]))
    return list(by_id.values())


def _grade_file(sheet: Sheet, owners: dict[str, list[Entrant]]) -> GradeFile:
    grade_at = len(GROUP_TITLES if _lists_groups(sheet) else STUDENT_TITLES) - 1
    grades = GradeFile(head=[[sheet.header[at] for at in _order(sheet)]], grade_at=grade_at)
    if sheet.delimiter == ";":  # as the site's language writes numbers
        grades.delimiter, grades.decimal_sign = ";", ","
    for cells in _rows(sheet):
        if students := owners.get(clean(cells[1])):
            grades.add(ids_of(students), cells)
    return grades
