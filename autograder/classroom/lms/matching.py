"""Giving each upload to its student or group. Nobody on either list is dropped."""

from collections import Counter
from collections.abc import Sequence

from autograder.classroom.lms.roster import Groups, Person, Roster, group_key
from autograder.classroom.lms.system import Entrant, HandIn, Intake, System, are_alike
from autograder.classroom.names import Directory, Student, letters, spellings

FormerIds = dict[Entrant, list[str]]  # those that each may have had in earlier downloads


def match(intake: Intake, system: System, enrolled: Sequence[Student]) -> list[Entrant]:
    """A new student has the download's ID if they uploaded, or else the roster's."""
    roster, rows, students = intake.roster, _rows_of(intake, system), []
    for hand_in in intake.hand_ins:
        is_team = hand_in.group or len(hand_in.authors) > 1
        for author in hand_in.authors:
            students.append(student := _entrant(author, rows.get(author)))
            _give(student, hand_in, (hand_in.group or hand_in.id) if is_team else "")
    matched, groups = set(rows.values()), Groups(roster)
    absent = [_entrant(None, person) for person in roster.people if person not in matched]
    by_person = {student.person: student for student in (*students, *absent)}
    members = {name: [by_person[each] for each in group] for name, group in groups.members.items()}
    students += _give_to_groups([h for h in intake.hand_ins if not h.authors], groups, members)
    for name, group in members.items():
        _share(name, group, intake)
    for student in students:
        if roster.people and not student.person:
            student.flags.append(f"No single row of {roster.label} matches this upload.")
    students += absent
    former = _as_enrolled(students, enrolled, roster if system.has_only_names else Roster())
    _keep_ids(former, enrolled, set(map(letters, members)))
    _tell_apart(students)
    editions = Counter(team for team, _ in {(s.team, s.edition) for s in students if s.edition})
    for student in (each for each in students if each.team and editions[each.team] > 1):
        student.holds.append(f"The roster gives {student.team}'s members different editions.")
    return students


def _rows_of(intake: Intake, system: System) -> dict[Person, Person]:
    """By ID or email address, or else by a name that only one student has."""
    roster, by_name = intake.roster, intake.roster.by_name()
    same_ids = system.has_own_ids and roster.system == system.name
    by_id = Directory((each, [each.id] if same_ids else each.labels) for each in roster.people)
    with_id: dict[Person, list[Person]] = {}
    with_name: dict[Person, list[Person]] = {}
    for author in (author for each in intake.hand_ins for author in each.authors):
        named = [] if same_ids else by_name.find(letters(author.name or author.id))
        found = {person for label in author.labels for person in by_id.find(label)}
        found = {each for each in found if same_ids or system.is_same(author, each, named)}
        if len(found) == 1:
            with_id.setdefault(found.pop(), []).append(author)
        elif len(named) == 1:
            with_name.setdefault(named[0], []).append(author)
    return {own[0]: person for person, own in (with_name | with_id).items() if len(own) == 1}


def _entrant(author: Person | None, person: Person | None) -> Entrant:
    known = [each for each in (author, person) if each]
    name = next((each.name for each in reversed(known) if each.name), "")
    aliases = list(dict.fromkeys(label for each in known for label in each.labels if label))
    student = Entrant(known[0].id, name, aliases, person=person, author=author)
    if person:
        student.submitted, student.edition = person.submitted, person.edition
    return student


def _give(student: Entrant, hand_in: HandIn, team: str) -> None:
    student.hand_in, student.team = hand_in, team
    student.submitted, student.late = hand_in.submitted or student.submitted, hand_in.late
    student.notes += hand_in.notes
    student.flags += hand_in.flags
    student.holds += hand_in.holds
    if hand_in.group and not hand_in.id.isdigit():  # a group's number may be a student's too
        student.aliases.append(hand_in.id)


def _give_to_groups(
    hand_ins: list[HandIn], groups: Groups, members: dict[str, list[Entrant]]
) -> list[Entrant]:
    """A group's upload goes to its members. One that has none known gets a row of its own."""
    names = [groups.find(each.group) for each in hand_ins]
    counts, ownerless = Counter(names), []
    for hand_in, name in zip(hand_ins, names, strict=True):
        group = members[name] if name and counts[name] == 1 else []
        for student in (each for each in group if each.parts is not None):
            student.holds.append(f"Graded on their own upload, and not on {name}'s.")
        if not (takers := [each for each in group if each.parts is None]):
            doubt = "This is a group's upload, and its members are unknown."
            takers = [Entrant(hand_in.group, "", holds=[doubt])]
            ownerless += takers
        for student in takers:
            _give(student, hand_in, name or hand_in.group)
    return ownerless


