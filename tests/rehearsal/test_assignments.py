"""Each assignment as people use it, from its release to the LMS, through the real commands only."""

import re
import zipfile
from html.parser import HTMLParser
from itertools import cycle
from urllib.parse import urljoin

import pytest

from autograder.classroom.sheets import number
from autograder.course.assignment import Assignment
from autograder.course.mistakes import apply_mistake
from autograder.files import make_zip, write_tree
from tests.classroom.support import gradebook
from tests.rehearsal.systems import PEOPLE, SYSTEMS
from tests.release import notebooks
from tests.release.support import python
from tests.site.support import Server, send
from tests.support import COURSE, SHIPPED, autograder

ANN, BO, CY = PEOPLE


class Forms(HTMLParser):
    """A page's buttons by their words, each with where its form goes and what it would send."""

    def __init__(self, page):
        super().__init__()
        self.buttons, self.pressed = {}, None
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        own = {given["name"]: given.get("value") or ""} if "name" in given else {}
        if tag == "form":
            self.action, self.fields = given.get("action"), {}
        elif tag == "input" and given.get("type") == "hidden":
            self.fields |= own
        elif tag == "button":
            self.pressed = (self.action, self.fields | own)

    def handle_data(self, data):
        if self.pressed and data.strip():
            self.buttons.setdefault(data.strip(), self.pressed)
            self.pressed = None


def press(site, page, button, **typed):
    action, fields = Forms(page.text).buttons[button]
    answer = send(site.link, urljoin(page.path, action), fields | typed)
    assert answer.status == 200, answer.text
    return answer


def mark_everything(site):
    """Gives how many answers were in the queue."""
    count = 0
    while "Full marks" in Forms((page := send(site.link, "mark")).text).buttons:
        press(site, page, "Full marks")
        count += 1
    return count


def succeeds(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def unzip_kit(released, folder):
    with zipfile.ZipFile(released) as archive:
        archive.extractall(folder)
    return next(folder.rglob("grade.py")).parent


def run_and_pack(kit, files, verdict="Nothing is missing"):
    write_tree(kit, files)
    succeeds(python(kit, "grade.py", "run", PYTHONPATH=""))
    assert verdict in python(kit, "grade.py", "pack", PYTHONPATH="").stdout
    return next(kit.glob("*-submission.zip")).read_bytes()


def write_ups(kit):
    """An answer at the end of each question's section, and the pledge."""
    answer = "\nIt follows from the counts.\n\n"
    typed = {
        path.name: re.sub(r"(?ms)^## .*?(?=^## |\Z)", rf"\g<0>{answer}", path.read_text())
        for path in kit.glob("README.problem*")
    }
    typed |= {path.name: notebooks.FLAG for path in kit.glob("FLAG.txt")}
    return {name: text.encode() for name, text in typed.items()}


def with_a_mistake(assignment):
    """The first function that can be got wrong, and the work with it."""
    functions = assignment.manifest.module_of
    mistake = next(each for each in assignment.solution.mistakes if each.target in functions)
    return mistake.target, apply_mistake(mistake, assignment.solution.files)


@pytest.mark.parametrize(("name", "system"), list(zip(SHIPPED, cycle(SYSTEMS))))
def test_from_release_to_the_lms(name, system, tmp_path, monkeypatch):
    assignment, out = Assignment(COURSE, name), tmp_path / "results"
    lms, right = system(assignment.manifest), assignment.solution.files
    full, packed = number(assignment.manifest.points), f"{name}-submission.zip"

    def grade(uploads, *options):
        download = tmp_path / f"download-{len(uploads)}.zip"
        download.write_bytes(make_zip({lms.upload(id, packed): z for id, z in uploads.items()}))
        succeeds(autograder("class", name, download, "--out", out, "--jobs", 1, *options))
        return gradebook(out)

    succeeds(autograder("release", name, "--out", tmp_path, "--practice"))
    in_files, in_notebook = (unzip_kit(tmp_path / f"{name}.zip", tmp_path / s) for s in (ANN, BO))
    function, wrong = with_a_mistake(assignment)
    first = run_and_pack(in_files, wrong | write_ups(in_files), f"or mend: {function}")
    notebook = notebooks.fill_in(notebooks.read(in_notebook / f"{name}.ipynb"), right)
    # This student checks nothing on the way: tests/release has one who does.
    notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith("%check")]
    with monkeypatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        notebooks.client(notebook, in_notebook).execute()

    (tmp_path / "export.csv").write_bytes(lms.export())
    uploads = {ANN: first, BO: (in_notebook / packed).read_bytes()}
    rows = grade(uploads, "--roster", tmp_path / "export.csv")
    earned, worth = float(rows[ANN][function]), float(rows[BO][function])
    assert earned < worth and float(rows[BO]["score"]) == assignment.manifest.autograded_points

    with Server(out) as site:
        assert mark_everything(site)
        appeal = {"what": function, "points": number((earned + worth) / 2), "reason": "Upheld"}
        press(site, send(site.link, f"reports/{ANN}.html"), "Override", **appeal)
        absence = {"what": "|", "points": "0", "reason": "Absent"}
        press(site, send(site.link, f"reports/{CY}.html"), "Override", **absence)
        site.stop()
    rows = gradebook(out)
    assert (rows[ANN][function], rows[BO]["total"], rows[CY]["total"]) == (
        appeal["points"],
        full,
        "0",
    )
    assert 0 < float(rows[ANN]["total"]) < float(full)

    # The appeal was about the wrong code, so it must not cap the mended code.
    rows = grade({ANN: run_and_pack(in_files, right)})
    assert (float(rows[ANN][function]), rows[ANN]["total"], rows[BO]["total"]) == (worth, "", full)
    with Server(out) as site:
        mark_everything(site)
        press(site, send(site.link, f"reports/{ANN}.html"), "Drop it")
        press(site, send(site.link, "index.html"), "Publish")
        site.stop()

    grades, reports = lms.take(out)
    assert grades == {ANN: full, BO: full, CY: "0"}
    for id, other in ((ANN, BO), (BO, ANN)):
        report = reports[id]["report.html"].decode()
        assert f"Total: {full} of {full}" in report and "Upheld" not in report
        assert PEOPLE[id][1] in report and f"({other})" not in report
