"""Moodle: its download, its grading worksheet, and its zip of feedback files."""

import re
from collections.abc import Collection, Iterator

from autograder.classroom.dates import lms_time
from autograder.classroom.lms.roster import GROUPS, Person, Roster, group_name
from autograder.classroom.lms.route import REPORT_FILE, GradeFile, Route, Totals
from autograder.classroom.lms.system import HandIn, Intake, System
from autograder.classroom.names import could_be, letters, spellings
from autograder.classroom.sheets import as_number, cell, title_key
from autograder.classroom.tree import Node
from autograder.errors import Refused

# The ID is a participant's or a group's, and the two overlap. The default group has none.
NAME = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_([a-z]+)_?(.*)", re.DOTALL)
PARTICIPANT = re.compile(r"([^\d,;\t|]{3,}?)(\d+)")  # "Participant 17", in Moodle's language
MODIFIED = re.compile(r"-|.*\d{4}.*\d[:.h]\d\d.*")  # a dash for "never", or a date in any language
MAXIMUM = re.compile(r"[1-9]\d*[.,]00|.+\n.+", re.DOTALL)  # or a scale, with an item on each line
TITLES = ["Identifier", "Full name", "Grade", "Last modified (grade)"]
TICK = 'tick "Allow updating records that have been modified more recently"'


class Moodle(System):
    name, pattern = "Moodle", NAME
    has_own_ids = True
    grade_file, report_file = "moodle_upload.csv", "moodle_feedback.zip"
    how_to_grade = f"Upload grading worksheet. After any earlier import, {TICK}."
    how_to_report = "Upload multiple feedback files in a zip, after the grades."
    needs = (
        "a group's folder looks like a student's, and its ID may be some student's too. Give the "
        "grading worksheet as --roster."
    )

    def named(self, root: Node) -> dict[re.Match[str], Node]:
        """In Canvas's download a student chooses how a name ends, so the first ID decides."""
        found = super().named(root).items()
        return {m: node for m, node in found if node.is_folder or not re.search(r"_\d+(_|$)", m[1])}

    def read_download(self, intake: Intake) -> list[HandIn]:
        found: dict[str, HandIn] = {}
        for match, node in self.named(intake.root).items():
            name, id, plugin, file = match.groups("")
            hand_in = found.setdefault(id or name, HandIn(id, [Person(id, name)]))
            hand_in.add(file if plugin == "file" else f"{plugin}/{file}".rstrip("/"), node)
        for hand_in in _of_groups(list(found.values()), intake.roster):
            hand_in.group, hand_in.authors = hand_in.authors[0].name, []
        return list(found.values())

    def is_export(self, rows: list[list[str]]) -> bool:
        """The grading worksheet, whose titles are translated."""
        header, titles = rows[0], set(map(title_key, rows[0]))
        if len(header) < 3 or not all(header[:3]) or PARTICIPANT.fullmatch(header[0]):
            return False
        filled, at = [row for row in rows[1:] if "".join(row).strip()], _identifier_column(header)
        body = [row for row in filled if _is_participant(row, at)]
        is_english = "identifier" in titles and "github username" not in titles
        return 2 * len(body) > len(filled) and (is_english or _before_maximum(body) is not None)

    def read_roster(self, roster: Roster) -> None:
        at = _identifier_column(roster.sheet.header)
        names = roster.name_columns or ([] if roster.columns("identifier") else [1])
        others = [number for number, row in roster.sheet.body() if not _is_participant(row, at)]
        for row in others:
            roster.warnings.append(f"{roster.label}, row {row} is no participant's: left out.")
        roster.read([at, *roster.id_columns], names, others)
        for person in roster.people:
            person.id = PARTICIPANT.sub(r"\2", person.id)

    def is_same(self, author: Person, person: Person, named: list[Person]) -> bool:
        """The ID may be a group's, so a name has to bear it out."""
        if named:
            return person in named
        return not (author.name and person.name) or could_be(author.name, person.name)

    def plan(self, intake: Intake, route: Route) -> None:
        worksheet, is_ours = intake.export, intake.system == self.name
        # Only a roster can say that a folder's name is a student's, and so that its ID is.
        known = [(s, p) for s, p in intake.known() if worksheet or (s.person and s.person.name)]
        if worksheet:
            _plan_from_worksheet(intake, worksheet, route)
        elif known:
            route.grades = GradeFile(head=[TITLES], grade_at=2)
            for student, person in known:
                route.grades.add([student], [f"Participant {person.id}", student.name, "", "-"])
        is_old = any(n.name.endswith("_") or not n.is_folder for n in self.claims(intake.root))

        def address(name: str, id: str) -> str:
            """Moodle splits the name at its underscores. Before 4.1 it had one more at the end."""
            name = re.sub(r"[_/\\]", " ", name).strip(".~ ") or "Participant"
            return f"{name}_{id}_assignsubmission_file{'_' * is_old}/{REPORT_FILE}"

        if is_ours and (not known or any(each.group for each in intake.hand_ins)):
            # Each report goes back under its folder's own name, whoever that stands for.
            for each, owners in (pair for pair in intake.owners().items() if pair[0].id):
                name = each.group or each.authors[0].name
                route.send(owners, address(name, each.id), shared=bool(each.group))
            route.feedback_warnings.append(
                "Some versions of Moodle take a group's ID in this zip for a student's. Moodle "
                "lists who gets each file before it imports: confirm only if those are right."
            )
        elif is_ours or not intake.roster.columns(*GROUPS):
            for student, person in known:
                to = route.send([student], address(person.name, person.id))
                to.is_made_up = not (is_ours and student.author)

    def cautions(self, route: Route, totals: Totals, penalised: Collection[str]) -> Iterator[str]:
        assert route.grades
        taken = {id: total for id, total in totals.items() if route.grades.takes(total)}
        if names := route.named(totals.keys() - taken.keys()):
            yield (
                f"Moodle grades this assignment on a scale that cannot take the totals of {names}, "
                f"so they are left out. Enter them by hand, or change its grade's type to Point "
                f"and give a fresh worksheet."
            )
        if over := route.named({id for id in taken if taken[id] > route.points}):
            yield f"Moodle skips a grade above the assignment's maximum, as for {over}."
        if not route.grades.scale and (zeros := route.named({i for i in taken if not taken[i]})):
            yield (
                f"The newest Moodle skips a grade of 0, and leaves it out of the preview. If that "
                f"lacks {zeros}, enter their 0 by hand."
            )


