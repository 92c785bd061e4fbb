import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.writeups.reading import read_write_ups
from autograder.course.assignment import Assignment
from autograder.release.kit_files import kit_files
from autograder.submission.locating import locate
from tests.site.documents import pasted, photograph
from tests.support import COURSE

NAME = "README.problem1.txt"


def read(gc, files):
    return read_write_ups(gc, locate(gc, files))


def test_the_template_filled_in(gc):
    text = gc.blanks[NAME].decode().replace("vary?\n", "vary?\n> Bias.\n1c says more.\n")
    found, _ = read(gc, {NAME: (text + "Frankia.").replace("\n", "\r\n").encode("utf-16")})
    assert [answer.text for answer in found.answers.values()] == [
        "> Bias.\n1c says more.",
        "Frankia.",
    ]
    assert not found.texts


@pytest.mark.parametrize("heading", ["## {} (2 points)", "## {}", "{}."])
@pytest.mark.parametrize("name", COURSE.names)
def test_every_question_of_the_course_is_found(name, heading):
    assignment = Assignment(COURSE, name)
    written, files = assignment.manifest.written, {}
    for item in written:
        file = assignment.manifest.write_ups[item.problem]
        files[file] = (
            files.get(file, b"") + f"{heading}\nOn {{}}\n".format(item.id, item.id).encode()
        )
    found, _ = read(assignment, files)
    assert [answer.text for answer in found.answers.values()] == [f"On {i.id}" for i in written]


@pytest.mark.parametrize("form", ["1{}.", "1({})", "({})", "{})", "Q1{}:", "**Problem 1.{}**"])
def test_a_students_own_numbering(gc, form):
    text = f"{form.format('b')} Bias.\n\n{form.format('C')}\nFrankia.\n"
    found, _ = read(gc, {NAME: text.encode()})
    assert [answer.text for answer in found.answers.values()] == ["Bias.", "Frankia."]
    assert found.answers["1b"].whole == [NAME]


def test_documents_of_any_name_are_shown_or_linked(gc):
    files = {"README.problem1.pdf": b"%PDF-1", "my answers.md": b"Bias.", "x.html": b"<script>"}
    found, attachments = read(gc, files)
    for answer in found.answers.values():
        assert [found.texts[name] for name in answer.whole] == ["Bias."]
        linked = {link.name: link.file for link in answer.links}
        assert attachments[linked["README.problem1.pdf"]] == b"%PDF-1"
        assert linked["x.html"].endswith(".txt")


def test_an_untouched_kit_holds_no_answers():
    markov = Assignment(COURSE, "markov")
    kit = {name: content for name, content in kit_files(markov).items() if name[0] != "."}
    found, attachments = read(markov, kit)
    assert not found.texts and not attachments


def test_a_long_answer_is_linked_in_full(gc):
    content = b"## 1b\n" + b"word " * 5000 + b"\n## 1c\nFrankia."
    found, attachments = read(gc, {NAME: content})
    assert attachments[found.answers["1b"].links[0].file] == content


def test_a_version_follows_its_own_answer_only(gc):
    def versions(text, **more):
        found, _ = read(gc, {NAME: text} | more)
        return [answer.version for answer in found.answers.values()]

    first = versions(b"## 1b\nBias.\n## 1c\nFrankia.")
    assert versions(b"## 1b\r\n> Reworded?\r\n Bias. \r\n## 1c\r\nFrankia.", log=b"1") == first
    second = versions(b"## 1b\nBias.\n## 1c\nPlasmodium.")
    assert second[0] == first[0] and second[1] != first[1]


@given(st.lists(st.sampled_from(["## 1b", "## 1c (1 point)", "1b)", "c.", ">", "#", ""])))
def test_no_line_is_lost(gc, openings):
    text = "\n".join(f"{opening} word{at}." for at, opening in enumerate(openings))
    found, _ = read(gc, {NAME: text.encode()})
    shown = "".join(
        answer.text + "".join(found.texts[name] for name in answer.whole)
        for answer in found.answers.values()
    )
    assert all(f"word{at}." in shown for at in range(len(openings)))


@pytest.mark.parametrize(
    ("files", "is_blank"),
    [
        ({}, True),
        ({NAME: b"## 1b\nBias.\n## 1c\n"}, True),
        ({NAME: b"## 1b\nBias. As for 1c, Frankia.\n## 1c\n"}, False),
        ({NAME: b"Frankia.\n## 1b\nBias.\n## 1c\n"}, False),
        ({NAME: b"## 1b\nBias. Frankia."}, False),
        ({NAME: b"## 1b\nBias.\n## 1c\n", "page.jpg": b"\xff\xd8"}, False),
        ({"README.problem1.docx": b"PK"}, False),
    ],
)
def test_an_answer_is_blank_only_if_it_can_be_nowhere_else(gc, files, is_blank):
    assert read(gc, files)[0].answers["1c"].is_blank is is_blank


def test_the_answer_to_a_dropped_question_is_shown_but_changes_no_other(gc):
    text = b"## 1b (3 points)\nBias.\n## 1c (1 point)\nFrankia.\n"
    before, after = (read(gc, {NAME: each})[0] for each in (text, text + b"## 1d (2 points)\nNo."))
    assert after.answers["1c"].version == before.answers["1c"].version
    assert after.texts[after.answers["1c"].whole[0]].endswith("No.")


def test_under_the_templates_headings_nothing_else_is_one(gc):
    found, _ = read(gc, {NAME: b"## 1b (3 points)\nIt is\n1c times as likely,\n## 1c says so."})
    assert found.answers["1b"].text.endswith("## 1c says so.") and not found.answers["1c"].text
    assert not found.answers["1c"].is_blank


