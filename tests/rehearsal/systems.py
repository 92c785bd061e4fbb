"""Each LMS as staff meet it: its export, its download, and what it shows after the imports."""

import re
from itertools import count

from autograder.classroom.sheets import render
from tests.lms import importers
from tests.lms.support import unzipped

PEOPLE = {"4101": ("Ann", "Example"), "4102": ("Bo", "Sample"), "4103": ("Cy", "Madeup")}


class OnCanvas:
    def __init__(self, manifest):
        self.lms, self.title = importers.Canvas({}), manifest.title

    def export(self):
        rows = [[f"{last}, {first}", id, "", ""] for id, (first, last) in PEOPLE.items()]
        return render([["Student", "ID", "Section", f"{self.title} (9)"], *rows])

    def upload(self, id, file):
        """Gives its path in the download."""
        attachment = str(900 + len(self.lms.attachments))
        self.lms.attachments[attachment] = ([id], file)
        return f"{''.join(reversed(PEOPLE[id])).lower()}_{id}_{attachment}_{file}"

    def take(self, out):
        """Gives each student's grade, and each one's report."""
        self.lms.import_grades((out / "canvas_upload.csv").read_bytes())
        self.lms.import_feedback((out / "canvas_feedback.zip").read_bytes())
        reports = {id: unzipped(each[-1][1]) for id, each in self.lms.feedback.items()}
        return {id: grade for (id, _), grade in self.lms.grades.items()}, reports


class OnMoodle:
    def __init__(self, manifest):
        self.lms = importers.Moodle(dict.fromkeys(PEOPLE, ""), maximum=manifest.points)

    def export(self):
        rows = [[f"Participant {id}", " ".join(name), "", "-"] for id, name in PEOPLE.items()]
        return render([["Identifier", "Full name", "Grade", "Last modified (grade)"], *rows])

    def upload(self, id, file):
        return f"{' '.join(PEOPLE[id])}_{id}_assignsubmission_file/{file}"

    def take(self, out):
        self.lms.import_grades((out / "moodle_upload.csv").read_bytes())
        by_hand = re.search(r"If that lacks (.*), enter their 0", (out / "index.html").read_text())
        self.lms.grades |= dict.fromkeys(re.findall(r"\d+", by_hand[1]), "0")
        self.lms.import_feedback((out / "moodle_feedback.zip").read_bytes())
        return self.lms.grades, self.lms.feedback


class OnSakai:
    def __init__(self, manifest):
        self.lms = importers.Sakai(dict.fromkeys(PEOPLE, ""))

    def export(self):
        rows = [[id, id, last, first, ""] for id, (first, last) in PEOPLE.items()]
        return render([["Display ID", "ID", "Last Name", "First Name", "grade"], *rows])

    def upload(self, id, file):
        return f"Set/{', '.join(reversed(PEOPLE[id]))}({id})/Submission attachment(s)/{file}"

    def take(self, out):
        self.lms.upload_all((out / "sakai_upload.zip").read_bytes())
        return self.lms.grades, self.lms.feedback


class OnBrightspace:
    def __init__(self, manifest):
        self.lms, self.title, self.days = importers.Brightspace({}), manifest.title, count(1)

    def export(self):
        head = ["OrgDefinedId", "Last Name", "First Name", f"{self.title} Points Grade"]
        rows = [[f"#{id}", last, first, "", "#"] for id, (first, last) in PEOPLE.items()]
        return render([[*head, "End-of-Line Indicator"], *rows])

    def upload(self, id, file):
        return f"{id}-555 - {' '.join(PEOPLE[id])} - Mar {next(self.days)}, 2027 911 PM/{file}"

    def take(self, out):
        self.lms.import_grades((out / "brightspace_upload.csv").read_bytes())
        self.lms.add_feedback_files((out / "brightspace_feedback.zip").read_bytes())
        return {id: grade for (id, _), grade in self.lms.grades.items()}, self.lms.feedback


class OnBlackboard:
    def __init__(self, manifest):
        self.lms, self.days = importers.Blackboard({}), count(1)
        self.column = f"{manifest.title} [Total Pts: {manifest.points:g} Score] |9"

    def export(self):
        rows = [[last, first, id, ""] for id, (first, last) in PEOPLE.items()]
        return render([["Last Name", "First Name", "Username", self.column], *rows], "\t")

    def upload(self, id, file):
        return f"Set_1_{id}_attempt_2027-03-0{next(self.days)}-21-11-00_{file}"

    def take(self, out):
        self.lms.upload((out / "blackboard_upload.xls").read_bytes())
        self.lms.upload((out / "blackboard_feedback.xls").read_bytes())
        reports = {id: {"report.html": text.encode()} for id, text in self.lms.feedback.items()}
        return {id: grade for (id, _), grade in self.lms.grades.items()}, reports


SYSTEMS = (OnCanvas, OnMoodle, OnSakai, OnBrightspace, OnBlackboard)