def _of_groups(hand_ins: list[HandIn], roster: Roster) -> list[HandIn]:
    """A group's folder looks like a student's, so an ID is believed only if the name agrees."""
    names = [each.authors[0].name for each in hand_ins]
    people = {person.id: person for person in roster.people if roster.system == Moodle.name}
    if people and not roster.columns(*GROUPS):
        _find_group_column(roster, set(map(letters, names)))
    groups, strangers = {letters(person.group) for person in roster.people if person.group}, []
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
    columns = zip(*(person.cells for person in worksheet.people), strict=False)
    found = [len(folders.intersection(map(letters, column))) for column in columns]
    if (at := found.index(max(found))) > 1 and at not in worksheet.name_columns:
        for person in worksheet.people:
            person.group = group_name(cell(person.cells, at))


def _identifier_column(header: list[str]) -> int:
    return next((at for at, title in enumerate(header) if title_key(title) == "identifier"), 0)


def _is_participant(row: list[str], identifier_at: int) -> bool:
    return len(row) > identifier_at and bool(PARTICIPANT.fullmatch(row[identifier_at].strip()))


def _before_maximum(body: list[list[str]]) -> int | None:
    """In any language, Moodle puts the grade just before its maximum."""
    columns = [set(map(str.strip, column)) for column in zip(*body, strict=False)]
    fit = {at for at, own in enumerate(columns) if len(own) == 1 and MAXIMUM.fullmatch(min(own))}
    # Where everyone has the same grade, that looks like a maximum too.
    return min((at - 1 for at in fit if at >= 3 and at + 1 not in fit), default=None)


def _plan_from_worksheet(intake: Intake, worksheet: Roster, route: Route) -> None:
    sheet, body = worksheet.sheet, [person.cells for person in worksheet.people]
    at = sheet.column(title_key(intake.column or "grade"))
    if at is None and (intake.column or (at := _before_maximum(body)) is None):
        raise Refused(f"Which column of {worksheet.label} holds the grade? Name it with --column.")
    # Moodle imports the comments that follow the last date, and would put back their old text.
    places = range(len(sheet.header))
    dates = [each for each in places if all(MODIFIED.fullmatch(row[each].strip()) for row in body)]
    modified = sheet.column(title_key(TITLES[3])) or max(dates, default=places[-1])
    last = max(at, _identifier_column(sheet.header), modified)
    kept = [each for each in range(last + 1) if each != sheet.column("feedback comments")]
    english = {title_key(title): title for title in TITLES}
    head = [english.get(title_key(sheet.header[each]), sheet.header[each]) for each in kept]
    route.grades = GradeFile(head=[head], grade_at=kept.index(at), is_copied=True)
    for student, person in intake.known():
        route.grades.add([student], [cell(person.cells, each) for each in kept])
    after = sheet.column("maximum grade", "scale") or at + 1
    maximum = cell(body[0], after if after in places else None)
    if worksheet.columns("scale") or "\n" in maximum:
        # On a scale of 1 to 5, a total of 3 out of 60 would pass for the third item.
        items = {as_number(item) for item in re.split("\n" if "\n" in maximum else ",", maximum)}
        numbers = sorted(item for item in items if item is not None)
        route.grades.scale = numbers if numbers[-1:] == [route.points] else []
    else:
        intake.check_maximum(maximum)
    if any(re.search(r"\d{4}", row[modified]) and not lms_time(row[modified]) for row in body):
        route.warnings.append(
            f"Moodle reads only English dates in this file, and skips every student who has a "
            f"grade already. So {TICK}, even the first time."
        )
