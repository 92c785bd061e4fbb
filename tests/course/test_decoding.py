"""decoding's solutions against hmmlearn and known answers, and its texts against its output."""

import re
from itertools import combinations, product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import assume, given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.modules import Modules
from autograder.course.student_files import handout_of
from autograder.grading.grader import Grader
from autograder.reports.wording import feedback, to_fix
from autograder.submission.locating import locate
from tests.support import COURSE, ROOT, autograder, lost, said

SOURCE = ROOT / "solutions/decoding"
DECODING = Assignment(COURSE, "decoding")
REFERENCE = DECODING.solution.reference
EMISSION = [[0.3, 0.2, 0.2, 0.3], [0.15, 0.35, 0.35, 0.15]]
MARKOV = "WS", "ACGT", [0.5, 0.5], [[0.97, 0.03], [0.12, 0.88]], EMISSION
TOY_EMITS = [[0.4, 0.1, 0.2, 0.3], [0.1, 0.5, 0.3, 0.1]]
TOY = "WS", "ACGT", [0.7, 0.3], [[0.8, 0.2], [0.3, 0.7]], TOY_EMITS


@pytest.fixture(scope="module")
def genome():
    ((_, bases),) = REFERENCE.read_fasta(ROOT / "data/decoding/lambda.fasta")
    return bases


def oracle(model, sequence):
    states, symbols, *tables = model
    other = CategoricalHMM(len(states), n_features=len(symbols), init_params="", n_iter=1)
    other.startprob_, other.transmat_, other.emissionprob_ = map(np.array, tables)
    return other, np.array([[symbols.index(symbol)] for symbol in sequence])


@st.composite
def models(draw):
    """Small weights, so that zeros and ties are common."""
    states, symbols = "PQRS"[: draw(st.integers(1, 4))], "TGC"[: draw(st.integers(2, 3))]

    def row(size):
        weights = draw(st.lists(st.integers(0, 3), min_size=size, max_size=size).filter(any))
        return [weight / sum(weights) for weight in weights]

    tables = [[row(len(columns)) for _ in states] for columns in (states, symbols)]
    return (states, symbols, row(len(states)), *tables), draw(st.text(symbols, min_size=2))


def test_the_set_is_short():
    files = [path for kind in ("py", "toml") for path in SOURCE.rglob(f"*.{kind}")]
    own = [path for path in files if path.relative_to(SOURCE).parts[0] != "correct"]
    assert sum(len(path.read_bytes().splitlines()) for path in own) <= 900
    assert len(DECODING.solution.mistakes) <= 15
    assert (DECODING.manifest.points, DECODING.manifest.autograded_points) == (100, 80)


@pytest.mark.parametrize(
    "folder", [".", *(f"correct/{each.name}" for each in sorted(SOURCE.glob("correct/*")))]
)
@given(models())
def test_each_solution_agrees_with_hmmlearn(folder, case):
    model, sequence = case
    other, x = oracle(model, sequence)
    with np.errstate(divide="ignore"):
        sources = DECODING.provided_files
        own = Modules(sources | {"hmm.py": (SOURCE / folder / "hmm.py").read_bytes()}).HMM(*model)
        total = other.score(x)
        assert own.log_likelihood(sequence) == pytest.approx(total)
        assume(total > -np.inf)
        path, score = own.viterbi(sequence)
        assert [score, own.log_joint(path, sequence)] == pytest.approx([other.decode(x)[0]] * 2)
        posterior = other.predict_proba(x)
        both = np.add(own.forward(sequence), own.backward(sequence))
        assert np.allclose([own.posterior(sequence), np.exp(both - total)], posterior)
        if posterior[:-1].sum(axis=0).min() > 1e-9:
            assert own.update(sequence) == pytest.approx(total)
            other.fit(x)
            assert np.allclose(own.initial, other.startprob_)
            assert np.allclose(own.transition, other.transmat_)
            assert np.allclose(own.emission, other.emissionprob_)
            assert own.log_likelihood(sequence) >= total - 1e-9


