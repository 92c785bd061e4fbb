"""The checks that students see in full."""

import pytest
from public_analysis import require_two_analyses
from public_genome import as_sequences, handout_hmm, judge_draws, read_sequence_file
from public_printed import judge_table
from public_tables import model_of, require_fresh_draws, same_counts, same_model
from public_text_marks import judge_text
from public_texts import BOOKS, open_book, refuse_other_books

from autograder.checks import File, check

EXAMPLE = "agggcagcgggcg"
MODEL = model_of(
    ag={"c": 1, "g": 1}, ca={"g": 1}, cg={"g": 1}, gc={"a": 1, "g": 2}, gg={"c": 2, "g": 2}
)
# Other names, and a rare symbol.
EXONS = File("exons.parameters.txt", "E I\n1 0\n0.9 0.1\n0.9 0.1\nr y\n0.996 0.004\n0.3 0.7\n")
# Three states, which mostly go round. The first is seldom the one that a step would give.
CYCLE = File(
    "cycle.parameters.txt",
    "1 2 3\n0.9 0.1 0\n0.1 0.8 0.1\n0 0.2 0.8\n0.7 0 0.3\nx o\n0.8 0.2\n0.1 0.9\n0.5 0.5\n",
)


@check("answers.toml", points=0, problem=1)
def test_answers_readable(student):
    """Every answer is filled in and readable."""
    student.answers_are_readable()


@check("build_dict", points=0.5, problem=2)
def test_build_dict_examples(student):
    """Counts the handout's example, and small texts."""
    student.expect(EXAMPLE, 2, returns={"ag": 2, "ca": 1, "cg": 1, "gc": 3, "gg": 4})
    student.expect("Aa a!", 1, returns={"A": 1, "a": 2, " ": 1})
    student.expect("ab", 2, returns={})
    student.expect(" a\na\na\n", 3, returns={" a\n": 1, "a\na": 2, "\na\n": 1})


@check("collect_counts", points=0, problem=2)
def test_collect_counts_examples(student):
    """Gives the handout's table, and those of small texts."""
    student.expect(EXAMPLE, 2, returns=MODEL, compare=same_model)
    student.expect("aab", 1, returns=model_of(a={"a": 1, "b": 1}), compare=same_model)
    odd = model_of(**{" A.": {"\n": 1}, "A.\n": {" ": 1}})
    student.expect(" A.\n ", 3, returns=odd, compare=same_model)
    student.expect("a", 2, returns={}, compare=same_model)


@check("display_dict", points=0.25, problem=2)
def test_display_example(student):
    """Prints the handout's table, and one of 16 rows."""
    longer = model_of(**{a + b: {"a": 10, "c": 2, "t": 7} for a in "acgt" for b in "acgt"})
    for model in (MODEL, longer):
        judge_table(student, model)


@check("generate_next_character", points=1, problem=2)
def test_next_character_example(student, chance):
    """Draws g after gc two times in three, and among three followers of a seed with spaces."""
    require_fresh_draws(student, chance, "gc", MODEL, 6000)
    model = model_of(**{" Of ": {"a": 1, "T": 3, "m": 2}})
    require_fresh_draws(student, chance, " Of ", model, 3000)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
@pytest.mark.parametrize("book", BOOKS)
@check("{book}.mm.{order}.txt", points=1, problem=2)
def test_text(student, chance, assignment, provided, book, order):
    """Is 1,000 characters from its book's model of order {order}."""
    books = {name: open_book(assignment.data, provided.tidy, name) for name in BOOKS}
    if (book, order) == (BOOKS[0], 1):
        refuse_other_books(student, assignment, provided.tidy)
    judge_text(student, chance, book, order, books)


@check("generate_HMM_sequence", points=1, problem=3)
def test_generator_example(student, chance, data, provided):
    """Returns two lists that follow the handout's model, and two other models."""
    hmm, file = handout_hmm(data, provided), data.file("HMM.parameters.txt")
    as_sequences(student, student.call(file, 5), 5, hmm)
    pair = [as_sequences(student, student.call(file, 10_000), 10_000, hmm) for _ in range(2)]
    assert pair[0][1] != pair[1][1], "two calls returned the very same symbols."
    judge_draws(student, chance, hmm, pair)

    with student.slip(keeps=0.5):
        hmm = data.load(provided.read_hmm, EXONS)
        states, symbols = as_sequences(student, student.call(EXONS, 14_000), 14_000, hmm)
        rounded, given = hmm.emission | {"E": {"r": 1}}, ("the state", states)
        student.suspect("whole-percents", lambda: chance.fits(symbols, rounded, given))
        judge_draws(student, chance, hmm, [(states, symbols)])

        hmm = data.load(provided.read_hmm, CYCLE)
        as_sequences(student, student.call(CYCLE, 1), 1, hmm)
        short = [as_sequences(student, value, 5, hmm) for value in student.sample(120, CYCLE, 5)]
        judge_draws(student, chance, hmm, short)


@check("nucleotide_sequence.txt", points=2, problem=3)
def test_file_statistics(student, chance, data, provided):
    """Has two lines of 100,000 characters, states and symbols, that follow the handout's model."""
    hmm = handout_hmm(data, provided)
    sequences = read_sequence_file(student, student.text(), student.target, hmm)
    judge_draws(student, chance, hmm, [sequences], keeps=0.5)


@check("compute_state_frequencies", points=0.5, problem=3)
def test_frequencies_examples(student):
    """Counts the paths in the handout's example, with no match, and with other states."""
    states, symbols = list("WWSSW"), list("TATAT")
    student.expect(states, symbols, list("TAT"), returns={"WWS": 1, "SSW": 1}, compare=same_counts)
    student.expect(states, symbols, list("TCGA"), returns={}, compare=same_counts)
    student.expect(states, symbols, list("ATAT"), returns={"WSSW": 1}, compare=same_counts)
    states, symbols, counts = list("EEIEEI"), list("GGAGGG"), {"EE": 2, "EI": 1}
    student.expect(states, symbols, list("GG"), returns=counts, compare=same_counts)


@check("compute_average_length", points=0.5, problem=3)
def test_average_examples(student):
    """Averages the runs in the handout's example, in a single run, and of other states."""
    student.expect(list("WWWSSWW"), returns={"W": 2.5, "S": 2.0})
    student.expect(list("WWW"), returns={"W": 3.0})
    student.expect(list("SWWSSWSWWWW"), returns={"S": 4 / 3, "W": 7 / 3})
    student.expect(list("EIINE"), returns={"E": 1.0, "I": 2.0, "N": 1.0})
    student.expect(["S"], returns={"S": 1.0})


@check("run_analyze_sequence", points=0, problem=3)
def test_run_example(student, data, provided):
    """Writes two new lines to the given path at each call, and reports on them."""
    require_two_analyses(student, "my_sequence.txt", handout_hmm(data, provided), provided.QUERY)
