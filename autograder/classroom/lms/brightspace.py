"""Brightspace: a folder or some files for each submission, its export, and its zip of feedback."""

import re

from autograder.classroom.dates import lms_time
from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.route import REPORT_FILE, GradeFile, Recipient, Route
from autograder.classroom.lms.system import HandIn, Intake, System, ids_of, last_of_each
from autograder.classroom.names import letters, spellings
from autograder.classroom.sheets import cell, title_key
from autograder.classroom.tree import Node
from autograder.submission.naming import listed

# <user>-<assignment> - <name> - <Oct 10, 2026 1022 AM>[ - <file>], with the time in any language
NAME = re.compile(
    r"(?P<start>(?P<user>\d+)-(?P<assignment>\d+) - (?P<name>.{1,200}?) - "
    r"(?P<day>(?:(?! - ).){0,30}\b20\d\d\b(?:(?! - ).){0,30}?)\s(?P<hour>\d\d?)[:_.h]?"
    r"(?P<minute>\d\d(?:\s?[AaPp]\.?[Mm]\.?)??))(?: - (?P<file>.+)|(?P<kind>\.[\w.]+))?"
)
HEADING = re.compile(r"(?P<title>.*) Points Grade(?: <(?:.*?MaxPoints:(?P<maximum>[\d.,]+))?.*>)?")
IDS, END = ("orgdefinedid", "org defined id", "username"), "End-of-Line Indicator"


class Brightspace(System):
    name = "Brightspace"
    grade_file, how_to_grade = "brightspace_upload.csv", "Grades, Enter Grades, Import."
    report_file = "brightspace_feedback.zip"
    how_to_report = "Add Feedback Files, on the assignment's page of submissions."
    needs = "its download lacks the IDs that it imports by. Give the grades' export as --roster."

    def claims(self, root: Node) -> list[Node]:
        found = [node for name, node in root.children.items() if NAME.fullmatch(name)]
        index = root.children.get("index.html")
        return [*found, index] if found and index else found

    def read_download(self, intake: Intake) -> list[HandIn]:
        names = {m: n for name, n in intake.root.children.items() if (m := NAME.fullmatch(name))}
        if len(numbers := sorted({match["assignment"] for match in names})) > 1:
            raise self.disagreement(f"they are of several assignments, {listed(numbers)}")
        found, people = dict[str, HandIn](), intake.roster.by_label()
        for match, node in names.items():
            author = Person(match["user"], match["name"])
            login, _, rest = author.name.partition(" ")  # some sites put the username first
            if own := [p.id for p in people.find(login) if letters(rest) in spellings(p.name)]:
                author = Person(match["user"], rest, own)
            # A group's name may be followed by that of the member who uploaded.
            new = HandIn(author.id, [author], group=author.name.partition(" - ")[0])
            time = f"{match['day']} {match['hour']}:{match['minute']}".replace(".", "")
            new.submitted = lms_time(re.sub(r"(?i)\s?([AP]M)$", r" \1", time))
            new.address = f"{match['start']}{'/' if node.is_folder else ' - '}{REPORT_FILE}"
            hand_in = found.setdefault(match["start"], new)
            file = match["file"] or (f"submission{match['kind']}" if match["kind"] else "")
            hand_in.parts = [*(hand_in.parts or []), (file, node)]
        return last_of_each(found.values(), intake.roster)

    def is_same(self, author: Person, person: Person, named: list[Person]) -> bool:
        """The download's IDs are in no export, so one that is in the roster is so by chance."""
        return person.id in author.aliases

    def is_export(self, rows: list[list[str]]) -> bool:
        titles = set(map(title_key, rows[0]))
        return IDS[0] in titles or (title_key(END) in titles and not titles.isdisjoint(IDS))

    def read_roster(self, roster: Roster) -> None:
        ids = roster.columns(*IDS)
        for _, row in roster.sheet.body():
            for at in ids:
                row[at] = cell(row, at).removeprefix("#")
        roster.read([*ids, *roster.id_columns], roster.name_columns)

    def plan(self, intake: Intake, route: Route) -> None:
        if export := intake.export:
            at = intake.find_column(HEADING, "Brightspace will offer to make a new grade item")
            title = f"{intake.assignment.manifest.title} Points Grade"
            ids, header = export.columns(*IDS), export.sheet.header
            titles = ["Username" if "name" in header[i].lower() else "OrgDefinedId" for i in ids]
            head = [*titles, title if at is None else header[at].strip(), END]
            route.grades = GradeFile(head=[head], grade_at=len(ids), is_copied=True)
            for student, person in intake.known():
                if any(keys := [person.cells[each] for each in ids]):
                    route.grades.add([student.id], [*(key and f"#{key}" for key in keys), "", "#"])
        for hand_in, owners in intake.owners().items() if intake.system == self.name else ():
            shared, students = (
                bool(hand_in.group),
                ids_of(o for o in owners if o.author or hand_in.group),
            )
            route.recipients.append(
                Recipient(students=students, address=hand_in.address, shared=shared)
            )
