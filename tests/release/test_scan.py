import ast
import gzip
import html
import importlib.util
import json
import marshal
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.files import make_zip
from autograder.release.scan import find_leaks
from tests.release.support import append
from tests.support import COURSE, autograder

MARKOV = Assignment(COURSE, "markov")
MODULE = MARKOV.solution.files["language.py"].decode()
BLOCK = textwrap.dedent(MODULE.split("# BEGIN SOLUTION\n")[2].split("# END SOLUTION")[0])
HIDDEN = (MARKOV.checks / "test_hidden.py").read_text()
BYTECODE = importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(compile(MODULE, "m", "exec"))
MARKING = MARKOV.solution.rubric.questions["1b"]


def leaks(name, content):
    raw = content.encode() if isinstance(content, str) else content
    return "\n".join(find_leaks(MARKOV, {name: raw}))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (BLOCK, "the reference code at language.py"),
        ("\n".join(BLOCK.split("\n")[2:]), "the reference code"),
        ("    # BEGIN SOLUTION\n    return 1\n", "a block marked"),
        ((MARKOV.source / "correct/vectorised/language.py").read_text(), "correct/vectorised"),
        (HIDDEN, "the hidden checks/test_hidden.py"),
        (HIDDEN.split("@check")[3], "of the hidden checks/test_hidden.py"),
        (MARKOV.solution.mistakes[0].hint, "the hint for the mistake"),
        (MARKING.model_answer, "the model answer to 1b"),
        (MARKING.criteria[0].text, "the rubric of 1b"),
        (MARKING.criteria[1].note, "a note to markers of 1b"),
        ('p3c_likelier = "WWSS"', "the answer to p3c_likelier"),
        ("You should get 0.00824.", "the answer to p1a_ill"),
        ("You should get 8.24e-3", "the answer to p1a_ill"),
    ],
    ids=lambda value: value[:25],
)
def test_each_kind_of_hidden_material_is_found(content, kind):
    assert kind in leaks("notes.txt", content)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.whl", make_zip({"a/b.py": BLOCK.encode()}), "a.whl/a/b.py holds the reference"),
        ("a.txt", make_zip({"b.whl": make_zip({"c.py": BLOCK.encode()})}), "c.py holds the ref"),
        ("a.pyc", BYTECODE, "bytecode"),
        ("a.whl", make_zip({"b.txt": BYTECODE}), "a.whl/b.txt is bytecode"),
        ("a.txt", gzip.compress(BLOCK.encode(), mtime=0), "binary"),
        ("a.txt", BLOCK.encode("utf-16"), "the reference"),
        ("a.ipynb", json.dumps({"source": BLOCK.splitlines(keepends=True)}), "the reference"),
        ("a.html", html.escape(BLOCK), "the reference"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0tEXt\0 " + BLOCK.encode(), "the reference"),
        (".grader/autograder/text.py", BLOCK, "the reference"),
        ("deep/rubric.toml", "", "the name of a hidden file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_no_wrapping_hides_a_leak(name, content, cause):
    assert cause in leaks(name, content)


@settings(max_examples=15)
@given(st.sampled_from(["", "# ", ">>> ", "> ", "\t"]), st.sampled_from(["\n", "\r\n"]), st.text())
def test_layout_and_surroundings_hide_nothing(prefix, line_end, around):
    quoted = line_end.join(prefix + line.strip() for line in BLOCK.split("\n"))
    assert leaks("handout.md", f"{around}\n{quoted}\n{around}")


def test_idioms_and_round_numbers_are_no_leak():
    assert not leaks("handout.md", "for start in range(len(contents) - k): 0.125, WWSS, no")


@pytest.mark.parametrize("file", ["handout.md", "tidy_text.py"])
def test_a_planted_leak_fails_the_build(own_course, tmp_path, file):
    append(own_course.source("markov") / file, textwrap.indent(BLOCK, "# "))
    out = tmp_path / "out"
    done = autograder("release", "markov", "--out", out, "--practice", "--course", own_course.root)
    assert done.returncode == 2 and f"{file} holds the reference code" in done.stderr
    assert not out.exists()


@pytest.mark.parametrize("name", COURSE.names)
def test_every_graded_function_is_found_without_its_markers_and_comments(name):
    assignment, planted = Assignment(COURSE, name), {}
    for file, graded in assignment.manifest.modules.items():
        for node in ast.parse(assignment.solution.files[file]).body:
            if getattr(node, "name", None) in graded:
                planted[f"{node.name}.txt"] = ast.unparse(node).encode()
    found = [leak for leak in find_leaks(assignment, planted) if "the reference code" in leak]
    assert {leak.split()[0] for leak in found} == set(planted)


def test_the_file_of_hints_may_hold_only_the_hints_for_code():
    name = ".grader/solutions/markov/hints.json"
    hints = {
        mistake.target: mistake.hint for mistake in MARKOV.solution.mistakes if not mistake.symptom
    }
    assert not leaks(name, hints["build_dict"])
    assert leaks("hints.json", hints["build_dict"])
    for secret in (hints["answers.toml"], json.dumps(BLOCK), "[0.00824]"):
        assert leaks(name, secret)
