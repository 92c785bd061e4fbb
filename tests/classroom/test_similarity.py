import ast
import re
import subprocess
import sys
from random import Random

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.classroom.model.summaries import Fingerprints
from autograder.classroom.similarity.comparing import reference_texts
from autograder.classroom.similarity.fingerprints import fingerprints_of, own_texts
from autograder.classroom.similarity.leads import Author
from autograder.classroom.similarity.passages import matching_blocks
from autograder.classroom.similarity.search import find_leads
from autograder.classroom.writeups.reading import read_write_ups
from autograder.course.assignment import Assignment
from autograder.course.student_files import written_handout
from autograder.release.kit_files import kit_files
from autograder.submission.locating import open_submission
from benchmarks.classes import unused_function
from tests.classroom.support import ESSAY
from tests.release.notebooks import fill_in
from tests.support import COURSE

MARKOV, FILE = Assignment(COURSE, "markov"), "language.py"
REFERENCE = MARKOV.solution.files[FILE].decode()
SOURCE = (MARKOV.source / "correct/vectorised" / FILE).read_text()
EXTRA = "while x[0] > 3 ** y:\n    del x[0], y[:2]\n    assert not (x or y), {1: 2}\n"


def leads_of(works, assignment=MARKOV):
    """A name with a slash is that of an outside work."""
    prints = {}
    for name, texts in works.items():
        files = {n: text.encode() if isinstance(text, str) else text for n, text in texts.items()}
        submission = open_submission(assignment, files)
        write_ups, _ = read_write_ups(assignment, submission)
        author = Author(name, name, "" if "/" in name else name)
        prints[author] = fingerprints_of(assignment, own_texts(assignment, submission, write_ups))
    reference = fingerprints_of(assignment, reference_texts(assignment))
    return find_leads(prints, {Author("staff", ""): reference})


def found_in(works, assignment=MARKOV):
    leads = leads_of(works, assignment)
    return sorted((lead.kind, *sorted(each.label for each in lead.authors)) for lead in leads)


def correct(assignment):
    folders = sorted(assignment.source.glob("correct/*/"))
    return {f.name: {p.name: p.read_text() for p in f.glob("*.py")} for f in folders}


def answering(text, question="1b"):
    return {"README.problem1.txt": f"## {question}\n{text}\n"}


@pytest.fixture(scope="module")
def honest():
    return correct(MARKOV)


@pytest.mark.parametrize("name", COURSE.names)
def test_independent_solutions_and_untouched_stubs_are_not_listed(name):
    assignment = Assignment(COURSE, name)
    works = correct(assignment) | {"idle": assignment.blanks, "too": assignment.blanks}
    assert found_in(works, assignment) == []


@pytest.mark.parametrize("name", COURSE.names)
def test_nor_is_one_honest_function_alone_like_the_reference(name):
    assignment = Assignment(COURSE, name)
    for files in correct(assignment).values():
        works = {
            node.name: {file: ast.get_source_segment(source, node)}
            for file, source in files.items()
            for node in ast.parse(source).body
            if isinstance(node, ast.FunctionDef)
        }
        assert found_in(works, assignment) == []


@pytest.mark.parametrize("name", ["markov", "pca_gp"])
def test_what_kits_and_their_notebooks_have_in_common_is_no_lead(name):
    assignment, works = Assignment(COURSE, name), {}
    kit, notebook = kit_files(assignment), f"{name}.ipynb"
    for student, code in correct(assignment).items():
        work = assignment.solution.files | {file: text.encode() for file, text in code.items()}
        filled = fill_in(nbformat.reads(kit[notebook].decode(), 4), work)
        works[student] = kit | {notebook: nbformat.writes(filled)}
    assert found_in(works, assignment) == []


def test_new_names_and_comments_hide_nothing(honest):
    disguised = re.sub(r"\btxt_dict\b", "table", SOURCE) + "# mine\n"
    assert found_in(honest | {"copy": {FILE: disguised}}) == [("same code", "copy", "vectorised")]


def test_a_copy_with_additions_is_close(honest):
    assert found_in(honest | {"copy": {FILE: EXTRA + SOURCE}}) == [("close", "copy", "vectorised")]


def test_the_reference_is_found_however_many_have_copied_it_and_makes_no_pairs():
    bare, chance = re.sub("#.*", "", REFERENCE), Random(0)
    works = {f"s{n:02}": {FILE: bare + unused_function(chance)} for n in range(30)}
    assert found_in(works) == [("reference", *works, "staff")]


def test_solution_markers_are_a_lead_however_little_is_between_them():
    code = "def build_dict(c, k):\r\n    # BEGIN SOLUTION\r\n    return {}\r\n"
    [lead] = leads_of({"marked": {FILE: code}})
    assert lead.kind == "reference" and lead.matches[0].parts[0].has_markers


