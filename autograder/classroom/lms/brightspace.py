"""Brightspace: a folder or some files for each submission, its export, and its zip of feedback."""

import re

from autograder.classroom.dates import lms_time
from autograder.classroom.lms.plain import find_groups, unknown_layout
from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.route import REPORT_FILE, GradeFile, Route
from autograder.classroom.lms.system import HandIn, Intake, System, last_of_each
from autograder.classroom.names import letters, spellings
from autograder.classroom.sheets import cell
from autograder.classroom.tree import Node
from autograder.submission.naming import listed

# <user>-<assignment> - <name> - <Oct 10, 2026 1022 AM>[ - <file>], with the time in any language
NAME = re.compile(
    r"(?P<start>(?P<user>\d+)-(?P<assignment>\d+) - (?P<name>.{1,200}?) - "
    r"(?P<day>(?:(?! - ).){0,30}\b20\d\d\b(?:(?! - ).){0,30}?)\s(?P<hour>\d\d?)[:_.h]?"
    r"(?P<minute>\d\d)(?:\s?(?P<half>[AaPp]\.?[Mm]\.??))??)(?: - (?P<file>.+)|(?P<kind>\.[\w.]+))?"
)
HEADING = re.compile(
    r"(?i)(?P<title>.*)(?P<id>) Points Grade(?: <.*?(?:MaxPoints:(?P<maximum>[\d.,]+).*)?>)?"
)
IDS, END = ("OrgDefinedId", "Username"), "End-of-Line Indicator"


class Brightspace(System):
    name, pattern, encoding = "Brightspace", NAME, "utf-8"
    has_only_names = True
    grade_file, how_to_grade = "brightspace_upload.csv", "Grades, Enter Grades, Import."
    report_file = "brightspace_feedback.zip"
    how_to_report = "Add Feedback Files, on the assignment's page of submissions."
    needs = "its download lacks the IDs that it imports by. Give the grades' export as --roster."

    def claims(self, root: Node) -> list[Node]:
        found, index = super().claims(root), root.children.get("index.html")
        return [*found, index] if found and index else found

    def read_download(self, intake: Intake) -> list[HandIn]:
        names, people = self.named(intake.root), intake.roster.by_label()
        found: dict[str, HandIn] = {}
        if len(numbers := sorted({match["assignment"] for match in names})) > 1:
            raise unknown_layout(f"it has Brightspace's assignments {listed(numbers)}")
        for match, node in names.items():
            login, _, rest = match["name"].partition(" ")  # some sites put the username first
            own = [p.id for p in people.find(login) if letters(rest) in spellings(p.name)]
            author = Person(match["user"], rest if own else match["name"], own)
            new = HandIn(author.id, [author])
            time = match.expand(r"\g<day> \g<hour>:\g<minute> \g<half>")
            new.submitted = lms_time(time.replace(".", ""))
            new.address = f"{match['start']}{'/' if node.is_folder else ' - '}{REPORT_FILE}"
            file = match["file"] or (f"submission{match['kind']}" if match["kind"] else "")
            found.setdefault(match["start"], new).add(file, node)
        last = last_of_each(found.values())
        # A group's name may be followed by that of the member who uploaded.
        return find_groups(last, [h.authors[0].name.split(" - ")[0] for h in last], intake.roster)

    def is_same(self, author: Person, person: Person, named: list[Person]) -> bool:
        """The download's IDs are in no export, so one that is in the roster is so by chance."""
        return person.id in author.aliases

    def is_export(self, rows: list[list[str]]) -> bool:
        titles = set(map(letters, rows[0]))
        return "orgdefinedid" in titles or {"username", letters(END)} <= titles

    def read_roster(self, roster: Roster) -> None:
        ids = list(_id_columns(roster).values())
        for _, row in roster.sheet.body():
            for at in ids:
                row[at] = cell(row, at).removeprefix("#")
        roster.read([*ids, *roster.id_columns], roster.name_columns)

    def plan(self, intake: Intake, route: Route) -> None:
        for hand_in, owners in intake.owners().items() if intake.system == self.name else ():
            readers = [each for each in owners if each.author or hand_in.group]
            route.send(readers, hand_in.address, shared=bool(hand_in.group))
        if export := intake.export:
            at = intake.find_column(HEADING, "Brightspace will offer to make a new grade item")
            new = f"{intake.assignment.manifest.title} Points Grade"
            title = cell(export.sheet.header, at) or new
            ids = _id_columns(export)
            route.grades = GradeFile(head=[[*ids, title, END]], grade_at=len(ids), is_copied=True)
            for student, person in intake.known():
                if any(keys := [person.cells[each] for each in ids.values()]):
                    route.grades.add([student], [*(key and f"#{key}" for key in keys), "", "#"])


def _id_columns(export: Roster) -> dict[str, int]:
    titles = list(map(letters, export.sheet.header))
    return {name: titles.index(letters(name)) for name in IDS if letters(name) in titles}
