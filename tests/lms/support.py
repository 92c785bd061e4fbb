"""Taking a made-up class in and handing it back, without grading anything."""

import io
import tarfile
import zipfile
from dataclasses import dataclass

from autograder.classroom.lms.intake import read_class
from autograder.classroom.lms.returns import hand_back
from autograder.classroom.lms.route import Route
from autograder.classroom.lms.system import Intake
from autograder.classroom.tree import open_tree, read_parts
from autograder.errors import Refused
from tests.classroom.support import PARTLY, RIGHT

CODE, SHORT = {"composition.py": RIGHT}, {"composition.py": PARTLY}


@dataclass
class Taken:
    intake: Intake
    files: dict  # by student: their files, None for no upload, or why they were refused

    @property
    def students(self):
        return {student.id: student for student in self.intake.students}

    @property
    def teams(self):
        return {student.id: student.team for student in self.intake.students}

    @property
    def held(self):
        return {student.id for student in self.intake.students if student.holds}

    def returned(self, totals, published=True, excused=(), penalised=()):
        """From nothing but the stored route."""
        route = Route.model_validate_json(self.intake.route.model_dump_json())

        def report(id, shared):
            return page(f"team {self.teams[id]}" if shared else id)

        return hand_back(route, totals, report if published else None, excused, penalised)

    def back(self, totals, **options):
        """The files by name, and all that staff are told."""
        returned = self.returned(totals, **options)
        said = [*returned.warnings, *(text for each in returned.uploads for text in each.cautions)]
        return {each.file: each.content for each in returned.uploads}, " ".join(said)


def page(owner):
    return f"<p>Report of {owner}.</p>"


def take_in(path, assignment, roster=None, groups=None, column=None, after=None):
    """`after` is what was taken in before, from another download."""
    enrolled = after.intake.students if after else ()
    tables = {}
    for name, content in {"roster": roster, "groups": groups}.items():
        if content is not None:
            tables[name] = path.with_name(f"{name}.csv")
            tables[name].write_bytes(content.encode() if isinstance(content, str) else content)
    files = {}
    with open_tree(path, path / "out") as root:
        intake = read_class(root, assignment, column=column, enrolled=enrolled, **tables)
        if after:
            intake.route = after.intake.route.merged(intake.route)
        for student in intake.students:
            try:
                parts = student.parts
                files[student.id] = parts and read_parts(parts, assignment.manifest.limits)
            except Refused as refusal:
                files[student.id] = str(refusal)
    return Taken(intake, files)


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def tarred(files, compression="gz"):
    """A key may be a TarInfo, for a link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name) if isinstance(name, str) else name
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