def test_a_model_answer_is_found_under_any_heading_or_none():
    model = MARKOV.solution.rubric.questions["1b"].model_answer
    works = {"a": answering(model.upper()), "b": answering(model, "1c"), "c": {"notes.txt": model}}
    assert found_in(works) == [("reference", "a", "b", "c", "staff")]


def test_a_copied_answer_is_close_though_it_is_wrapped_and_touched_up():
    copy = "I think that " + ESSAY.replace(", ", "\n").replace("clinic", "hospital")
    assert found_in({"a": answering(ESSAY), "b": answering(copy)}) == [("close", "a", "b")]


@pytest.mark.parametrize(
    "text",
    [
        "Because the disease is so rare, most of the positive results are false positives.",
        *(MARKOV.solution.rubric.questions[id].model_answer for id in ("1a", "3a", "3b")),
        "\n".join(f"yes [{n}+ 2-] position {n} = G? gain 0.{n}" for n in range(40)),
        " ".join(item.prompt for item in MARKOV.manifest.written),
        written_handout(MARKOV)[300:1200],
    ],
    ids=["short", "1a", "3a", "3b", "tree", "prompts", "handout"],
)
def test_short_answers_formulas_and_what_was_given_are_no_leads(text):
    assert found_in({"a": answering(text), "b": answering(text)}) == []


@pytest.mark.parametrize("holders", [5, 18, 60])
@pytest.mark.parametrize("place", [FILE, "helpers.py"])
def test_a_library_is_named_once_and_a_pair_among_its_holders_still_shows(holders, place):
    chance = Random(holders)
    library = unused_function(chance) + unused_function(chance)
    own = [unused_function(chance) for _ in range(80)]
    own[1] = own[0] + EXTRA
    works = {f"s{n:02}": {FILE: code} for n, code in enumerate(own)}
    for files in list(works.values())[:holders]:
        files[place] = files.get(place, "") + library
    assert found_in(works) == [("close", "s00", "s01"), ("library", *list(works)[:holders])]


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(st.integers(8, 60), st.integers(0, 1000))
def test_a_library_is_one_lead_though_each_holder_has_changed_it(holders, seed):
    chance, works = Random(seed), {}
    for n in range(holders):
        prints = (*chance.sample(range(200), 185), *range(1000 * (n + 1), 1000 * (n + 1) + 90))
        works[Author(str(n), "", str(n))] = Fingerprints(code={FILE: prints})
    [lead] = find_leads(works, {})
    assert (lead.kind, len(lead.students)) == ("library", holders)


@pytest.mark.parametrize("copiers", [1, 3, 30])
def test_an_outside_source_is_named_however_many_have_copied_it(copiers):
    chance = Random(0)
    works = {f"s{n:02}": {FILE: SOURCE + unused_function(chance)} for n in range(copiers)}
    outside = {"web/x": {FILE: SOURCE}, "old/a": {FILE: REFERENCE}, "old/b": {FILE: REFERENCE}}
    assert found_in(works | outside) == [("outside", *works, "web/x")]


def test_blocks_are_paired_though_they_are_moved_and_renamed():
    loop = "for x in xs:\n    if x > 3 and x % 2:\n        total += x ** 2 - len(xs)\n"
    table = "table = {k: [v, v + 1] for k, v in zip(a, b)}\nprint(sorted(table)[0], sum(b))\n"
    first, second = f"{loop}pass\n{table}", f"# Mine\n{table}del y\n{loop.replace('x', 'base')}"
    assert matching_blocks(first, second) == [(range(3), range(4, 7)), (range(4, 6), range(1, 3))]
    assert matching_blocks(first, second, given=(loop,)) == [(range(4, 6), range(1, 3))]


@given(*[st.lists(st.sampled_from(SOURCE.split("\n")), max_size=30)] * 2)
def test_blocks_lie_within_both_files(first, second):
    for left, right in matching_blocks("\n".join(first), "\n".join(second + first)):
        assert 0 <= left.start < left.stop <= len(first)
        assert 0 <= right.start < right.stop <= len(second + first)


def test_identical_output_whatever_its_line_ends():
    texts = {"a": b"WS\nAC\n", "b": "WS\r\nAC".encode("utf-16"), "c": b"WS\nAG", "d": b"", "e": b""}
    works = {name: {"nucleotide_sequence.txt": text} for name, text in texts.items()}
    assert found_in(works) == [("same output", "a", "b")]


def test_another_process_gets_the_same_prints():
    code = (
        "from autograder.classroom.similarity import fingerprints as f; "
        "print(f._hashes(f.runs_of_tokens('a + b * ' * 9) + f.runs_of_words('to be or not ' * 9)))"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", code], env={"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second and re.fullmatch(rb"\[.+\]\s*", first)
