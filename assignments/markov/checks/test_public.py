"""The checks that students see in full."""

import pytest
from public_genome import (
    as_sequences,
    handout_hmm,
    read_sequence_file,
    require_drawn_from,
    require_two_analyses,
)
from public_printed import require_table
from public_tables import draw_characters, model_of, require_fresh_draws, same_counts, same_model
from public_texts import BOOKS, open_book, refuse_other_books, require_generated

from autograder.checks import check

EXAMPLE = "agggcagcgggcg"
MODEL = model_of(
    ag={"c": 1, "g": 1}, ca={"g": 1}, cg={"g": 1}, gc={"a": 1, "g": 2}, gg={"c": 2, "g": 2}
)


@check("answers.toml", points=0, problem=1)
def test_answer_1_readable(student):
    """The answer to problem 1 is filled in and readable."""
    student.answers_are_readable("p1")


@check("answers.toml", points=0, problem=3)
def test_answers_3_readable(student):
    """The answers to problem 3 are filled in and readable."""
    student.answers_are_readable("p3")


@check("build_dict", points=0.5, problem=2)
def test_build_dict_examples(student):
    """Counts the handout's example, and two small texts."""
    student.expect(EXAMPLE, 2, returns={"ag": 2, "ca": 1, "cg": 1, "gc": 3, "gg": 4})
    student.expect("Aa a!", 1, returns={"A": 1, "a": 2, " ": 1})
    student.expect("ab", 2, returns={})


@check("collect_counts", points=0, problem=2)
def test_collect_counts_examples(student):
    """Gives the handout's table."""
    student.expect(EXAMPLE, 2, returns=MODEL, compare=same_model)
    student.expect("aab", 1, returns=model_of(a={"a": 1, "b": 1}), compare=same_model)


@check("display_dict", points=0.25, problem=2)
def test_display_example(student):
    """Prints the handout's table."""
    require_table(student.run(MODEL).printed, MODEL)


@check("generate_next_character", points=1, problem=2)
def test_next_character_example(student, chance):
    """Draws g after gc two times in three."""
    require_fresh_draws(chance, draw_characters(student, "gc", MODEL, 6000), "gc", MODEL)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
@pytest.mark.parametrize("book", BOOKS)
@check("{book}.mm.{order}.txt", points=1, problem=2)
def test_text(student, chance, assignment, provided, book, order):
    """Is 1,000 characters from its book's model of order {order}."""
    books = {name: open_book(assignment.data, provided.tidy, name) for name in BOOKS}
    if (book, order) == (BOOKS[0], 1):
        refuse_other_books(student, assignment, provided.tidy)
    require_generated(chance, student.text(), book, order, books)


@check("generate_HMM_sequence", points=1, problem=3)
def test_generator_example(student, chance, data, provided):
    """Returns two lists that follow the handout's model."""
    hmm, file = handout_hmm(data, provided), data.file("HMM.parameters.txt")
    as_sequences(student.call(file, 5), 5, hmm)
    first, second = (as_sequences(student.call(file, 10_000), 10_000, hmm) for _ in range(2))
    assert first[1] != second[1], "two calls returned the very same symbols."
    require_drawn_from(chance, hmm, [first, second])


@check("nucleotide_sequence.txt", points=0, problem=3)
def test_file_format(student, data, provided):
    """Has two lines of 100,000 characters: states, then symbols."""
    read_sequence_file(student.text(), student.target, handout_hmm(data, provided))


@check("nucleotide_sequence.txt", points=2, problem=3, after="test_file_format")
def test_file_statistics(student, chance, data, provided):
    """Follows the handout's model."""
    hmm = handout_hmm(data, provided)
    require_drawn_from(chance, hmm, [read_sequence_file(student.text(), student.target, hmm)])


@check("compute_state_frequencies", points=0.5, problem=3)
def test_frequencies_examples(student):
    """Counts the paths in the handout's example, and in one with no match."""
    states, symbols = list("WWSSW"), list("TATAT")
    student.expect(states, symbols, list("TAT"), returns={"WWS": 1, "SSW": 1}, compare=same_counts)
    student.expect(states, symbols, list("TCGA"), returns={}, compare=same_counts)


@check("compute_average_length", points=0.5, problem=3)
def test_average_examples(student):
    """Averages the runs in the handout's example, and in a single run."""
    student.expect(list("WWWSSWW"), returns={"W": 2.5, "S": 2.0})
    student.expect(list("SSS"), returns={"S": 3.0})


@check("run_analyze_sequence", points=0, problem=3)
def test_run_example(student, data, provided):
    """Writes two new lines to the given path at each call, and reports on them."""
    require_two_analyses(student, "my_sequence.txt", handout_hmm(data, provided))
