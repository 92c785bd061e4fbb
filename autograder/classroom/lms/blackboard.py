"""Blackboard: the files and the receipt of each attempt, and its Grade Center's two-way table."""

import html
import re
from contextlib import suppress

from autograder.classroom.dates import lms_time
from autograder.classroom.lms.report_forms import as_text
from autograder.classroom.lms.roster import Groups, Person, Roster
from autograder.classroom.lms.route import GradeFile, Recipient, Route, Totals
from autograder.classroom.lms.system import HandIn, Intake, Pages, System, last_of_each
from autograder.classroom.sheets import number, render
from autograder.classroom.tree import Node, read_start
from autograder.errors import Refused
from autograder.submission.naming import listed
from autograder.text import decode

# <title>_<username>_attempt_<time>_<file>. The receipt has .txt in place of the last part.
NAME = re.compile(
    r"(?P<whose>.{3,400}?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)"
    r"(?:\.txt|_(?P<file>.+))"
)
RECEIPT = re.compile(r"[^:\n]*: *(?P<name>.*) \((?P<user>[^()\n]+)\) *$", re.MULTILINE)
HEADING = re.compile(r"(?P<title>.*) \[.*?: *(?P<maximum>[\d.,]+)?[^\[]*\] *\|(?P<id>\d+)")
TITLES = ["Last Name", "First Name", "Username"]


class Blackboard(System):
    name = "Blackboard"
    has_own_ids = True
    grade_file, how_to_grade = "blackboard_upload.xls", "Grade Center, Work Offline, Upload."
    report_file = "blackboard_feedback.xls"
    how_to_report = "Upload it as you did the grades. It replaces each one's Feedback to Learner."

    def claims(self, root: Node) -> list[Node]:
        return [node for name, node in root.children.items() if NAME.fullmatch(name)]

    def read_download(self, intake: Intake) -> list[HandIn]:
        names = {m: n for name, n in intake.root.children.items() if (m := NAME.fullmatch(name))}
        receipts = {m["whose"]: r for m, n in names.items() if not m["file"] and (r := _receipt(n))}
        start = self._start({match["whose"] for match in names}, receipts, intake.roster)
        found: dict[tuple[str, ...], HandIn] = {}
        for match, node in names.items():
            user = match["whose"].removeprefix(start)
            receipt = receipts.get(match["whose"])
            name = receipt.name if receipt and receipt.id == user else ""
            new = HandIn(user, [Person(user, name)], [], group=user)
            new.submitted = lms_time(f"{match['day']} {match['time'].replace('-', ':')}")
            hand_in = found.setdefault(match.group("whose", "day", "time"), new)
            if match["file"]:
                hand_in.parts = [*(hand_in.parts or []), (match["file"], node)]
        return last_of_each(found.values(), intake.roster)

    def _start(self, names: set[str], receipts: dict[str, Person], roster: Roster) -> str:
        """The title and its underscore. A username may have those too, so all have to agree."""
        people, groups = roster.by_label(), Groups(roster)
        starts = {n.removesuffix(r.id) for n, r in receipts.items() if n.endswith(f"_{r.id}")}
        cuts = [match.string[: match.end()] for match in re.finditer("_", min(names)[:-1])]
        cuts = [cut for cut in cuts if all(name[:-1].startswith(cut) for name in names)]
        if len(starts) > 1 or not cuts or not starts <= set(cuts):
            raise self.disagreement(f"{listed(sorted(names))} do not have one title")

        def known(start: str) -> int:
            users = (name.removeprefix(start) for name in names)
            return sum(bool(people.find(user) or groups.find(user)) for user in users)

        return starts.pop() if starts else max(filter(known, cuts), key=known, default=cuts[-1])

    def is_export(self, rows: list[list[str]]) -> bool:
        return any(HEADING.fullmatch(title.strip()) for title in rows[0][1:])

    def read_roster(self, roster: Roster) -> None:
        """Under translated titles, the first three columns are still those of TITLES."""
        users = roster.columns("username")
        if not users and any(HEADING.fullmatch(t.strip()) for t in roster.sheet.header[:3]):
            raise Refused(f"{roster.label} lacks the column Username. Export it again.")
        roster.read([*(users or [2]), *roster.id_columns], roster.name_columns if users else [0, 1])

    def plan(self, intake: Intake, route: Route) -> None:
        at = intake.find_column(HEADING, "Blackboard will make a new column, of text")
        header = intake.roster.sheet.header
        title = intake.assignment.manifest.title if at is None else header[at].strip()
        if re.search(r"(Percentage|Letter|Incomplete)\] *\|\d+$", title):
            route.warnings.append(f"The totals are points: first have {title} shown as Score.")
        titles = header[:3] if intake.export and not intake.roster.columns("username") else TITLES
        route.grades = GradeFile(head=[[*titles, title]], grade_at=3, delimiter="\t")
        route.grades.is_copied = at is not None
        for student, person in intake.known():
            route.grades.add([student.id], [*student.name.partition(", ")[::2], person.id, ""])
            route.recipients.append(Recipient(students=[student.id], address=person.id))

    def pack_grades(self, route: Route, table: bytes) -> bytes:
        return table.decode("utf-8-sig").encode("utf-16")

    def pack_reports(self, route: Route, pages: Pages, totals: Totals, table: bytes) -> bytes:
        """Blackboard takes no file for a student, but it takes text beside their grade."""
        assert route.grades
        rows = [[*route.grades.head[-1][2:], "Feedback to Learner", "Feedback Format"]]
        for to, page in pages:
            text = html.escape(as_text(page)).replace("\n", "<br>")
            rows.append([to.address, number(totals[to.students[0]]), f"<pre>{text}</pre>", "HTML"])
        return self.pack_grades(route, render(rows, "\t"))


def _receipt(node: Node) -> Person | None:
    """It starts "Name: Ann Example (username)", in the course's language."""
    with suppress(Refused):  # it only bears out the names of the files
        if match := RECEIPT.match(decode(read_start(node, 2000).partition(b"\n")[0])):
            return Person(match["user"], match["name"])
    return None
