"""Stand-ins for each system's importers, with the rules that decide who gets what.

The rules are those of Canvas's gradebook_importer.rb, late_policy.rb and abstract_assignment.rb;
the newest Moodle's importgradeslib.php, feedback/offline/locallib.php and importziplib.php; and
Sakai's AssignmentAction.java. Brightspace and Blackboard publish no source, so theirs follow help
pages and teachers' scripts. Each keeps the state that a teacher would see afterwards.
"""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field

from tests.lms.support import unzipped


def rows_in(content, encoding="utf-8", delimiter=","):
    return list(csv.reader(io.StringIO(content.decode(encoding)), delimiter=delimiter))


@dataclass
class Canvas:
    grades: dict  # (user, assignment) -> grade
    attachments: dict = field(default_factory=dict)  # ID -> its owners, and its name
    groups: dict = field(default_factory=dict)  # name as in the download -> members
    feedback: dict = field(default_factory=dict)  # user -> [(name shown, content)]
    points_possible: dict = field(default_factory=dict)
    late: dict = field(default_factory=dict)  # user -> the points that its own policy takes off

    def import_grades(self, content):
        header, *rows = rows_in(content)  # a byte-order mark stays in the first title
        id_at = 2 if header[:2] == ["LastName", "FirstName"] else 1
        assert id_at == 2 or "Student" in header[0]
        assert "ID" in header[id_at]
        has_sis = header[id_at + 1 : id_at + 3] == ["SIS User ID", "SIS Login ID"]
        section_at = id_at + (3 if has_sis else 1)
        assert header[section_at] == "Section"
        for row in rows:
            for title, text in list(zip(header, row, strict=True))[section_at + 1 :]:
                known = re.fullmatch(r".* \((\d+)\)", title)
                assignment = known[1] if known else title
                if "Points Possible" in row[0]:
                    self.points_possible[assignment] = text
                elif row[id_at] in self.late and text not in ("", "EX"):
                    left = max(0, float(text) - self.late[row[id_at]])
                    self.grades[row[id_at], assignment] = f"{left:g}"
                else:
                    self.grades[row[id_at], assignment] = text  # a blank erases

    def import_feedback(self, content):
        for name, file in unzipped(content).items():
            prefix = next((f"{each}_" for each in self.groups if name.startswith(f"{each}_")), "")
            words = [word for word in name.removeprefix(prefix).split("_") if word != "LATE"]
            if words[0] == "anon":
                user, attachment = f"anon_{words[1]}", words[2]
            else:
                user, attachment = [word for word in words if word.isdigit()][:2]
            owners, shown = self.attachments[attachment]
            assert user in owners
            for member in next((each for each in self.groups.values() if user in each), [user]):
                self.feedback.setdefault(member, []).append((shown, file))


@dataclass
class Moodle:
    grades: dict  # participant -> grade
    comments: dict = field(default_factory=dict)
    groups: dict | None = None  # ID -> participants, if the assignment is handed in by groups
    words: tuple = (
        "Participant ",
        "Identifier",
        "Grade",
        "Last modified (grade)",
        "Feedback comments",
    )
    maximum: float = 10
    scale: tuple = ()  # its items, if the assignment is graded on one
    changed_since: set = field(default_factory=set)  # since the worksheet was exported
    feedback: dict = field(default_factory=dict)  # participant -> {name: content}

    def import_grades(self, content, allow_updating=False):
        prefix, identifier, grade, modified, comments = self.words
        header, *rows = rows_in(content, "utf-8-sig")
        assert {identifier, grade, modified} <= set(header)
        for row in (dict(zip(header, cells, strict=True)) for cells in rows):
            who = row[identifier][len(prefix) :]
            is_read = re.search(r"(January|March|October) \d{4}", row[modified])  # by strtotime
            is_stale = who in self.changed_since or not (is_read or row[modified] == "-")
            if who not in self.grades or (is_stale and not allow_updating):
                continue
            is_in_range = row[grade] and 0 < float(row[grade]) <= self.maximum  # 0 is skipped
            if row[grade] in self.scale if self.scale else is_in_range:
                self.grades[who] = row[grade]
                self.changed_since.add(who)
            if comments in row:
                self.comments[who] = row[comments]  # a blank erases

    def import_feedback(self, content):
        for path, file in unzipped(content).items():
            folder, name = path.split("/")
            _, id, kind, plugin = folder.split("_", 4)[:4]
            assert (kind, plugin) == ("assignsubmission", "file") and name[0] not in ".~"
            for who in [id] if self.groups is None else self.groups[id]:
                self.feedback.setdefault(who, {})[name] = file


@dataclass
class Sakai:
    grades: dict  # a student's or a group's ID -> grade
    comments: dict = field(default_factory=dict)
    by_group: bool = False
    feedback_folder: str = "Feedback Attachment(s)"
    delimiter: str = ","
    feedback: dict = field(default_factory=dict)
    copies: Counter = field(default_factory=Counter)  # of attachments, which are never replaced
    released: set = field(default_factory=set)

    def upload_all(self, content, release=False):
        for path, file in unzipped(content).items():
            if "/." in path:
                continue
            if path.endswith("grades.csv"):
                for row in rows_in(file, delimiter=self.delimiter)[3:]:
                    grade = row[3 if self.by_group else 4]
                    assert re.fullmatch(r"(\d+([.,]\d\d?)?)?", grade)
                    if row[1] in self.grades:
                        self.grades[row[1]] = grade  # a blank erases
                continue
            _, folder, *rest = path.split("/")
            assert rest, "a file directly under the title spoils the zip"
            who = folder if "Anonymous" in folder else folder[folder.rindex("(") + 1 : -1]
            assert who in self.grades
            assert "timestamp" not in path and "feedbackText" not in path
            if "comments" in path:
                self.comments[who] = file.decode()
            if f"/{self.feedback_folder}/" in path:
                self.feedback.setdefault(who, {})[rest[-1]] = file
                self.copies[who] += 1
        self.released = {who for who, grade in self.grades.items() if grade and release}


@dataclass
class Brightspace:
    grades: dict  # (username, or else OrgDefinedId; item) -> grade
    feedback: dict = field(default_factory=dict)  # the download's ID -> {name: content}

    def import_grades(self, content):
        header, *rows = rows_in(content, "utf-8-sig")
        assert header[0] in ("OrgDefinedId", "Username") and header[-1] == "End-of-Line Indicator"
        for row in (dict(zip(header, cells, strict=True)) for cells in rows):
            assert row[header[-1]] == "#"
            who = (row.get("Username") or row["OrgDefinedId"]).removeprefix("#")
            for title in header:
                if item := re.fullmatch(r"(.*) Points Grade( <.*>)?", title):
                    self.grades[who, item[1]] = row[title]

    def add_feedback_files(self, content):
        for path, file in unzipped(content).items():
            who, name = re.fullmatch(r"(\d+)-\d+ - .* [AP]M(?:/| - )(.*)", path).groups()
            self.feedback.setdefault(who, {})[name] = file


@dataclass
class Blackboard:
    grades: dict  # (username, column) -> grade
    feedback: dict = field(default_factory=dict)

    def upload(self, content):
        header, *rows = rows_in(content, "utf-16", "\t")
        for row in (dict(zip(header, cells, strict=True)) for cells in rows):
            who = row.pop("Username")
            if row.pop("Feedback Format", "") == "HTML":
                self.feedback[who] = row.pop("Feedback to Learner")
            for title in row.keys() - {"Last Name", "First Name", "Student ID"}:
                self.grades[who, title.rpartition("|")[2]] = row[title]  # a new one, with no ID
