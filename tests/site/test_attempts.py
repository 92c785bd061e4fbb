"""Attempts, lapses and clashes, through the site's own forms."""

import html
import re

from autograder.classroom.batch.grading import Batch
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.outputs import write_outputs
from tests.classroom.support import gradebook
from tests.site.support import CAPITALS, RIGHT, Server, grade, send, upload
from tests.support import autograder


def press(link, page, label, **typed):
    """Sends the form that has this button, as a browser would."""
    forms = re.findall(r"<form.*?</form>", page.text, re.DOTALL)
    form = next(each for each in forms if f">{label}</button>" in each)
    button = re.search(rf"<button([^>]*)>{label}</button>", form)[1]
    tags = [*re.findall(r'<input type="hidden"([^>]*)>', form), button]
    fields = dict(re.findall(r'name="(\w+)" value="(.*?)"', " ".join(tags)))
    action = re.search('action="(.*?)"', button) or re.search('action="(.*?)"', form)
    return send(link, action[1], {k: html.unescape(v) for k, v in fields.items()} | typed)


def score(link):
    return re.search(r"So far: (\d+)", send(link, "reports/a.html").text)[1]


def test_a_run_says_who_moved_though_the_site_wrote_meanwhile(tmp_path, monkeypatch):
    out, grade_them = grade(tmp_path, {"a": upload(CAPITALS, "Old.")}), Batch.grade

    def write_first(batch):
        with Cohort(out) as cohort:
            write_outputs(cohort)
        grade_them(batch)

    monkeypatch.setattr(Batch, "grade", write_first)
    with Cohort(grade(tmp_path, {"a": upload(RIGHT, "Old.")})) as cohort:
        assert [move.change for move in cohort.snapshot.moves] == ["score 4 → 7; in gc_content"]


def test_a_students_page_shows_and_settles_their_attempts(tmp_path):
    out = grade(tmp_path, {"a": upload(CAPITALS, "Old.")})
    with Server(out) as server:
        link = server.link

        def page():
            return send(link, "reports/a.html")

        old = page()
        press(link, old, "Override", what="gc_content", points="5", reason="Appeal")
        grade(tmp_path, {"a": upload(RIGHT, "New.")})
        stale = press(link, old, "Override", what="|", points="0", reason="Copied")
        assert "Another attempt counts now" in stale.text
        for words in ("gc_content: 4 → 7", "Changed: Q1b.", "+New.", "has lapsed"):
            assert words in page().text
        steps = {
            "Keep it": "5",
            "Lift": "7",
            "Let this count": "5",
            "Withdraw": "7",
            "Restore": "5",
        }
        for label, right in steps.items():
            assert (press(link, page(), label).status, score(link)) == (200, right), label
        press(link, page(), "Excuse", reason="Illness")
        press(link, send(link), "Withdraw")
        assert "withdrawn" in send(link).text and press(link, send(link), "Restore").status == 200
    assert gradebook(out)["a"]["status"] == "excused"


def test_no_form_replaces_a_decision_unseen(server):
    ann, ben = server.links.values()
    group = re.search(
        r'href="(\S*failures/\w+)">gc_content', send(ann, "reports/cytosine.html").text
    )
    forms = [
        ("reports/cytosine.html", "Override", "reason", {"what": "Q1c", "points": "1"}),
        ("adjust", "Override", "reason", {"what": "Q1b", "points": "1"}),
        ("reports/adenine.html", "Excuse", "reason", {}),
        (group[1], "Save <kbd>Enter</kbd>", "comment", {"student": "guanine", "points": "6"}),
    ]
    for path, label, field, typed in forms:
        first, second = send(ann, path), send(ben, path)
        assert press(ann, first, label, **typed, **{field: "Hers"}).status == 200
        refusal = press(ben, second, label, **typed, **{field: "His"})
        assert refusal.status == 409 and re.search("Ann.*Hers.*His", refusal.text), path
        assert press(ben, send(ben, path), label, **typed, **{field: "His"}).status == 200


def test_a_folder_has_one_site_at_a_time(server, out):
    second = autograder("mark", out, "--no-browser", "--port", 0)
    assert second.returncode == 2 and "already open" in second.stderr


def test_the_site_opens_without_the_cache(out):
    before = gradebook(out)
    (out / ".state.sqlite").unlink()
    with Server(out) as server:
        assert "to mark" in send(server.link, "mark/Q1b").text
    assert gradebook(out) == before
