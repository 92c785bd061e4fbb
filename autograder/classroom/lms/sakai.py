"""Sakai: its download, with folders or without, its grade sheet, and its one zip to upload."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from autograder.classroom.dates import lms_time
from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.route import REPORT_FILE, GradeFile, Route, Totals
from autograder.classroom.lms.system import Entrant, HandIn, Intake, Pages, System, keep_latest
from autograder.classroom.names import clean
from autograder.classroom.sheets import MAX_MB, Sheet, cell, number, read_sheet, title_key
from autograder.classroom.tree import Node, read_start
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

Folder = defaultdict[str, dict[str, Node]]  # its files, by inner folder; Sakai's own are under ""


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
        submissions, _ = _folder_names(intake.root)
        hand_ins = [_hand_in(name, each, submissions, intake) for name, each in folders.items()]
        counts = Counter(each.id for each in hand_ins)
        for hand_in, (name, folder) in zip(hand_ins, folders.items(), strict=True):
            is_groups = _lists_groups(sheet) if sheet else GROUP_FOLDER.fullmatch(name)
            if counts[hand_in.id] > 1:  # anonymous grading gives every folder the same ending
                hand_in.id, hand_in.authors = name, [Person(name)]
            elif is_groups or MEMBERS in folder[""]:  # Last, First(eid); Last, First(eid)
                members = html.unescape(_text(folder, MEMBERS)).strip().split("; ")
                hand_in.group = hand_in.authors[0].name
                hand_in.authors = [Person(m[2], m[1]) for m in map(NAMED.fullmatch, members) if m]
        # Every group of the sheet, with the members that it names if the folder does not.
        by_id = {each.id: each for each in hand_ins}
        rows = sheet.body() if sheet and _lists_groups(sheet) else []
        for title, id, users, _, *rest in (row for _, row in rows if row[1]):
            group = by_id.setdefault(id, HandIn(id, [], group=title or id))
            group.authors = group.authors or [Person(n, n) for n in users.split(";") if n.strip()]
            group.submitted = group.submitted or lms_time("".join(rest[:1]))
        return list(by_id.values())

    def is_export(self, rows: list[list[str]]) -> bool:
        titles = set(map(title_key, rows[0]))
        return any(titles >= set(map(title_key, each)) for each in (STUDENT_TITLES, GROUP_TITLES))

    def read_roster(self, roster: Roster) -> None:
        """Its columns are put in Sakai's order, unless their titles are translated."""
        sheet = roster.sheet
        titles = GROUP_TITLES if _lists_groups(sheet) else STUDENT_TITLES
        first = roster.columns(*map(title_key, titles))
        first = first if len(first) == len(titles) else []
        order = [*first, *(at for at in range(len(sheet.header)) if at not in first)]
        for row in sheet.rows[sheet.header_at :]:
            row[:] = [cell(row, at) for at in order]
        if titles is STUDENT_TITLES:  # the IDs of a group's members are in the download
            roster.read([1, 0], [2, 3])

    def plan(self, intake: Intake, route: Route) -> None:
        is_ours = intake.system == self.name
        title = intake.root.name if is_ours else intake.assignment.manifest.title
        route.title, by_group = _harmless(title), is_ours and any(h.group for h in intake.hand_ins)
        if by_group:
            owners = {each.id: students for each, students in intake.owners().items()}
        else:
            owners = {person.id: [student] for student, person in intake.known()}
        route.grades = _grade_file(self._sheet(intake), owners, by_group)
        route.grades.head[:0] = [[title, "SCORE_GRADE_TYPE"], [""]]  # Sakai skips three rows
        if not (feedback := _folder_names(intake.root)[1] if is_ours else FEEDBACK):
            route.feedback_warnings.append(
                "The download does not show what this Sakai calls its folder of feedback. Download "
                "it again, with student folders and with feedback attachments ticked."
            )
            return
        folders = {author: each for each in intake.hand_ins for author in each.authors if is_ours}
        for id, (first, *others) in owners.items():
            hand_in = first.hand_in if by_group else first.author and folders.get(first.author)
            # For an ID with an accent, the download has a folder that the import would not take.
            given = hand_in.address if hand_in and hand_in.id == id else ""
            folder = _harmless(given or f"{first.team if by_group else first.name}({id})")
            address = f"{route.title}/{folder}/{feedback}/{REPORT_FILE}"
            to = route.send([first, *others], address, by_group)
            to.comment, to.is_made_up = hand_in.comment if hand_in else "", not hand_in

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

    def pack(self, route: Route, pages: Pages, totals: Totals, table: bytes) -> bytes:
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


