"""The Markov reference against known answers and hmmlearn, and its checks against real work."""

import tomllib
from itertools import pairwise, product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks.chance import BUDGET, Chance
from autograder.course.assignment import Assignment
from autograder.course.modules import Modules, call_quietly
from autograder.errors import Refused
from autograder.sandbox.values import File
from autograder.submission.locating import locate
from tests.support import COURSE, SHARED, lost, needs_shared, said

MARKOV = Assignment(COURSE, "markov")
reference = MARKOV.solution.reference
HELPERS = [*MARKOV.checks.glob("public_*.py"), MARKOV.checks / "calibration.py"]
checks = Modules({path.name: path.read_bytes() for path in HELPERS})
HMM = MARKOV.data.load(reference.read_hmm, "HMM.parameters.txt")
OUTPUTS = set(MARKOV.manifest.outputs)
GENOME = "nucleotide_sequence.txt"


def hmmlearn_model(hmm):
    model = CategoricalHMM(len(hmm.states), n_features=len(hmm.symbols))
    model.startprob_ = np.array(list(hmm.initial.values()))
    model.transmat_ = np.array([list(row.values()) for row in hmm.transition.values()])
    model.emissionprob_ = np.array([list(row.values()) for row in hmm.emission.values()])
    return model


def test_the_answers_and_the_rubrics_figures():
    answers, model = (
        tomllib.loads(MARKOV.solution.files["answers.toml"].decode()),
        hmmlearn_model(HMM),
    )
    tcga = [[3], [1], [2], [0]]
    evidence, joint = np.exp(model.score(tcga)), {}
    for path in map("".join, product("WS", repeat=4)):
        prior = 0.5 * np.prod([HMM.transition[path[i]][path[i + 1]] for i in range(3)])
        assert answers[f"p3a_{path}"] == pytest.approx(prior)
        joint[path] = prior * np.prod(
            [HMM.emission[s][x] for s, x in zip(path, "TCGA", strict=True)]
        )
    known = {"WWWW": 0.456336, "SSSS": 0.340736, "WWSS": 0.012804, "WSSW": 0.001584}
    assert {path: answers[f"p3a_{path}"] for path in known} == pytest.approx(known, abs=1e-6)
    assert evidence == pytest.approx(0.00327769, rel=1e-5)
    assert answers["p3b_joint"] == pytest.approx(joint["WWSS"])
    posteriors = [joint[path] / evidence for path in ("WWSS", "WSSW", "WWWW")]
    assert posteriors == pytest.approx([0.0123052, 0.00532802, 0.50121], rel=1e-5)
    assert answers["p3d_likeliest"] == "".join("WS"[state] for state in model.decode(tcga)[1])
    assert answers["p1a_ill"] == pytest.approx(0.997 / (0.997 + 0.003 * 39_999), rel=1e-4)
    assert [answers["p3e_stay_W"], answers["p3e_stay_S"]] == pytest.approx(
        [1 / 0.03, 1 / 0.12], 1e-5
    )


def test_hmmlearn_finds_the_references_sequences_as_likely_as_its_own(perfect):
    model = hmmlearn_model(HMM)
    ours = [["ACGT".index(base)] for base in perfect("markov")[GENOME].decode().split()[1]]
    theirs, states = model.sample(100_000, random_state=1)
    # Each score has a standard deviation near 40; a uniform sequence scores 1,000 lower.
    assert model.score(ours) == pytest.approx(model.score(theirs), abs=250)
    sample = "".join("WS"[s] for s in states), "".join("ACGT"[x] for x in theirs.ravel())
    checks.require_drawn_from(Chance(BUDGET), HMM, [sample])


@given(st.text("ab \n", max_size=30), st.integers(1, 4))
def test_counts_agree_with_a_plain_search(text, k):
    for key, entry in reference.collect_counts(text, k).items():
        after = [text[i + k] for i in range(len(text) - k) if text.startswith(key, i)]
        assert entry == {"count": len(after), "followers": {c: after.count(c) for c in after}}
    assert sum(reference.build_dict(text, k).values()) == max(len(text) - k, 0)


