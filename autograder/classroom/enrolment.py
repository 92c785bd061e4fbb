"""Adding a download to the log: who is in it, who has a new ID, and which uploads are new."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import starmap

from autograder.classroom.lms.roster import group_key
from autograder.classroom.lms.system import Entrant, Intake
from autograder.classroom.model import decisions as kinds
from autograder.classroom.model.archive import Archive
from autograder.classroom.model.cohort import Register
from autograder.classroom.model.decisions import Attempt, Decision, Delivery, KnownStudent
from autograder.classroom.model.log import DecisionLog, Entry
from autograder.classroom.model.policy import Policy
from autograder.classroom.model.summaries import Outcome
from autograder.classroom.names import Directory, Student, could_be, letters, short_hash
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.submission.locating import open_submission
from autograder.submission.naming import listed
from autograder.submission.reading import Files
from autograder.text import counted

PERSONAL: tuple[type[Decision], ...] = (
    *(kinds.Mark, kinds.Override, kinds.PartCredit, kinds.Remark, kinds.Release, kinds.HandInTime),
    *(kinds.Alias, kinds.Bonus, kinds.Extension, kinds.Excused),
    *(Attempt, kinds.Withdrawal, kinds.Choice, kinds.Published),
)

Uploads = Mapping[str, list[Attempt]]  # by student, the latest first


def read_uploads(intake: Intake, archive: Archive, register: Register) -> Uploads:
    """As yet without an ID. Their files are then in the archive."""
    uploads = {}
    for each in (each for each in intake.students if each.parts is not None):
        new, *earlier = list(_attempts(each, intake.assignment, archive))[::-1]
        dated = {e.files for e in register.live_attempts(each.id) if e.submitted == new.submitted}
        is_from_roster = each.hand_in and not each.hand_in.submitted
        if is_from_roster and new.files and any(dated) and new.files not in dated:
            new = new.but(submitted=None)  # the roster is older than these files
        uploads[each.id] = [new, *earlier]
    return uploads


def _attempts(student: Entrant, assignment: Assignment, archive: Archive) -> Iterator[Attempt]:
    last, had = student.hand_in, set[str]()
    assert last
    for each in (*last.earlier, last):
        new = Attempt(student=student.id, id="", download=0, late=student.late, team=student.team)
        new = new.but(notes=(*student.notes,), flags=(*student.flags,), holds=(*student.holds,))
        new = new.but(submitted=student.submitted if each is last else each.submitted)
        try:
            files = each.read(assignment)
        except Refused as refusal:
            yield new.but(unread=Outcome.REFUSED, cause=str(refusal))
        except Exception as error:  # one upload must not stop the others
            yield new.but(unread=Outcome.FAULT, cause=repr(error))
        else:
            # Such an LMS lets a student hand in one file now, and another later.
            found = _found_in(files, assignment) if last.earlier else set()
            if lacking := sorted(had - found):
                hold = f"An earlier attempt has {listed(lacking)}, which this one lacks."
                new = new.but(holds=(*new.holds, hold))
            had |= found
            is_empty = not any(files.values())
            yield new.but(unread=Outcome.EMPTY) if is_empty else new.but(files=archive.keep(files))


def _found_in(files: Files, assignment: Assignment) -> set[str]:
    with suppress(Exception):  # grading says why, in that student's row
        work = open_submission(assignment, files)
        return {*work.found, *(f"write-up {n}" for n, paths in work.write_ups.items() if paths)}
    return set()


@dataclass
class Enrolment:
    log: DecisionLog
    archive: Archive
    policy: Policy
    who: str
    # Whether an upload is the work of an inherited attempt, which has no files to compare.
    is_inherited_work: Callable[[Attempt, Attempt], bool]

    def add(self, delivery: Delivery, students: Sequence[Entrant], uploads: Uploads) -> list[str]:
        """Gives what to tell staff. A download that brings no news leaves no trace."""
        register, notices = Register(self.log), []
        last = next((d for d in reversed(register.downloads) if d.source == delivery.source), None)
        number = len(register.downloads) + 1
        own = self._identified(register, uploads, last, number)
        attempts = [each for id in own for each in reversed(own[id])]
        ids = {each.id: own[each.id][0].id if each.id in own else "" for each in students}
        brought = {each.id for each in attempts}
        earlier = tuple(sorted(brought - set(ids.values())))
        if last and (last.uploads, last.earlier) == (ids, earlier):
            number = last.number
        if number in register.withdrawn:
            notices.append(
                "This download was withdrawn, so it does not count. Restore it on the site."
            )
        decisions: list[Decision] = [delivery.but(number=number, uploads=ids, earlier=earlier)]
        decisions += attempts
        teams = {team for student in students for team in _teams_of(student)}
        for student in students:
            decisions.append(self._known(student, delivery.lists != ""))
            for old in register.attempts(student.id):
                is_theirs = any(old.id == each.id for each in own.get(student.id, []))
                if old.team not in ("", student.team) and not is_theirs and old.id in brought:
                    decisions.append(old.but(lifted=True))
                    notices.append(
                        f"{student.label} is no longer among those who share {old.team}'s upload."
                    )
                elif (team := group_key(old.team)) and team in teams and not is_theirs:
                    decisions.append(old.but(has_left=team not in _teams_of(student)))
        if news := [d for d in decisions if not (was := self.log.like(d)) or was.decision != d]:
            new = brought - register.owners.keys()
            what = f"Read download {number}, with {counted(len(new), 'new attempt')}"
            self.log.record(self.who, what, news)
        return notices

    def drop_unlisted(self, roster: Sequence[Student]) -> None:
        """Those who have left the roster, and have nothing to their name."""
        gone = Register(self.log).students.keys() - {each.id for each in roster}
        known = self.log.known_students()
        if left := [known[id].but(lifted=True) for id in sorted(gone) if not self._entries(id)]:
            self.log.record(self.who, f"Noted that {counted(len(left), 'student')} left", left)

    def _identified(
        self, register: Register, uploads: Uploads, last: Delivery | None, number: int
    ) -> Uploads:
        """Each upload as the attempt that it already is, or as a new one."""
        same: dict[tuple[str, int], Attempt] = {}
        shared: dict[tuple[str, str, int], Attempt] = {}  # for a member who has joined since
        in_place = last.attempts if last else set()
        for id, own in uploads.items():
            free = register.attempts(id)
            for rank, new in enumerate(own):
                if old := self._same(register, new, free, in_place):
                    same[id, rank] = shared[new.team, new.files, rank] = old
                    free.remove(old)

        def identify(rank: int, new: Attempt) -> Attempt:
            team, files = new.team, new.files
            if old := same.get((new.student, rank)) or (team and shared.get((team, files, rank))):
                late = old.late if new.late is None else new.late
                times = {"submitted": new.submitted or old.submitted, "late": late}
                return new.but(id=old.id, download=old.download, **times)
            name = short_hash(repr([number, team, "" if team else new.student, files, rank]), 12)
            return new.but(id=name, download=number)

        return {id: list(starmap(identify, enumerate(own))) for id, own in uploads.items()}

    def _same(
        self, register: Register, new: Attempt, free: list[Attempt], in_place: set[str]
    ) -> Attempt | None:
        """Old files are a new attempt after others, unless they are just where they were before."""
        attempts, minute = register.attempts(new.student), self.policy.minute
        latest = [each for each in attempts if each.id in in_place]
        latest += [*register.live_attempts(new.student)[-1:], *attempts[-1:]]
        exact = [each for each in free if new.submitted and each.submitted == new.submitted]
        for old in (each for each in (*exact, *latest, *attempts) if each in free):
            if old.submitted and new.submitted:
                then, now = minute(old.submitted), minute(new.submitted)
                fits = then == now or (now < then and old.id in in_place)  # as when it is corrected
            else:
                fits = old in latest and not (old.late is False and new.late)
            if fits and self._is_same_work(old, new):
                return old
        return None

    def _is_same_work(self, old: Attempt, new: Attempt) -> bool:
        if old.is_inherited:
            return self.is_inherited_work(old, new)
        return (old.files, old.unread, old.cause) == (new.files, new.unread, new.cause)

    def _known(self, student: Entrant, has_lists: bool) -> KnownStudent:
        """What a download without a roster leaves out stays as it was."""
        blank = KnownStudent(student=student.id, full_name=student.id)
        old = entry.decision if (entry := self.log.like(blank)) else blank
        return blank.but(
            full_name=old.full_name if student.name == student.id else student.name,
            aliases=tuple(dict.fromkeys([*old.aliases, *student.aliases])),
            team=student.team if has_lists else student.team or old.team,
            edition=student.edition if has_lists else student.edition or old.edition,
            flags=(*student.flags, *student.holds) if student.parts is None else (),
        )

    def _entries(self, student: str) -> list[Entry[Decision]]:
        entries = (entry for kind in PERSONAL for entry in self.log.last_of_each(kind, student))
        return sorted(entries, key=lambda entry: entry.order)

    def follow_renames(
        self, students: Sequence[Student], uploads: Uploads, declared: Mapping[str, list[str]]
    ) -> list[str]:
        """`declared` has the new IDs that the policy gives, by the old. Gives notices."""
        register, known, notices = Register(self.log), self.log.known_students(), []
        present = {each.id: each for each in students}
        settled = set(filter(register.attempts, register.students))
        newcomers = [each for each in students if each.id not in settled]
        by_alias = Directory((each, each.aliases) for each in newcomers)
        by_team = Directory((each.id, [letters(each.team)]) for each in newcomers)
        by_work, certain = self._same_work(register, uploads, uploads.keys() - settled)
        for old in sorted(known.keys() - present.keys()):
            heirs = declared.get(old)
            if old in register.students:
                alike = by_work.get(old, [])
                sure = [new for new in alike if old in certain or _are_alike(old, new)]
                is_one = len({uploads[new][0].team or new for new in sure}) == 1
                # The ID of a Moodle group, or one from another system, may be someone else's too.
                name = known[old].full_name
                aliased = [
                    each.id
                    for each in by_alias.find(old)
                    if name == old or each.name == each.id or could_be(name, each.name)
                ]
                heirs = heirs or by_team.find(letters(name)) or aliased or (sure if is_one else [])
                if alike and not heirs:
                    notices.append(
                        f"{present[alike[0]].label} is new, with the work of {old}. If they are "
                        f"one student, give the policy a [[renamed]] entry."
                    )
            if not heirs or old in heirs or tuple(heirs) == known[old].became:
                continue
            copies: list[Decision] = [known[old].but(became=tuple(heirs))]
            for new in heirs:
                own = known.get(new) or KnownStudent(student=new, full_name=new)
                copies.append(own.but(aliases=(*own.aliases, old), became=(), lifted=False))
                for entry in self._entries(old):
                    theirs = self.log.latest(type(entry.decision), new, *entry.decision.name)
                    if not theirs or theirs.order < entry.order:
                        copies.append(entry.decision.but(student=new))
            was = Student(old, known[old].full_name).label
            now = ", ".join((present.get(new) or register.students[new]).label for new in heirs)
            notices.append(f"{was} is now {now}, and their attempts and marks have followed.")
            self.log.record(self.who, f"Moved the work of {was} to {now}", copies)
        return notices

    def _same_work(
        self, register: Register, uploads: Uploads, newcomers: set[str]
    ) -> tuple[dict[str, list[str]], set[str]]:
        """The newcomers who have each missing student's work, and whom that singles out.

        A latecomer may have copied, so it singles out nobody unless most of the class is here.
        """
        latest = {id: own[-1] for id in register.students if (own := register.attempts(id))}
        if not (newcomers and latest.keys() - uploads.keys()):
            return {}, set()
        signs = {id: self._sign(attempt) for id, attempt in latest.items()}
        holders, found = Counter(signs.values()), dict[str, list[str]]()
        for new in sorted(newcomers):
            found.setdefault(self._sign(uploads[new][0]), []).append(new)
        heirs = {id: found.get(signs[id], []) for id in latest if signs[id] and id not in uploads}
        is_whole = 2 * sum(id in uploads or bool(heirs.get(id)) for id in latest) > len(latest)
        return heirs, {id for id in heirs if is_whole and holders[signs[id]] == 1}

    def _sign(self, attempt: Attempt) -> str:
        """Of all but the code, where there is more, since code is what students mend."""
        listing = self.archive.listing(attempt.files) if attempt.files else {}
        rest = [digest for name, digest in listing.items() if not name.endswith(".py")]
        return " ".join(sorted(rest or listing.values()))


def _teams_of(student: Entrant) -> set[str]:
    """By the download, and by the lists."""
    return {group_key(student.team), group_key(student.person.group if student.person else "")}


def _are_alike(first: str, second: str) -> bool:
    shorter, longer = sorted((letters(first), letters(second)), key=len)
    return shorter == longer or (shorter.isalpha() and shorter in longer)