def _read_folders(root: Node) -> dict[str, Folder]:
    folders = defaultdict[str, Folder](lambda: defaultdict(dict))
    for node in root.children.values():
        if node.is_folder:
            folder = folders[node.name]
            for name, inner in node.children.items():
                if inner.is_folder:
                    folder[name] = inner.children
                else:
                    folder[""][TYPED if name.endswith(TYPED) else name] = inner
        elif flat := FLAT.fullmatch(node.name):
            is_own = flat[2] in (*OWN_FILES, TYPED)
            kind, file = ("", flat[2]) if is_own else flat[2].partition("_")[::2]
            folders[flat[1]][kind][file] = node
    return folders


def _text(folder: Folder, file: str) -> str:
    return decode(read_start(folder[""][file], MAX_TEXT_BYTES)) if file in folder[""] else ""


def _folder_names(root: Node) -> tuple[str, str]:
    """Those of students' files and of staff's, which are translated. Students' hold the most."""
    counts = Counter[str]()
    for folder in _read_folders(root).values():
        counts.update({name: bool(folder[name].keys() - {REPORT_FILE}) for name in folder if name})
    names = [name for name, _ in counts.most_common() if "feedback" not in name.casefold()]
    students = SUBMISSIONS if SUBMISSIONS in counts or not names else names[0]
    # In a download without folders, the name of staff's runs into that of each file.
    is_flat = any(FLAT.fullmatch(n.name) and not n.is_folder for n in root.children.values())
    staffs = (n for n in counts if n != students and (n.endswith(REPORT_FILE) or not is_flat))
    feedback = next(staffs, FEEDBACK if students == SUBMISSIONS else "")
    return students, feedback.removesuffix(REPORT_FILE)


def _hand_in(name: str, folder: Folder, submissions: str, intake: Intake) -> HandIn:
    author = Person(m[2], m[1], [name]) if (m := NAMED.fullmatch(name)) else Person(name)
    hand_in = HandIn(author.id, [author], [] if TIME in folder[""] else None, address=name)
    hand_in.comment = OUR_COMMENT.sub("", _text(folder, COMMENTS)).strip()
    # A second attachment of one name becomes language+1.py.
    files, ranks = folder[submissions], defaultdict[str, list[tuple[int, str]]](list)
    for file in files:
        copy = SECOND_COPY.fullmatch(file)
        is_copy = copy and copy[1] + copy[3] in files
        original, rank = (copy[1] + copy[3], int(copy[2])) if copy and is_copy else (file, 0)
        ranks[original].append((rank, file))
    for original, own in ranks.items():
        versions = [(original, (file, files[file])) for _, file in sorted(own, reverse=True)]
        keep_latest(hand_in, versions, intake.assignment.manifest)
    # The numbers follow the order in which Sakai lists the files, which it does not promise.
    hand_in.flags = [f"{n} Sakai does not say for sure which is the later." for n in hand_in.notes]
    if (typed := folder[""].get(TYPED)) and typed.size:
        hand_in.add("typed.html", typed)
    try:
        hand_in.submitted = lms_time(_text(folder, TIME))
    except Refused as refusal:
        hand_in.flags.append(str(refusal))
    return hand_in


def _harmless(name: str) -> str:
    """As a folder's name that Sakai neither skips as hidden nor takes for one of its files."""
    return RESERVED.sub(lambda word: word[0].upper(), re.sub(r"[/\\]", " ", name)).lstrip(". ")


def _lists_groups(sheet: Sheet) -> bool:
    """Under translated titles, it is told by its width: a sheet of students has seven columns."""
    is_narrow = sheet.column("users") is not None or sum(map(bool, sheet.header)) in (4, 6)
    return is_narrow and sheet.column("display id") is None


def _grade_file(own: Sheet | None, owners: dict[str, list[Entrant]], by_group: bool) -> GradeFile:
    rows = [
        [first.team, id, "", ""] if by_group else [id, id, *first.name.partition(", ")[::2], ""]
        for id, (first, *_) in owners.items()
    ]
    sheet = own or Sheet([GROUP_TITLES if by_group else STUDENT_TITLES, *rows], 0, ",")
    grade_at = len(GROUP_TITLES if _lists_groups(sheet) else STUDENT_TITLES) - 1
    grades = GradeFile(head=[sheet.header], grade_at=grade_at, is_copied=bool(own))
    if sheet.delimiter == ";":  # as the site's language writes numbers
        grades.delimiter, grades.decimal_sign = ";", ","
    for _, row in sheet.body():
        if students := owners.get(clean(row[1])):
            grades.add(students, row)
    return grades
