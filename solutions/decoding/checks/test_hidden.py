"""Models of other sizes and letters. Those with zeros emit no bases, which domains.py needs."""

import numpy as np
import pytest
from public_compare import ATTRIBUTES, is_pair, require_plot, same_letters, same_path, same_score

from autograder.checks import Call, File, check, joined

# For each method: its problem, and its points for each kind of case.
POINTS = {
    "log_joint": (1, 3, 2, 2),
    "viterbi": (1, 4, 2, 2),  # for the path alone
    "forward": (2, 4, 1, 3),
    "log_likelihood": (2, 1, 1, 1),
    "backward": (2, 3, 1, 2),
    "posterior": (2, 3, 1, 1),
    "update": (3, 7, 2, 2),
}
KINDS = ("short sequences", "models with zeros", "long sequences")


def letters(rng, alphabet, count):
    return "".join(rng.choice(list(alphabet), count))


def model(rng, states, symbols, has_zeros=False):
    """In 32nds, whose sums are exact, so that only one check is about rounding."""

    def row(size, zero):
        weights = rng.dirichlet([2] * (size - has_zeros))
        shares = ((rng.multinomial(32 - len(weights), weights) + 1) / 32).tolist()
        return [*shares[: zero % size], 0, *shares[zero % size :]] if has_zeros else shares

    transition = [row(len(states), j + 2) for j in range(len(states))]
    emission = [row(len(symbols), j) for j in range(len(states))]
    return states, symbols, row(len(states), 2), transition, emission


def examples(rng, kind):
    """Yields a model, a sequence, and a path that can emit it."""
    if kind == "models with zeros":
        for states, n in ("EIN", 4), ("EIN", 9), ("1234", 6), ("1234", 14), ("DCBAE", 11):
            path = (states * n)[:n]  # state j cannot go to j + 2, or emit symbol j
            emitted = ["XYZ"[(states.index(state) + rng.integers(1, 3)) % 3] for state in path]
            yield model(rng, states, "XYZ", True), "".join(emitted), path
        return
    shapes = [("SW", "TGCA"), ("EIN", "ACGT"), ("WS", "ACGT"), ("1234", "GC"), ("RYN", "ACT")]
    lengths = (2, 3, 5, 8, 4, 12, 20, 40) if kind == "short sequences" else (5000, 1000)
    for (states, symbols), n in zip(shapes * 2, lengths, strict=False):
        yield model(rng, states, symbols), letters(rng, symbols, n), letters(rng, states, n)


def cases(rng, method, kind):
    for hmm, sequence, path in examples(rng, kind):
        arguments = (path, sequence) if method == "log_joint" else (sequence,)
        yield (call := Call(hmm).method(method, *arguments))
        if method == "update":
            yield from map(call.attribute, ("initial", "transition", "emission"))
    if kind == "short sequences":
        yield call.method(method, *arguments)  # the first call must leave a sound model
        if method == "update":
            yield call.method("log_joint", path, sequence)
        else:
            yield Call(hmm).method(method, *(each[:1] for each in arguments))
    elif kind == "models with zeros" and method == "log_joint":
        yield Call(hmm).method(method, path[0] + path[2:], sequence[0] + sequence[2:])
    elif kind == "models with zeros" and method in ("forward", "log_likelihood"):
        yield Call(("AB", "XY", [0, 1], [[1, 0], [1, 0]], [[0, 1], [0.4, 0.6]]), then=("XYXY",))


def path_fault(reference, value, *arguments):
    hmm, sequence = reference.HMM(*arguments[:5]), arguments[-1]
    best, score = hmm.viterbi(sequence)
    path = (joined(value[0]) or value[0]) if is_pair(value) else None
    is_path = isinstance(path, str) and len(path) == len(best) and set(path) <= set(hmm.states)
    ties = is_path and hmm.log_joint(path, sequence) >= score - 1e-7
    return None if ties else same_path(value, (best, score))


@pytest.mark.parametrize(
    ("method", "kind"),
    [
        pytest.param(name, kind, marks=check(f"HMM.{name}", points=worth, problem=problem))
        for name, (problem, *points) in POINTS.items()
        for kind, worth in zip(KINDS, points, strict=True)
    ],
)
def test_method(student, reference, rng, method, kind):
    """Is right for {kind}."""
    if method == "viterbi":
        student.satisfies(cases(rng, method, kind), lambda *seen: path_fault(reference, *seen))
    else:
        student.agrees(cases(rng, method, kind))


@check("HMM.viterbi", points=6, problem=1)
def test_viterbi_score(student, rng):
    """Finds the log probability of the best path."""
    student.agrees([call for kind in KINDS for call in cases(rng, "viterbi", kind)], same_score)


@check("read_fasta", points=5, problem=1)
def test_fasta(student, rng, data):
    """Reads any number of records, in lines of any width and either case, and the genome."""
    files = [data.file("lambda.fasta"), File("bare.fasta", ">a\n>B2\n\n>c\nAC  \n\ng\n>d")]
    for count, width in (1, 3), (2, 60), (3, 1), (5, 70), (12, 7), (2, 200):
        lines = []
        for number in range(count):
            lines.append(f">{letters(rng, 'abXY_.', 4)}{number}" + " from a phage" * (count == 5))
            dna = letters(rng, "ACGTNacgt" if count % 2 else "ACGT", rng.integers(1, 4 * width))
            lines += [dna[start : start + width] for start in range(0, len(dna), width)]
        files.append(File("reads.fasta", "\n".join(lines) + "\n" * (count % 3)))
    student.agrees([(file,) for file in files])


@check("HMM.__init__", points=2, problem=1)
def test_model_attributes(student, rng):
    """Keeps the five attributes of other models."""
    models = [model(rng, "SW", "TGCA"), model(rng, "EIN", "XYZ", has_zeros=True)]
    student.agrees([Call(m).attribute(name) for m in models for name in ATTRIBUTES], same_letters)


@check("HMM.__init__", points=2, problem=1)
def test_model_rows(student, rng):
    """Allows for rounding in every row, and refuses any one that is too large or too small."""
    for place, sign in np.ndindex(7, 2):
        student.make(*(hmm := model(rng, "EIN", "ACGT")))
        row = [hmm[2], *hmm[3], *hmm[4]][place]
        row[-1] += (-1) ** sign * 1e-12
        with student.slip(keeps=0.5):
            student.make(*hmm)
        row[-1] += (-1) ** sign * 0.005
        student.raises(ValueError, *hmm)


@check("segments", points=3, problem=3)
def test_segments(student, rng):
    """Finds the runs of other paths."""
    paths = [letters(rng, states, n) for states in ("WS", "EEIN") for n in (2, 5, 9, 30)]
    student.agrees([(path,) for path in [*paths, "N", "III", "SWWWW", "W" * 300 + "S" * 700]])


@check("plot_posterior", points=3, problem=3)
def test_plot(student, rng):
    """Shows other curves, as long as the script's."""
    positions = np.arange(0, 48502, 50)
    gc = 0.47 + 0.1 * np.sin(positions / 3000) + rng.uniform(-0.05, 0.05, len(positions))
    require_plot(student, positions, gc, 1 / (1 + np.exp(80 * (0.47 - gc))))


@check("answers.toml", points=1, problem=1)
@pytest.mark.parametrize("t", range(4))
def test_table(student, t):
    """1e, the table at position {t}."""
    student.answers_are_right(f"p1e_v{t}_W", f"p1e_v{t}_S")


@check("answers.toml", points=1, problem=1)
def test_path(student):
    """1e, the likeliest path."""
    student.answers_are_right("p1e_path")
