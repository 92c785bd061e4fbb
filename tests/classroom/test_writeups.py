import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.writeups.reading import read_write_ups
from autograder.course.assignment import Assignment
from autograder.release.contents import kit_files
from autograder.submission.locating import locate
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
