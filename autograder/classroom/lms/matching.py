"""Giving each upload to its student or group. Nobody on either list is dropped."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from autograder.classroom.lms.download import HandIn
from autograder.classroom.lms.groups import Groups
from autograder.classroom.lms.roster import Person, Roster, group_key
from autograder.classroom.lms.system import Place
from autograder.classroom.names import Directory, could_be, letters, spellings
from autograder.classroom.student import Student

SameFiles = Callable[[list[HandIn]], bool]


def match(
    hand_ins: list[HandIn],
    roster: Roster | None,
    same_ids: bool,
    same_files: SameFiles,
    enrolled: Sequence[Student],
) -> list[Place]:
    """Everyone's place. A new student has the download's ID if they uploaded, or the roster's."""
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
    for name, group in members.items():
        _share(name, group, roster is not None and group_key(name) in roster.teams, same_files)
    for place in places:
        if roster and people and not place.person:
            place.student.flags.append(f"No single row of {roster.label} matches this upload.")
    places += absent
    _keep_ids(places, enrolled, {letters(name) for name in members})
    _tell_apart(places)
    _hold_mixed_editions(places)
    return places


def _rows_of(authors: list[Person], people: list[Person], same_ids: bool) -> dict[Person, Person]:
    """By ID or email address, or else by a name that only one student has."""
    by_id = Directory((each, [each.id] if same_ids else each.labels) for each in people)
    by_name = Directory((each, spellings(each.name)) for each in people)
    claims: dict[Person, list[Person]] = {}
    unmatched = []
    for author in authors:
        found = {person for label in author.labels for person in by_id.find(label)}
        named = [] if same_ids else by_name.find(letters(author.name or author.id))
        # One system's ID may be someone else's in another.
        if author.name and (len(named) == 1 or (author.may_be_group and not same_ids)):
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
    student.edition = person.edition if person else ""
    student.aliases = list(dict.fromkeys(label for each in known for label in each.labels if label))
    return Place(student, person, None, author)


def _give(place: Place, hand_in: HandIn, team: str) -> None:
    student, place.hand_in = place.student, hand_in
    student.parts, student.late, student.team = hand_in.parts, hand_in.late, team
    student.submitted = hand_in.submitted or student.submitted
    student.notes += hand_in.notes
    student.flags += hand_in.flags
    student.holds += hand_in.holds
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
                place.student.holds.append(f"Graded on their own upload, and not on {name}'s.")
        takers = [place for place in group if not _has_upload(place)]
        if not takers:
            takers = [Place(Student(hand_in.group, ""), None, None)]
            takers[0].student.holds.append("This is a group's upload, and its members are unknown.")
            ownerless += takers
        for place in takers:
            _give(place, hand_in, name or hand_in.group)
    return ownerless


def _share(name: str, group: list[Place], is_team: bool, same_files: SameFiles) -> None:
    """A member's upload is the group's if --groups names the group, or the upload's name does.

    A roster's column is not enough, as it may hold tutorial groups.
    """
    uploaders = [place for place in group if _has_upload(place)]
    if any(place.student.team for place in group):
        return  # the download has said who is in the team
    if not uploaders or not (is_team or any(_bears(name, place) for place in uploaders)):
        return
    uploads = [place.hand_in for place in uploaders if place.hand_in]
    is_agreed = same_files(uploads)
    for place in group:
        if not is_agreed:
            place.student.holds.append(
                f"The members of {name} uploaded different work, so each has only their own."
            )
        elif _has_upload(place):
            place.student.team = name
        else:
            _give(place, uploads[0], name)


def _bears(group: str, place: Place) -> bool:
    """Canvas puts a group's name in place of the uploader's, and an older Moodle before it."""
    given = letters(place.author.name) if place.author else ""
    own = spellings(place.person.name) if place.person else []
    named = [letters(group) + name for name in ("", *own)]
    return bool(given) and given not in own and given in named


def _keep_ids(places: list[Place], enrolled: Sequence[Student], groups: set[str]) -> None:
    """Each stays one student, under whatever name this download has them, if any."""
    kept: dict[str, Place] = {}
    own_ids = {place.student.id for place in places if not place.person}
    for place, same in zip(places, _as_enrolled(places, enrolled), strict=True):
        if place.student.id in same:
            kept.setdefault(place.student.id, place)
        elif same and same[0] not in kept and (place.person or same[0] not in own_ids):
            place.student.id, kept[same[0]] = same[0], place
    # Before there was a roster, a Moodle group may have passed for the student with its ID.
    were_groups = {
        each.id for each in enrolled if each.name != each.id and letters(each.name) in groups
    }
    uploaded = {place.student.id for place in places if place.author}
    listed = {place.student.id for place in places if place.person}
    for place in places:
        id = place.student.id
        if kept.get(id) is place:
            continue
        if place.person and (
            id in kept or id in were_groups or (id in uploaded and not place.author)
        ):
            place.student.id += " (roster)"
        elif not place.person and (id in kept or (id in listed and not place.author)):
            place.student.id += " (upload)"


def _as_enrolled(places: list[Place], enrolled: Sequence[Student]) -> Iterator[list[str]]:
    """The IDs that each may have had before: by their row of the roster, or their folder's name."""
    by_label = Directory((each, each.aliases) for each in enrolled)
    by_name = Directory((each, spellings(each.name)) for each in enrolled if each.name != each.id)
    for place in places:
        found = []
        if person := place.person:
            found = [
                each
                for each in by_label.find(person.id)
                if person.name in ("", each.name) and set(person.labels) <= {*each.aliases}
            ]
        elif place.author and not place.author.name and not place.student.holds:
            folder = place.author.id
            found = by_label.exact.get(folder) or by_name.find(letters(folder))
            found = [each for each in found if len(found) == 1 and each.name != each.id]
        yield [each.id for each in found]


def _hold_mixed_editions(places: list[Place]) -> None:
    editions: dict[str, set[str]] = {}
    for student in (place.student for place in places):
        if student.team and student.edition:
            editions.setdefault(student.team, set()).add(student.edition)
    for student in (place.student for place in places):
        if len(editions.get(student.team, ())) > 1:
            student.holds.append(f"The roster gives {student.team}'s members different editions.")


def _tell_apart(places: list[Place]) -> None:
    """Two uploads under one ID both get a row, and two groups of one name stay two."""
    counts, seen = Counter(place.student.id for place in places), Counter[str]()
    teams: dict[str, dict[HandIn | None, int]] = {}
    for place in places:
        student = place.student
        if counts[shared := student.id] > 1:
            seen[shared] += 1
            student.holds.append(f"{counts[shared]} uploads have the ID {shared}. Each has a row.")
            student.id = f"{shared} #{seen[shared]}"
        if student.team:
            namesakes = teams.setdefault(student.team, {})
            source = place.hand_in if place.hand_in and place.hand_in.group else None
            if (rank := namesakes.setdefault(source, len(namesakes) + 1)) > 1:
                student.team += f" #{rank}"