def _share(name: str, group: list[Entrant], intake: Intake) -> None:
    """A member's upload is the group's if --groups names the group, or the upload's name does.

    A roster's column is not enough, as it may hold tutorial groups.
    """
    uploads = {each: each.hand_in for each in group if each.hand_in and each.parts is not None}
    if not uploads or any(each.team for each in group):  # the download has said who is in it
        return
    if group_key(name) not in intake.roster.teams and not any(_bears(name, s) for s in uploads):
        return
    is_agreed, uploader = are_alike(list(uploads.values()), intake.assignment), next(iter(uploads))
    for student in group:
        if not is_agreed:
            student.holds.append(
                f"The members of {name} uploaded different work, so each has only their own."
            )
        elif student in uploads:
            student.team = name
        else:
            student.submitted = student.submitted or uploader.submitted
            _give(student, uploads[uploader], name)


def _bears(group: str, student: Entrant) -> bool:
    """Canvas puts a group's name in place of the uploader's, and an older Moodle before it."""
    given = letters(student.author.name) if student.author else ""
    own = spellings(student.person.name) if student.person else []
    return given not in ("", *own) and given in [letters(group) + name for name in ("", *own)]


def _keep_ids(students: FormerIds, enrolled: Sequence[Student], groups: set[str]) -> None:
    """Each stays one student, under whatever name this download has them, if any."""
    kept: dict[str, Entrant] = {}
    own_ids = {each.id for each in students if not each.person}
    for student, same in students.items():
        if student.id in same:
            kept.setdefault(student.id, student)
        elif same and same[0] not in kept and (student.person or same[0] not in own_ids):
            student.id, kept[same[0]] = same[0], student
    # Before there was a roster, a Moodle group may have passed for the student with its ID.
    were_groups = {s.id for s in enrolled if s.name != s.id and letters(s.name) in groups}
    uploaded = {each.id for each in students if each.author}
    listed = {each.id for each in students if each.person}
    for each in [each for each in students if kept.get(each.id) is not each]:
        is_taken = each.id in (uploaded if each.person else listed) and not each.author
        if is_taken or each.id in kept or (each.person and each.id in were_groups):
            each.id += " (roster)" if each.person else " (upload)"


def _as_enrolled(students: list[Entrant], enrolled: Sequence[Student], named: Roster) -> FormerIds:
    """By their row of the roster, or their folder's name. Those `named` may go by name alone."""
    by_label = Directory((each, each.aliases) for each in enrolled)
    by_name = Directory((each, spellings(each.name)) for each in enrolled if each.name != each.id)
    rows, former = named.by_name(), {}
    for student in students:
        found = []
        if person := student.person:
            found = [each for each in by_label.find(person.id) if person.name in ("", each.name)]
            found = [each for each in found if set(person.labels) <= set(each.aliases)]
            namesakes = by_name.find(name := letters(person.name))
            if not (found or student.author) and len(namesakes) == len(rows.find(name)) == 1:
                found = namesakes
        elif student.author and not student.author.name and not student.holds:
            folder = student.author.id
            found = by_label.exact.get(folder) or by_name.find(letters(folder))
            found = [each for each in found if len(found) == 1 and each.name != each.id]
        former[student] = [each.id for each in found]
    return former


def _tell_apart(students: list[Entrant]) -> None:
    """Two uploads under one ID both get a row, and two groups of one name stay two."""
    counts, seen = Counter(each.id for each in students), Counter[str]()
    teams: dict[str, dict[HandIn | None, int]] = {}
    for student in students:
        if counts[shared := student.id] > 1:
            seen[shared] += 1
            student.holds.append(f"{counts[shared]} uploads have the ID {shared}. Each has a row.")
            student.id = f"{shared} #{seen[shared]}"
        if student.team:
            namesakes = teams.setdefault(student.team, {})
            source = student.hand_in if student.hand_in and student.hand_in.group else None
            if (rank := namesakes.setdefault(source, len(namesakes) + 1)) > 1:
                student.team += f" #{rank}"