@pytest.mark.parametrize("name", COURSE.names)
def test_what_the_scripts_make_is_no_write_up(name):
    assignment = Assignment(COURSE, name)
    manifest = assignment.manifest
    made = {file: f"Made: {file}".encode() for file in (*manifest.makes, *manifest.outputs)}
    found, _ = read(assignment, assignment.blanks | made)
    for item in manifest.written:
        answer = found.answers[item.id]
        assert answer.is_blank and not answer.documents
        assert {link.name for link in answer.links} == set(item.shows) & set(manifest.makes)


@pytest.mark.parametrize(
    ("file", "content", "is_blank"),
    [
        ("README.problem1.pdf", b"%PDF-1", False),
        ("README.problem1.txt", b"## 1.2 (2 points)\nSure.\nAs for 2.2, no.", False),
        ("README.problem1.txt", b"## 1.2 (2 points)\nSure.", True),
    ],
)
def test_another_problems_write_up_may_hold_an_answer(file, content, is_blank):
    answer = read(Assignment(COURSE, "protease"), {file: content})[0].answers["2.2"]
    assert answer.is_blank is is_blank and bool(answer.documents or answer.whole) is not is_blank


def notebook(*cells):
    saved = [{"cell_type": kind, "source": source} for kind, source, *_ in cells]
    for cell, (_, _, *attached) in zip(saved, cells, strict=True):
        cell["attachments"] = {"a.png": {"image/png": pasted(*attached)}} if attached else {}
    return {"gc.ipynb": json.dumps({"cells": saved}).encode()}


def test_a_notebooks_markdown_and_pictures_stand_under_their_question(gc):
    def answers(code, picture):
        cells = [
            ("code", code),
            ("code", "%%written 1b\nSee below."),
            ("markdown", "Bias: ![proof](attachment:a.png)", picture),
            ("code", "%%written 1c\n"),
        ]
        found, attachments = read(gc, notebook(*cells))
        assert [attachments[link.file] for link in found.answers["1b"].documents] == [picture]
        return found.answers

    first = answers("x = 1", photograph())
    assert "Bias: [picture " in first["1b"].text and "See below." in first["1b"].text
    assert first["1c"].is_blank and first["1c"].links[0].name == "gc.ipynb"
    assert answers("x = 2", photograph())["1b"].digest == first["1b"].digest
    assert answers("x = 1", photograph((20, 20)))["1b"].digest != first["1b"].digest


def test_a_notebook_of_ones_own_goes_by_its_headings_and_is_never_blank(gc):
    found, _ = read(gc, notebook(("markdown", "## 1b"), ("markdown", "Bias."), ("code", "# 1c?")))
    assert found.answers["1b"].text == "Bias." and not found.answers["1c"].is_blank


def test_a_blank_answer_does_not_change_with_the_others(gc):
    first, second = (read(gc, {NAME: b"## 1b\n%s\n## 1c\n" % text})[0] for text in (b"A", b"B"))
    assert first.answers["1c"].digest == second.answers["1c"].digest


@pytest.fixture(scope="module")
def protease():
    assignment = Assignment(COURSE, "protease")
    return assignment, kit_files(assignment)["protease.ipynb"]


def cells_with(ids, content):
    cells = json.loads(content)["cells"]
    for cell in cells:
        cell["source"], id = "".join(cell["source"]).rstrip(), cell.pop("id")
        cell |= {"sealed": {"id": id}, "unsealed": {"id": id[:-7]}, "dropped": {}}[ids]
    return cells


@pytest.mark.parametrize("ids", ["sealed", "unsealed", "dropped"])
@pytest.mark.parametrize("typed", ["\n\n1.2: pigeons.", "\nNo."])
def test_an_answer_at_the_end_of_the_handouts_own_text_is_not_blank(protease, ids, typed):
    assignment, content = protease
    cells = cells_with(ids, content)
    next(cell for cell in cells if cell["source"].startswith("### 1.2"))["source"] += typed
    found, _ = read(assignment, {"protease.ipynb": json.dumps({"cells": cells}).encode()})
    assert not found.answers["1.2"].is_blank


@pytest.mark.parametrize("ids", ["sealed", "unsealed", "dropped"])
@pytest.mark.parametrize(
    ("step", "kind", "typed"),
    [
        (0, "", ""),
        (-1, "", "\nPigeons."),  # into the question
        (0, "", " Pigeons."),  # at the end of the line that says where to write
        (0, "", "\n> Pigeons."),
        (1, "markdown", "**Answer:** pigeons."),
        (1, "markdown", "# Pigeons"),
        (1, "code", "print('Pigeons')"),
    ],
)
def test_no_answer_in_a_kits_notebook_passes_for_blank(protease, ids, step, kind, typed):
    assignment, content = protease
    cells = cells_with(ids, content)
    at = step + next(i for i, c in enumerate(cells) if c["source"].startswith("%%written 1.2"))
    if kind:
        cells.insert(at, {"cell_type": kind, "source": ""})
    cells[at]["source"] += typed
    found, _ = read(assignment, {"protease.ipynb": json.dumps({"cells": cells}).encode()})
    answer = found.answers["1.2"]
    assert answer.is_blank is not bool(typed) and found.answers["2.2"].is_blank
    assert not typed or "igeons" in answer.text or answer.documents


def test_a_notebook_is_the_answer_only_where_nothing_else_can_be(gc):
    def digest(comment, **more):
        return read(gc, notebook(("code", f"x = 1  # {comment}")) | more)[0].answers["1b"].digest

    assert digest("Bias.") != digest("Drift.")
    beside = {"answers.pdf": b"%PDF-1"}
    assert digest("Bias.", **beside) == digest("Drift.", **beside)
