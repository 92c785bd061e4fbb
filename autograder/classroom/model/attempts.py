"""Who is in the class and what each has handed in, as the log has it."""

from collections.abc import Collection

from autograder.classroom.model.decisions import EVERYONE, Attempt, Delivery, Withdrawal
from autograder.classroom.model.log import DecisionLog
from autograder.classroom.names import letters
from autograder.classroom.student import Student


class Register:
    """Make it anew after a change to the students, the attempts or the downloads."""

    def __init__(self, log: DecisionLog) -> None:
        self.log = log
        self.downloads = log.decided(Delivery, EVERYONE)
        self.withdrawn = {int(each.of) for each in log.decided(Withdrawal, EVERYONE)}
        self.in_use = [each for each in self.downloads if each.number not in self.withdrawn]
        listed = {student for each in self.in_use for student in each.uploads}
        # An attempt that two downloads held stays until both are withdrawn.
        self._brought = {id for each in self.in_use for id in each.attempts}
        self.students: dict[str, Student] = {}
        self.owners: dict[str, list[str]] = {}  # of each attempt
        known = log.known_students().values()
        for each in sorted(known, key=lambda each: (letters(each.full_name), each.student)):
            id, attempts = each.student, self.attempts(each.student)
            is_brought = any(attempt.id in self._brought for attempt in attempts)
            if (id in listed or is_brought) and not (each.lifted or each.became):
                student = self.students[id] = Student(id, each.full_name, team=each.team)
                student.aliases, student.flags = [*each.aliases], [*each.flags]
                student.edition = each.edition
                for attempt in attempts:
                    self.owners.setdefault(attempt.id, []).append(id)

    def attempts(self, student: str) -> list[Attempt]:
        """In the order of arrival, withdrawn or not."""
        return sorted(self.log.decided(Attempt, student), key=lambda each: each.download)

    def with_partners(self, students: Collection[str]) -> set[str]:
        """And all with whom one of them has shared an attempt."""
        attempts = (each for student in students for each in self.attempts(student))
        return set(students).union(*(self.owners.get(each.id, []) for each in attempts))

    def is_withdrawn(self, attempt: Attempt) -> bool:
        own = self.log.current(Withdrawal, attempt.student, attempt.id)
        return attempt.id not in self._brought or bool(own)

    def live_attempts(self, student: str) -> list[Attempt]:
        return [each for each in self.attempts(student) if not self.is_withdrawn(each)]
