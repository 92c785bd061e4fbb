"""The checks that use other inputs than the handout's."""

import re
from itertools import product

import pytest
from public_analysis import read_analysis, require_two_analyses
from public_genome import as_sequences, handout_hmm, judge_draws
from public_printed import judge_table
from public_tables import model_of, require_fresh_draws, same_counts, same_model

from autograder.checks import File, check

# Three states, six symbols, an uneven start, zeros, and numbers that are not whole percents.
OTHER_HMM = File(
    "other.parameters.txt",
    """X Y Z
0.7 0 0.3
0.895 0.1 0.005
0.25 0.45 0.3
0 0.6 0.4
a b c d e f
0.005 0.395 0.2 0.1 0.3 0
.1 .1 .1 .1 .1 .5
0 0.335 0.665 0 0 0
""",
)
# The handout's names in another order, with more states than symbols.
SHUFFLED_HMM = File(
    "shuffled.parameters.txt",
    "S I W\n0.15 0.25 0.6\n0.1 0.7 0.2\n0.3 0.1 0.6\n0.8 0.15 0.05\n"
    "T A\n0.9 0.1\n0.5 0.5\n0.2 0.8\n",
)
ONE_STATE_HMM = File("single.parameters.txt", "Q\n1\n1\nN\n1\n")
MISSING_PARAMETERS = re.compile(r"FileNotFoundError.*'([\w. -]*(?i:hmm|param)[\w. -]*)'")
ODD_TEXTS = [
    ("To be, or NOT to be: to BE!", 2),
    (" two  spaces\nand a\ttab \n", 1),
    ("naïve 5'→3' naïve 5'→3'.", 3),
    ("aaaaaaa", 3),
]
SHORT_TEXTS = [("xyz", 2), ("xyz", 3), ("xy", 5), ("", 1), ("xyxyz", 1), ("xyxyx", 4)]


def letters(rng, alphabet, length):
    return rng.choice(list(alphabet), length).tolist()


def random_texts(rng):
    return [("".join(letters(rng, "acgt", 40 * k)), k) for k in (1, 2, 3, 4, 6)]


def runs(rng, alphabet, count):
    return [state for state in letters(rng, alphabet, count) for _ in range(rng.integers(1, 9))]


@check("answers.toml", points=3, problem=1)
def test_1a(student):
    """1a, the probability of illness."""
    student.answers_are_right("p1a_ill")


@check("build_dict", points=1.5, problem=2)
def test_build_dict_random(student, rng):
    """Counts other texts, at orders 1 to 6."""
    student.agrees(random_texts(rng))


@check("build_dict", points=1, problem=2)
def test_build_dict_edges(student):
    """Handles any characters, and very short texts."""
    student.agrees(ODD_TEXTS + SHORT_TEXTS)


@check("collect_counts", points=2, problem=2)
def test_collect_counts_random(student, rng):
    """Collects the followers in other texts, at orders 1 to 6."""
    student.agrees(random_texts(rng), compare=same_model)


@check("collect_counts", points=1, problem=2)
def test_collect_counts_edges(student):
    """Handles any characters, and very short texts."""
    student.agrees(ODD_TEXTS + SHORT_TEXTS, compare=same_model)


@check("display_dict", points=0.75, problem=2)
def test_display_other(student):
    """Prints another, longer table."""
    model = model_of(
        qzv={"m": 31, "b": 12, "r": 54}, vvq={"u": 23}, zqq={"r": 17, "u": 45, "b": 26, "m": 38}
    )
    model |= model_of(**{f"jq{last}": {"b": 60 + n} for n, last in enumerate("zwvqpkjhg")})
    judge_table(student, model)


@check("generate_next_character", points=2, problem=2)
def test_next_character_other(student, chance):
    """Draws afresh, in proportion to the counts, from other tables."""
    seed = " It "  # any change of case, or of the spaces at either end, makes it no key
    for followers in ({"t": 2, " ": 1, "E": 4, "\n": 1}, {"b": 1, "z": 3}):
        model = model_of(**{seed: followers, "then": {"x": 5, "t": 9}})
        require_fresh_draws(student, chance, seed, model, 6000)


@check("generate_next_character", points=1, problem=2)
def test_next_character_rare(student, chance):
    """Handles a rare follower, and an only follower."""
    model = model_of(q={"u": 180, "a": 1, "i": 69}, j={"o": 1})
    for seed, times in (("q", 20_000), ("j", 50)):
        require_fresh_draws(student, chance, seed, model, times)


@check("answers.toml", points=0.75, problem=3)
@pytest.mark.parametrize("first", "WS")
def test_3a(student, first):
    """3a, the paths that start in {first}."""
    student.answers_are_right(*(f"p3a_{first}{''.join(rest)}" for rest in product("WS", repeat=3)))