@given(st.text("ab ", max_size=400) | st.text("a", min_size=70, max_size=200))
def test_wrapping_loses_nothing(text):
    assert reference.wrap(text).replace("\n", "") == text


def test_tidying():
    assert reference.tidy("Well--half-\n way, o'er—2 SEAS") == "well halfway oer seas "


@needs_shared
@pytest.mark.parametrize("book", ["heart.of.darkness.txt", "paradise.lost.txt"])
def test_tidy_text_reproduces_the_original_courses(book, tmp_path):
    (tmp_path / book).write_bytes((SHARED / "data/markov" / book).read_bytes())
    reference.tidy_text(str(tmp_path / book))
    ours, theirs = (folder / f"tidy.{book}" for folder in (tmp_path, SHARED / "samples/tidy"))
    assert ours.read_text().replace("\n", "") == theirs.read_text().replace("\n", "")


def test_a_text_that_reaches_the_end_of_its_book_goes_on_and_passes():
    source = " the cat sat on the mat and the cat ate the rat at last fin "
    text = call_quietly(reference.generate_mm_text, (File("book", source), 2, 1000))
    assert len(text.replace("\n", "")) == 1000 and "fin" in text
    book = checks.Book(source)
    assert not len(book.impossible(" ".join(text.split()), 2))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("W S\n.5 .5\n1 0\n", "ends before the transitions from S"),
        ("W S\n.5 .4\n", "line 2 .* sum to 1"),
        ("W S\n\n.5\n", "line 3 .* 1 numbers, but 2"),
        ("W S\nhalf half\n", "not a row of numbers"),
        ("WS\n", "single characters"),
    ],
)
def test_a_malformed_parameter_file_is_reported(text, cause):
    with pytest.raises(ValueError, match=cause):
        call_quietly(reference.read_hmm, (File("hmm.txt", text),))


@needs_shared
def test_a_real_students_right_files_get_full_marks(grader_of):
    result = grader_of("markov", SHARED / "data").grade(SHARED / "samples/markov_right")
    assert not lost(result) & OUTPUTS
    assert result.score == 10


@needs_shared
def test_a_real_students_wrong_file_is_told_why(grader_of):
    result = grader_of("markov", SHARED / "data").grade(SHARED / "samples/markov_wrong")
    assert result.score == 1
    assert "line 1 has 100,001 characters" in said(result, GENOME)


def test_right_texts_that_can_be_read_in_two_ways_are_marked(grade_changed, perfect):
    """Line ends in mid-word are few enough to fit the length even if they count as spaces."""
    files = dict(perfect("markov"))
    for name in (name for name in files if name.endswith(".mm.4.txt")):
        text = " ".join(files[name].decode().split())[:997]
        inside = [at for at in range(1, 997) if " " not in text[at - 1 : at + 1]]
        cuts = [0, *inside[40::50][:12], 997]
        files[name] = "\n".join(text[a:b] for a, b in pairwise(cuts)).encode()
    assert not lost(grade_changed("markov", replace=files))


@needs_shared
def test_work_on_the_other_books_is_refused_and_not_marked_wrong(grader_of, grade_changed, perfect):
    with pytest.raises(Refused, match="real books"):
        grader_of("markov").grade(SHARED / "samples/markov_right")
    with pytest.raises(Refused, match="made from the practice texts"):
        grade_changed("markov", replace=perfect("markov"), data=SHARED / "data")


def judge(grader_of, files, *targets):
    return grader_of("markov").grade(locate(MARKOV, files), list(targets or files))