@pytest.mark.parametrize(
    ("target", "old", "new", "share", "words"),
    [
        ("forward", "add_up(ways) + self", "ln(sum(map(math.exp, ways))) + self", 0.7, "underflow"),
        ("forward", "[j] + ln(self.transition[j][k]", "[j] + ln(self.transition[k][j]", 0.5, "way"),
        ("backward", "[[0] * K]\n", "[[1] * K]\n", 0.5, "too high by exactly 1"),
        ("viterbi", "list(path), score", "list(path[::-1]), score", 0.4, 'path is "WSS"'),
        ("viterbi", "max(ways)", "max([(0, best[0][1]), *ways])", 0, "result[1] is"),
        ("__init__", "not math.isclose(sum(row), 1)", "sum(row) != 1", 0.5, "rounding"),
        ("__init__", "self.transition = moves", "transition = moves", 0.5, "never used"),
        ("update", "        self.initial = gamma[0]\n", "", 0.5, "hmm.initial"),
    ],
)
def test_a_beginners_mistake_costs_once(grade_changed, target, old, new, share, words):
    source, target = (SOURCE / "correct/plain_lists/hmm.py").read_text("utf-8"), f"HMM.{target}"
    assert source.count(old) == 1
    result = grade_changed("decoding", replace={"hmm.py": source.replace(old, new).encode()})
    assert lost(result) == {target} and words in said(result, target)
    own = [row for row in result.rows if row.target == target]
    assert sum(row.score for row in own) >= share * sum(row.max_score for row in own) - 0.01


@pytest.mark.parametrize(
    ("folder", "old", "new", "loses"),
    [
        ("scaled_arrays", r"def (for|back)ward", r"def my_\1ward", ""),
        ("scaled_arrays", r"rows, sums = self._scaled.*", "raise NotImplementedError", ""),
        ("scaled_arrays", r"\.cumsum\(\)\[:, None\]", "[:, None]", "forward"),
        ("scaled_arrays", r"def backward|return both /", r"\g<0>_2", "backward posterior"),
        ("plain_lists", r"def forward", "def forwards", "forward"),
    ],
)
def test_a_step_may_be_left_out_if_nothing_needs_it(grade_changed, folder, old, new, loses):
    source = re.sub(old, new, (SOURCE / "correct" / folder / "hmm.py").read_text("utf-8"))
    result = grade_changed("decoding", replace={"hmm.py": source.encode()})
    assert lost(result) == {f"HMM.{name}" for name in loses.split()}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("= self.forward(sequence)", "= forward(sequence)", "needs `self.` before it"),
        ("= self.forward(sequence)", "= self.forward(self, sequence)", "passes `self` by itself"),
        ("self.initial = initial", "initial = initial", "made by `self.name = …`"),
        ("def __init__", "def _init_", "two underscores"),
        ("self.transition = A", "self.transitions = A", "`self.transitions` is set, and used"),
        ("v = np.zeros((n, K))", "v = [[0] * K] * n", "Hint: In hmm.py"),
        (", dtype=int)", ")", "without `dtype=int`"),
        ("yield (start, len", "return (start, len", "`return` ends the generator"),
        ("yield (name", "return (name", "first record"),
        ("np.logaddexp.reduce(ways) +", "max(ways) +", "best way"),
        ("v[t - 1][j] + log", "v[t - 1][j] * log", "result[1] is"),
    ],
)
def test_what_a_beginner_is_told_in_a_kit(launcher, old, new, words):
    source = (SOURCE / "correct/from_handout/hmm.py").read_text("utf-8").replace(old, new)
    result = Grader(launcher, DECODING, public=True).grade(
        locate(DECODING, {"hmm.py": source.encode()})
    )
    told = feedback(to_fix(result.rows)[0])
    assert words in told and "errstate" not in told and "columns" not in told


def test_a_failed_constructors_stand_in_keeps_the_students_own_types(grade_changed):
    source = (SOURCE / "correct/scaled_arrays/hmm.py").read_text("utf-8")
    refusing = source.replace("if not np.allclose(", "if np.allclose(").encode()
    assert lost(grade_changed("decoding", replace={"hmm.py": refusing})) == {"HMM.__init__"}


def test_known_answers(genome):
    given = DECODING.parameters.given
    assert [given[name] for name in ("INITIAL", "TRANSITION", "EMISSION")] == [*MARKOV[2:]]
    model = REFERENCE.HMM(*MARKOV)
    assert np.exp(model.log_likelihood("TCGA")) == pytest.approx(0.00327769, abs=5e-9)
    assert model.viterbi("TCGA") == ("WWWW", pytest.approx(-6.411346))
    assert model.posterior("TCGA")[:, 1].round(4).tolist() == [0.4471, 0.4429, 0.4062, 0.3282]
    assert len(genome) == 48502
    assert model.log_likelihood(genome) == pytest.approx(-67349.360, abs=5e-4)
    assert model.viterbi(genome)[1] == pytest.approx(-69562.691, abs=5e-4)


