"""Giving each upload to its student or group. Nobody on either list is dropped."""

from collections import Counter
from collections.abc import Callable

from autograder.classroom.lms.download import HandIn
from autograder.classroom.lms.groups import Groups
from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.system import Place
from autograder.classroom.names import Directory, could_be, letters, spellings
from autograder.classroom.student import Student

LARGEST_TEAM = 6  # groups that are larger, and do not share their work, are sections

SameFiles = Callable[[list[HandIn]], bool]


def match(
    hand_ins: list[HandIn], roster: Roster | None, same_ids: bool, same_files: SameFiles
) -> tuple[list[Place], list[str]]:
    """Everyone's place, and what staff should hear. An upload's author keeps the download's ID."""
    people = roster.people if roster else []
    rows = _rows_of([author for each in hand_ins for author in each.authors], people, same_ids)
    places = []
    for hand_in in hand_ins:
        for author in hand_in.authors:
            places.append(place := _place(author, rows.get(author)))
            is_team = hand_in.group or len(hand_in.authors) > 1
            _give(place, hand_in, (hand_in.group or hand_in.id) if is_team else "")
    matched = set(rows.values())
    absent = [_place(None, person) for person in people if person not in matched]
    groups = Groups(people)
    by_person = {place.person: place for place in (*places, *absent)}
    members = {name: [by_person[each] for each in group] for name, group in groups.members.items()}
    places += _give_to_named_groups(
        [each for each in hand_ins if not each.authors], groups, members
    )
    warnings = _share_within_groups(members, same_files)
    for place in places:
        if roster and people and not place.person:
            place.student.flags.append(f"No single row of {roster.label} matches this upload.")
    taken = {place.student.id for place in places}
    for place in absent:
        if place.student.id in taken:
            place.student.id += " (roster)"
    places += absent
    _tell_apart(places)
    return places, warnings


def _rows_of(authors: list[Person], people: list[Person], same_ids: bool) -> dict[Person, Person]:
    """By ID or email address, or else by a name that only one student has."""
    by_id = Directory((each, [each.id] if same_ids else each.labels) for each in people)
    by_name = Directory((each, spellings(each.name)) for each in people)
    claims: dict[Person, list[Person]] = {}
    unmatched = []
    for author in authors:
        found = {person for label in author.labels for person in by_id.find(label)}
        named = [] if same_ids else by_name.find(letters(author.name or author.id))
        if author.name and len(named) == 1:  # one system's ID may be someone else's in another
            found = {each for each in found if not each.name or could_be(author.name, each.name)}
        if len(found) == 1:
            claims.setdefault(found.pop(), []).append(author)
        elif len(named) == 1:
            unmatched.append((author, named[0]))
    matched_by_id = set(claims)
    for author, person in unmatched:
        if person not in matched_by_id:
            claims.setdefault(person, []).append(author)
    return {claimants[0]: person for person, claimants in claims.items() if len(claimants) == 1}


def _place(author: Person | None, person: Person | None) -> Place:
    known = [each for each in (author, person) if each]
    name = next((each.name for each in reversed(known) if each.name), "")
    student = Student(known[0].id, name, submitted=person.submitted if person else None)
    student.aliases = list(dict.fromkeys(label for each in known for label in each.labels if label))
    return Place(student, person, None, author)


def _give(place: Place, hand_in: HandIn, team: str) -> None:
    student, place.hand_in = place.student, hand_in
    student.parts, student.late, student.team = hand_in.parts, hand_in.late, team
    student.submitted = hand_in.submitted or student.submitted
    student.notes += hand_in.notes
    student.flags += hand_in.flags
    if hand_in.group and not hand_in.id.isdigit():  # a group's number may be a student's too
        student.aliases.append(hand_in.id)


def _has_upload(place: Place) -> bool:
    return place.student.parts is not None


def _give_to_named_groups(
    hand_ins: list[HandIn], groups: Groups, members: dict[str, list[Place]]
) -> list[Place]:
    """A group's upload goes to its members. One that has none known gets a place of its own."""
    names = [groups.find(each.group) for each in hand_ins]
    counts, ownerless = Counter(names), []
    for hand_in, name in zip(hand_ins, names, strict=True):
        group = members[name] if name and counts[name] == 1 else []
        for place in group:
            if _has_upload(place):
                place.student.flags.append(f"Graded on their own upload, and not on {name}'s.")
        takers = [place for place in group if not _has_upload(place)]
        if not takers:
            takers = [Place(Student(hand_in.group, ""), None, None)]
            takers[0].student.flags.append("This is a group's upload, and its members are unknown.")
            ownerless += takers
        for place in takers:
            _give(place, hand_in, name or hand_in.group)
    return ownerless


def _share_within_groups(members: dict[str, list[Place]], same_files: SameFiles) -> list[str]:
    """What one member uploaded is the group's, unless another uploaded something else."""
    agreed, split = {}, []
    for name, group in members.items():
        uploads = list(dict.fromkeys(p.hand_in for p in group if p.hand_in and _has_upload(p)))
        if not uploads or any(place.student.team for place in group):
            continue  # the download has said who is in the team
        if len(uploads) == 1 or same_files(uploads):
            agreed[name] = uploads[0]
        else:
            split.append(name)
    if len(split) > len(agreed) and max(map(len, members.values())) > LARGEST_TEAM:
        return [
            "In most groups the members uploaded different work, so these seem to be sections and "
            "not teams. Each student is graded on their own upload."
        ]
    for name, hand_in in agreed.items():
        for place in members[name]:
            if not _has_upload(place):
                _give(place, hand_in, name)
            place.student.team = name
    return [
        f"The members of {name} uploaded different work, so each is graded on their own upload. "
        f"To give them one mark, leave only the upload that counts in the download."
        for name in split
    ]


def _tell_apart(places: list[Place]) -> None:
    """Two uploads under one ID both get a row, and two groups of one name stay two."""
    counts, seen = Counter(place.student.id for place in places), Counter[str]()
    teams: dict[str, dict[HandIn | None, int]] = {}
    for place in places:
        student = place.student
        if counts[shared := student.id] > 1:
            seen[shared] += 1
            student.flags.append(f"{counts[shared]} uploads have the ID {shared}. Each has a row.")
            student.id = f"{shared} #{seen[shared]}"
        if student.team:
            namesakes = teams.setdefault(student.team, {})
            source = place.hand_in if place.hand_in and place.hand_in.group else None
            if (rank := namesakes.setdefault(source, len(namesakes) + 1)) > 1:
                student.team += f" #{rank}"
