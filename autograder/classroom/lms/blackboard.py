"""Blackboard: the files and the receipt of each attempt, and its Grade Center's two-way table."""

import html
import re
from contextlib import suppress

from autograder.classroom.dates import lms_time
from autograder.classroom.lms.plain import find_groups, unknown_layout
from autograder.classroom.lms.report_forms import as_text
from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.route import GradeFile, Route, Totals
from autograder.classroom.lms.system import HandIn, Intake, Pages, System, last_of_each
from autograder.classroom.sheets import cell, number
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
    name, pattern, encoding = "Blackboard", NAME, "utf-16"
    has_own_ids = True
    grade_file, how_to_grade = "blackboard_upload.xls", "Grade Center, Work Offline, Upload."
    report_file = "blackboard_feedback.xls"
    how_to_report = "Upload it as you did the grades. It replaces each one's Feedback to Learner."

    def read_download(self, intake: Intake) -> list[HandIn]:
        names, found = self.named(intake.root), dict[tuple[str, ...], HandIn]()
        receipts = {m["whose"]: r for m, n in names.items() if not m["file"] and (r := _receipt(n))}
        start = _start({match["whose"] for match in names}, receipts, intake)
        for match, node in names.items():
            user, receipt = match["whose"].removeprefix(start), receipts.get(match["whose"])
            author = receipt if receipt and receipt.id == user else Person(user)
            time = lms_time(f"{match['day']} {match['time'].replace('-', ':')}")
            new = HandIn(user, [author], [], submitted=time)
            hand_in = found.setdefault(match.group("whose", "day", "time"), new)
            if match["file"]:
                hand_in.add(match["file"], node)
        last = last_of_each(found.values())
        return find_groups(last, [each.id for each in last], intake.roster)

    def is_export(self, rows: list[list[str]]) -> bool:
        return len(rows[0]) > 1 and any(HEADING.fullmatch(title.strip()) for title in rows[0])

    def read_roster(self, roster: Roster) -> None:
        """Under translated titles, the first three columns are still those of TITLES."""
        users = roster.columns("username")
        if not users and any(HEADING.fullmatch(t.strip()) for t in roster.sheet.header[:3]):
            raise Refused(f"{roster.label} lacks the column Username. Export it again.")
        roster.read([*(users or [2]), *roster.id_columns], roster.name_columns if users else [0, 1])

    def plan(self, intake: Intake, route: Route) -> None:
        at = intake.find_column(HEADING, "Blackboard will make a new column, of text")
        header = intake.roster.sheet.header
        title = cell(header, at) or intake.assignment.manifest.title
        if re.search(r"(Percentage|Letter|Incomplete)\] *\|\d+$", title):
            route.warnings.append(f"The totals are points: first have {title} shown as Score.")
        titles = header[:3] if intake.export and not intake.roster.columns("username") else TITLES
        route.grades = GradeFile(head=[[*titles, title]], grade_at=3, delimiter="\t")
        route.grades.is_copied = at is not None
        for student, person in intake.known():
            route.grades.add([student], [*student.name.partition(", ")[::2], person.id, ""])
            route.send([student], person.id)

    def pack(self, route: Route, pages: Pages, totals: Totals, table: bytes) -> bytes:
        """Blackboard takes no file for a student, but it takes text beside their grade."""
        assert route.grades
        rows = [[*route.grades.head[-1][2:], "Feedback to Learner", "Feedback Format"]]
        for to, page in pages:
            text = html.escape(as_text(page)).replace("\n", "<br>")
            rows.append([to.address, number(totals[to.students[0]]), f"<pre>{text}</pre>", "HTML"])
        return self.table(rows, "\t")


def _start(names: set[str], receipts: dict[str, Person], intake: Intake) -> str:
    """The title and its underscore. A username may have those too, so all have to agree."""
    starts = {n.removesuffix(r.id) for n, r in receipts.items() if n.endswith(f"_{r.id}")}
    cuts = [match.string[: match.end()] for match in re.finditer("_", min(names)[:-1])]
    cuts = [cut for cut in cuts if all(name[:-1].startswith(cut) for name in names)]
    if len(starts) > 1 or not cuts or not starts <= set(cuts):
        raise unknown_layout(f"for Blackboard, {listed(sorted(names))} do not have one title")
    known = {cut: sum(intake.is_known(name.removeprefix(cut)) for name in names) for cut in cuts}
    likeliest = max(cuts, key=known.__getitem__) if any(known.values()) else cuts[-1]
    return starts.pop() if starts else likeliest


def _receipt(node: Node) -> Person | None:
    """It starts "Name: Ann Example (username)", in the course's language."""
    with suppress(Refused):  # it only bears out the names of the files
        if match := RECEIPT.match(decode(read_start(node, 2000).partition(b"\n")[0])):
            return Person(match["user"], match["name"])
    return None