def test_the_model_answers_quote_what_the_script_prints(tmp_path, genome):
    printed = autograder("run", "decoding", "--out", tmp_path).stdout
    assert next(tmp_path.rglob("lambda.png")).stat().st_size
    assert re.findall(r"finds (\d+) segments", printed) == ["124", "26"]
    questions = DECODING.solution.rubric.questions
    segments, training = questions["3c"].model_answer, questions["3d"].model_answer
    found = re.findall(r"([WS]) from +([\d,]+) to +([\d,]+): ([\d.]+)% GC", printed)
    starts = [int(start.replace(",", "")) for _, start, _, _ in found]
    assert starts == [0, 176, 22499, 31224, 33186, 38365, 46493]
    for state, _, end, gc in found:
        assert re.search(rf"{state}, (0 )?to {end} \({float(gc):.0f}%", segments)
    assert all(leave in printed and leave in segments for leave in ("0.00024", "0.00012"))
    quoted = re.findall(r"−(\d+\.\d+)", training)
    assert quoted == ["67545.489", "66678.086", "67238.049", "67191.383"]
    assert all(number in printed for number in quoted)
    gains = np.diff(list(map(float, re.findall(r"updates: (\S+)", printed))))
    assert np.all(gains[:10] > 0) and np.all(np.diff(gains[:10]) < 0) and not gains[-2:].any()


def test_the_model_answer_to_2c_is_an_impossible_path():
    steps = [[1, 0, 0], [0, 0, 1], [0, 0, 1]]
    model = REFERENCE.HMM("XYZ", "A", [0.4, 0.3, 0.3], steps, [[1]] * 3)
    assert np.allclose(model.posterior("AA"), [[0.4, 0.3, 0.3], [0.4, 0, 0.6]])
    assert (model.log_joint("XZ", "AA"), model.viterbi("AA")[0]) == (-np.inf, "XX")


def test_the_handouts_tables_are_right():
    toy, text = REFERENCE.HMM(*TOY), handout_of(DECODING)
    for table in (toy.forward("GCA"), toy.backward("GCA")):
        for t, (weak, strong) in enumerate(np.exp(table)):
            assert f"| {t} | {'GCA'[t]} | {weak:g} | {strong:g} |" in text
    posterior = toy.posterior("GCA")
    toy.update("GCA")
    for row in (*posterior, *toy.transition, *toy.emission):
        assert f"[{', '.join(f'{p:.4f}' if p else '0' for p in row)}]" in text


def test_no_public_case_of_viterbi_shrinks_to_a_tie():
    """The public check knows one path for each call, as it must not hold the code to score one."""
    toy, longest = REFERENCE.HMM(*TOY), "TTACGCA"
    assert f'toy("{longest}")' in (SOURCE / "checks/test_public.py").read_text("utf-8")
    for part in {"".join(c) for n in range(1, 8) for c in combinations(longest, n)}:
        scores = sorted(toy.log_joint(path, part) for path in product("WS", repeat=len(part)))
        assert scores[-1] - scores[-2] > 1e-6, part


@pytest.mark.parametrize(
    ("start", "end", "is_reversed"),
    [
        (191, 736, False),  # Nu1
        (21973, 22557, False),  # tfa
        (27812, 28882, True),  # int
        (31348, 32028, True),  # exo
        (32816, 33232, True),  # gam
        (38360, 38653, False),  # cII
        (38686, 39585, False),  # O
        (46459, 46752, True),  # bor
    ],
)
def test_the_genes_at_the_maps_boundaries_are_open_reading_frames(genome, start, end, is_reversed):
    gene = genome[start - 1 : end]
    gene = gene[::-1].translate(str.maketrans("ACGT", "TGCA")) if is_reversed else gene
    codons = re.findall("...", gene)
    stops = [at for at, codon in enumerate(codons) if codon in ("TAA", "TAG", "TGA")]
    assert (codons[0], stops) == ("ATG", [len(codons) - 1])