@pytest.mark.parametrize("order", [1, 2, 3])
def test_texts_of_a_lower_order_are_marked_wrong_and_not_refused(grader_of, perfect, order):
    files = {n: perfect("markov")[f"{n[:-5]}{order}.txt"] for n in OUTPUTS - {GENOME}}
    assert f"fits order {order}" in said(grader_of("markov").grade(locate(MARKOV, files)))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: (text.replace("\n", "  \t\n") + "\n\n").encode(),
        lambda text: "\n".join(line.rstrip() for line in text.splitlines()).encode(),
    ],
)
def test_files_get_the_same_marks_however_they_were_saved(grader_of, perfect, save):
    files = {name: save(perfect("markov")[name].decode()) for name in (*OUTPUTS, "answers.toml")}
    assert judge(grader_of, files).score == 17.5


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda states, symbols: f"{symbols}\n{states}", "should hold only the states W, S"),
        (
            lambda states, symbols: f"{states}\n{symbols[:6]}u{symbols[7:]}",
            '2 has "u" at character 7',
        ),
        (lambda states, symbols: f"{states}\n{symbols[1:]}", "line 2 has 99,999 characters"),
        (lambda states, symbols: f"states\n{states}\n{symbols}", "has 3 lines"),
        (lambda states, symbols: f"{states}\n{'ACGT' * 25_000}", "yours      true"),
        (lambda states, symbols: f"{states[:500] * 200}\n{symbols[:500] * 200}", "yours      true"),
    ],
)
def test_a_wrong_sequence_file_is_told_the_cause(grader_of, perfect, change, cause):
    text = change(*perfect("markov")[GENOME].decode().split())
    result = judge(grader_of, {GENOME: text.encode()})
    assert result.score <= 1 and cause in said(result)


@pytest.mark.parametrize(("leaving", "at_least"), [(0.04, 40), (0.036, 34)])
def test_a_slightly_wrong_switching_rate_is_caught(leaving, at_least):
    rng, caught = np.random.default_rng(1), 0
    for _ in range(40):
        genome = checks.simulate_genome(HMM, rng, leaving / 0.02)
        try:
            checks.require_drawn_from(Chance(BUDGET / 22), HMM, [genome])  # the file's share
        except AssertionError:
            caught += 1
    assert caught >= at_least


@pytest.mark.parametrize(
    ("file", "code", "target"),
    [
        ("language.py", "def build_dict(c, k): raise NotImplementedError", "build_dict"),
        ("generate_HMM_sequence.py", "def generate_HMM_sequence(:", "generate_HMM_sequence"),
        ("analyze_sequence.py", "def compute_average_length(s): 1 / 0", "compute_average_length"),
    ],
)
def test_a_broken_part_costs_once(grade_changed, file, code, target):
    assert lost(grade_changed("markov", {file: code})) == {target}


def test_known_mistakes_in_another_style_get_their_hints(grade_changed):
    analysis = """
def compute_average_length(states):
    runs, length = {}, 1
    for i in range(1, len(states)):
        if states[i] == states[i - 1]:
            length += 1
        else:
            runs.setdefault(states[i - 1], []).append(length)
            length = 1
    return {state: sum(found) / len(found) for state, found in runs.items()}

def compute_state_frequencies(states, symbols, word):
    import collections, re
    found = re.finditer("".join(word), "".join(symbols))
    return collections.Counter("".join(states[m.start():m.end()]) for m in found)
"""
    language = """
def generate_next_character(seed, model):
    ticket = random.randint(0, model[seed]["count"])
    for character, count in model[seed]["followers"].items():
        ticket -= count
        if ticket <= 0:
            return character
"""
    result = grade_changed("markov", {"analyze_sequence.py": analysis, "language.py": language})
    found = {row.mistake for row in result.rows} - {""}
    assert found == {"last-run-dropped", "overlaps-missed", "one-ticket-too-many"}
    assert 'compute_average_length(["W"])' in said(result)


def test_a_stand_in_takes_the_tuples_that_a_students_sampler_gives(grade_changed):
    append = {
        "generate_HMM_sequence.py": (
            "_draw = generate_HMM_sequence\n"
            "def generate_HMM_sequence(*given): return tuple(map(tuple, _draw(*given)))"
        ),
        "analyze_sequence.py": "def compute_state_frequencies(*given): return {}",
    }
    assert lost(grade_changed("markov", append)) == {"compute_state_frequencies"}
