"""Finding and reading a class's files, and writing what goes back. No code is graded."""

import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from autograder.classroom.lms.intake import read_class
from autograder.classroom.lms.returns import hand_back
from autograder.classroom.sheets import render
from autograder.classroom.tree import open_tree, read_parts
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.submission.locating import open_submission
from benchmarks.yardstick import Yardstick

FEW, MANY, ROUNDS, NAME = 100, 1000, 3, "protease"
REPORT = "<h2>A problem</h2>" + "<p>A check, and what it found.</p>" * 300

ALONE = ("Brightspace", "Blackboard")  # in the others, a team is a pair

# The path of a team's file, from its number and name.
PATHS: dict[str, Callable[[int, int, str], str]] = {
    "Canvas": lambda team, at, file: (
        f"team_{team}_{5000 + 2 * team}_{9000 + 10 * team + at}_{file}"
    ),
    "Moodle": lambda team, _, file: f"Team {team}_{team + 1}_assignsubmission_file/{file}",
    "Sakai": lambda team, _, file: f"Set/Team {team} (g{team})/Submission attachment(s)/{file}",
    "Brightspace": lambda n, _, file: f"{5000 + n}-7 - No{n} Sample - Mar 4, 2027 911 PM/{file}",
    "Blackboard": lambda n, _, file: f"Set_s{n}_attempt_2027-03-04-21-11-00_{file}",
    "Git clones": lambda team, _, file: f"set-1-team-{team}/{file}",
}
HEADERS = {
    "Canvas": ["Student", "ID", "Section", "Group", f"{NAME} (1)"],
    "Moodle": ["Identifier", "Full name", "Group", "Grade", "Last modified (grade)"],
    "Sakai": ["Group", "ID", "Users", "grade"],
    "Brightspace": [
        "Username",
        "Last Name",
        "First Name",
        "A Points Grade",
        "End-of-Line Indicator",
    ],
    "Blackboard": ["Last Name", "First Name", "Username", "Set [Total Pts: 100 Score] |9"],
    "Git clones": ["identifier", "github_username", "group_name"],
}


def _rows(system: str, team: int) -> list[list[str]]:
    group, pair = f"Team {team}", (2 * team, 2 * team + 1)
    return {
        "Canvas": [[f"Sample, No{n}", f"{5000 + n}", "", group, ""] for n in pair],
        "Moodle": [[f"Participant {n + 1}", f"No{n} Sample", group, "", "-"] for n in pair],
        "Sakai": [[group, f"g{team}", "; ".join(f"No{n} Sample" for n in pair), ""]],
        "Brightspace": [[f"#s{team}", "Sample", f"No{team}", "", "#"]],
        "Blackboard": [["Sample", f"No{team}", f"s{team}", ""]],
        "Git clones": [[f"No{n} Sample", f"sample-{n}", group] for n in pair],
    }[system]


def _teams(system: str, count: int) -> range:
    return range(count if system in ALONE else count // 2)


def _write_class(assignment: Assignment, system: str, count: int, folder: Path) -> None:
    """Every pair has given a module another name, so that it has to be found by its functions."""
    files = assignment.blanks | assignment.solution.files
    files["mine.py"] = files.pop("naive_bayes.py")
    with zipfile.ZipFile(folder / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for team in _teams(system, count):
            for at, (name, content) in enumerate(files.items()):
                archive.writestr(PATHS[system](team, at, name), content + b"# %d\n" % team)
    rows = (row for team in _teams(system, count) for row in _rows(system, team))
    (folder / "roster.csv").write_bytes(render([HEADERS[system], *rows]))


def _seconds(assignment: Assignment, system: str, count: int, folder: Path) -> float:
    started, totals = time.process_time(), {}
    with open_tree(folder / "download.zip", folder / "out") as root:
        intake = read_class(root, assignment, folder / "roster.csv")
        for student in intake.students:
            files = read_parts(student.parts or [], assignment.manifest.limits)
            if "naive_bayes.py" in open_submission(assignment, files).found:
                totals[student.id] = 50
    returned = hand_back(intake.route, totals, lambda student, _: f"<h1>{student}</h1>{REPORT}")
    elapsed = time.process_time() - started
    reached = not intake.route.system or len(intake.route.recipients) == len(_teams(system, count))
    if len(totals) != count or not reached:
        raise SystemExit(f"{intake.system}: not every student was found. {returned.warnings}")
    return elapsed


def downloads(course: Course, folder: Path, yardstick: Yardstick) -> None:
    assignment = Assignment(course, NAME)
    for system in PATHS:
        best = {}
        for count in (FEW, MANY):
            _write_class(assignment, system, count, folder)
            best[count] = min(_seconds(assignment, system, count, folder) for _ in range(ROUNDS))
        print(
            f"{system}: {best[FEW]:.2f} s for {FEW} students, {best[MANY]:.2f} s for {MANY:,}, "
            f"{best[MANY] / best[FEW]:.1f} times",
            flush=True,
        )