@check("answers.toml", points=0.5, problem=3)
@pytest.mark.parametrize(
    ("key", "title"),
    [
        ("p3b_joint", "3b, the joint probability"),
        ("p3b_same", "3b, joint and conditional"),
        ("p3c_likelier", "3c, the likelier of two paths"),
        ("p3d_likeliest", "3d, the likeliest path"),
        ("p3e_stay_W", "3e, the mean stay in W"),
        ("p3e_stay_S", "3e, the mean stay in S"),
    ],
)
def test_3b_to_3e(student, key, title):
    """{title}."""
    student.answers_are_right(key)


@check("generate_HMM_sequence", points=1, problem=3)
def test_generator_long(student, chance, data, provided):
    """Follows the handout's model closely over long sequences."""
    hmm, file = handout_hmm(data, provided), data.file("HMM.parameters.txt")
    sequences = [as_sequences(student, student.call(file, 30_000), 30_000, hmm) for _ in range(4)]
    judge_draws(student, chance, hmm, sequences)


@check("generate_HMM_sequence", points=2, problem=3)
def test_generator_other(student, chance, data, provided):
    """Follows another model, with very small probabilities and zeros."""
    hmm = data.load(provided.read_hmm, OTHER_HMM)
    sequences = [
        as_sequences(student, student.call(OTHER_HMM, 25_000), 25_000, hmm) for _ in range(2)
    ]
    student.suspect("whole-percents", lambda: fits_whole_percents(chance, hmm, sequences))
    judge_draws(student, chance, hmm, sequences)


@check("generate_HMM_sequence", points=1, problem=3)
def test_generator_start(student, chance, data, provided):
    """Starts each short sequence afresh from the initial probabilities."""
    as_sequences(
        student, student.call(ONE_STATE_HMM, 1), 1, data.load(provided.read_hmm, ONE_STATE_HMM)
    )
    hmm = data.load(provided.read_hmm, SHUFFLED_HMM)
    sequences = [
        as_sequences(student, value, 4, hmm) for value in student.sample(500, SHUFFLED_HMM, 4)
    ]
    judge_draws(student, chance, hmm, sequences)


def fits_whole_percents(chance, hmm, sequences):
    """The two rare events are missing or doubled, and everything else is about right."""
    states, symbols = ("".join(pair[i] for pair in sequences) for i in (0, 1))
    for rare in (0, 0.01):
        rows = hmm.emission | {"X": hmm.emission["X"] | {"a": rare, "b": 0.4 - rare}}
        if chance.fits(symbols, rows, given=("the state", states)):
            return not chance.fits(symbols, hmm.emission, given=("the state", states))
    return False


@check("compute_state_frequencies", points=1.5, problem=3)
def test_frequencies_random(student, rng):
    """Counts the paths in other sequences."""
    states, symbols = runs(rng, "WS", 150), letters(rng, "ACGT", 2000)
    symbols = ["G", *symbols[1 : len(states) - 4], "A", "A", "A", "A"]
    patterns = ("TCGA", "GC", "A", "CAT")
    student.agrees([(states, symbols, list(each)) for each in patterns], compare=same_counts)


@check("compute_state_frequencies", points=1, problem=3)
def test_frequencies_edges(student):
    """Handles overlaps, both ends, other states and no match."""
    cases = [
        ("WWSSWS", "CCCCCC", "CCC"),
        ("SWWS", "TCGA", "TCGA"),
        ("XYZZYXX", "ababbab", "ab"),
        ("WSSWWSS", "GAGAGAT", "GAGA"),
        ("WS", "TC", "TCGA"),
    ]
    student.agrees([tuple(map(list, case)) for case in cases], compare=same_counts)


@check("compute_average_length", points=1.5, problem=3)
def test_average_random(student, rng):
    """Averages the runs in other sequences."""
    student.agrees([(runs(rng, "WS", count),) for count in (12, 25, 60, 200)])


@check("compute_average_length", points=1, problem=3)
def test_average_edges(student):
    """Handles one position, one run, short runs and other states."""
    paths = ("W", "SSSS", "WS", "SWSWS", "SSSSW", "XXYZZZXYYXX", "αααββα")
    student.agrees([(list(path),) for path in paths])


@check("run_analyze_sequence", points=1, problem=3)
def test_run_other(student, chance, data, provided):
    """Writes a sequence from the handout's model to another path, and reports on it."""
    hmm = handout_hmm(data, provided)
    try:
        sequences = require_two_analyses(student, "genome.seq", hmm, provided.QUERY)
    except AssertionError as error:
        if not (misspelt := MISSING_PARAMETERS.search(str(error))):
            raise
        with student.slip(keeps=0.5):
            raise
        # As the file to be replaced, the parameters can be put where the code looks for them.
        parameters = File(misspelt[1], data.texts["HMM.parameters.txt"])
        sequences = read_analysis(
            student, student.run(parameters), parameters.name, hmm, provided.QUERY
        )
    judge_draws(student, chance, hmm, [sequences])
