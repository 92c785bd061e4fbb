"""The checks that students see in full."""

import numpy as np
from public_compare import ATTRIBUTES, require_plot, same_letters, same_path, without_underflow

from autograder.checks import Call, File, as_list, check

TOY_EMITS = [[0.4, 0.1, 0.2, 0.3], [0.1, 0.5, 0.3, 0.1]]
TOY = "WS", "ACGT", [0.7, 0.3], [[0.8, 0.2], [0.3, 0.7]], TOY_EMITS
# It starts in X, which emits only H, and it goes round its three states in one direction.
RING_STEPS = [[0.5, 0.5, 0], [0, 0.3, 0.7], [0.2, 0, 0.8]]
RING = "XYZ", "HT", [1, 0, 0], RING_STEPS, [[1, 0], [0.4, 0.6], [0.1, 0.9]]
LONG = "AT" * 1250 + "GC" * 1250


def ln(p):
    with np.errstate(divide="ignore"):
        return np.log(p)


def toy(*arguments):
    return Call(TOY, then=arguments)


def ring(*arguments):
    return Call(RING, then=arguments)


@check("read_fasta", points=2, problem=1)
def test_fasta_examples(student):
    """Reads the handout's example, and files with blank lines, no bases or no records."""
    for text, records in {
        ">one a short example\nACGT\nac\n>two\nGGC\n": [("one", "ACGTAC"), ("two", "GGC")],
        ">chrM\nGA \n\nnT\n\n>gap\n>X|1.2\nc": [("chrM", "GANT"), ("gap", ""), ("X|1.2", "C")],
        ">last\n": [("last", "")],
        "": [],
    }.items():
        student.expect(File("two.fasta", text), returns=records)


@check("HMM.__init__", points=2, problem=1)
def test_model_examples(student):
    """Keeps the five attributes, allows for rounding, and refuses a row that is far from 1."""
    coin = "FL", "HT", [0.25, 0.75], [[0.5, 0.5], [0.125, 0.875]], [[0.5, 0.5], [1, 0]]
    for name, kept in zip(ATTRIBUTES, coin, strict=True):
        student.expect(Call(coin).attribute(name), returns=kept, compare=same_letters)
    with student.slip(keeps=0.5):
        student.make(*RING[:2], [0.3333333333] * 3, *RING[3:])
    student.raises(ValueError, *coin[:2], [0.7, 0.2], *coin[3:])
    student.raises(ValueError, *coin[:3], [[0.8, 0.3], [0.2, 0.7]], coin[4])
    student.raises(ValueError, *coin[:4], [[0.5, 0.5], [0.5, 0.51]])


@check("HMM.log_joint", points=0, problem=1)
def test_joint_examples(student):
    """Scores the handout's path, other ones, impossible ones and a long one. Refuses an N."""
    student.expect(toy("SSW", "GCA"), returns=ln(0.00378))
    student.expect(toy("WS", "TC"), returns=ln(0.021))
    student.expect(toy("W", "T"), returns=ln(0.21))
    student.expect(ring("XYZ", "HHT"), returns=ln(0.126))
    student.expect_each([(ring("XZ", "HH"), -np.inf), (ring("XX", "HT"), -np.inf)])
    without_underflow(student.call(toy("W" * 2500 + "S" * 2500, LONG)), -6472.661934)
    student.raises(ValueError, toy("WWW", "GNA"))


@check("HMM.viterbi", points=0, problem=1)
def test_viterbi_examples(student):
    """Decodes the handout's example, others, one with zeros and a long one. Refuses an N."""
    for call, path, p in [
        (toy("GCA"), "SSW", 0.00378),
        (toy("TTACGCA"), "WWWSSSW", 1.4224896e-5),
        (toy("T"), "W", 0.21),
        (ring("HTTHH"), "XYZXX", 0.0189),
        (Call(TOY).method("viterbi", "T").method("viterbi", "CC"), "SS", 0.0525),
    ]:
        student.expect(call, returns=(path, ln(p)), compare=same_path)
    without_underflow(as_list(student.call(toy(LONG)), 2)[1], -6472.661934)
    student.raises(ValueError, toy("GNA"))


@check("answers.toml", points=0, problem=1)
def test_answers(student):
    """Is complete, and can be read."""
    student.answers_are_readable()


@check("HMM.forward", points=0, problem=2)
def test_forward_examples(student):
    """Gives the handout's table, a short one, one with zeros and a long one. Refuses an N."""
    student.expect(toy("GCA"), returns=ln([[0.14, 0.09], [0.0139, 0.0455], [0.009908, 0.003463]]))
    student.expect(toy("T"), returns=ln([[0.21, 0.03]]))
    student.expect(ring("HT"), returns=ln([[1, 0, 0], [0, 0.3, 0]]))
    student.expect(ring("TH"), returns=ln([[0, 0, 0], [0, 0, 0]]))
    without_underflow(student.call(toy(LONG)), -6201.859072, (5000, 2), at=(4999, 0))
    student.raises(ValueError, toy("GNA"))


@check("HMM.log_likelihood", points=0, problem=2)
def test_likelihood_examples(student):
    """Scores the handout's sequence, others, an impossible one and a long one. Refuses an N."""
    for call, p in (toy("GCA"), 0.013371), (toy("T"), 0.24), (ring("HHT"), 0.312), (ring("TH"), 0):
        student.expect(call, returns=ln(p))
    without_underflow(student.call(toy(LONG)), -6199.861637)
    student.raises(ValueError, toy("GNA"))


@check("HMM.backward", points=0, problem=2)
def test_backward_examples(student):
    """Gives the handout's table, a short one, one with zeros and a long one. Refuses an N."""
    student.expect(toy("GCA"), returns=ln([[0.0462, 0.0767], [0.34, 0.19], [1, 1]]))
    student.expect(toy("T"), returns=ln([[1, 1]]))
    student.expect(ring("HT"), returns=ln([[0.3, 0.81, 0.72], [1, 1, 1]]))
    without_underflow(student.call(toy(LONG)), -6198.640081, (5000, 2), at=(0, 0))
    student.raises(ValueError, toy("GNA"))


@check("HMM.posterior", points=0, problem=2)
def test_posterior_examples(student):
    """Gives the handout's example, a short one, one with zeros and a long one. Refuses an N."""
    of_s = np.array([0.51626655, 0.6465485, 0.25899334])
    student.expect(toy("GCA"), returns=np.column_stack([1 - of_s, of_s]))
    student.expect(toy("T"), returns=np.array([[0.875, 0.125]]))
    student.expect(ring("HHT"), returns=np.array([[52, 0, 0], [25, 27, 0], [0, 31, 21]]) / 52)
    without_underflow(student.call(toy(LONG)), 0.55932709, (5000, 2), at=(2500, 1))
    student.raises(ValueError, toy("GNA"))


@check("HMM.update", points=0, problem=3)
def test_update_examples(student):
    """Gives the handout's example, and the other methods then use the new model. Refuses an N."""
    updated = Call(TOY).method("update", "GCA")
    emission = [[0.46952895, 0.22395981, 0.30651123, 0], [0.1821577, 0.45473673, 0.36310557, 0]]
    student.expect(updated, returns=ln(0.013371))
    student.expect(updated.attribute("initial"), returns=[0.48373345, 0.51626655])
    transition = [[0.73753797, 0.26246203], [0.41021353, 0.58978647]]
    student.expect(updated.attribute("transition"), returns=np.array(transition))
    student.expect(updated.attribute("emission"), returns=np.array(emission))
    student.expect(updated.method("update", "GCA"), returns=-3.301338)
    student.expect(updated.method("viterbi", "GCA"), returns=("SSW", -4.637328), compare=same_path)
    again = Call(RING).method("update", "HTTHH").method("update", "HTTHH")
    student.expect(again, returns=-1.790808)
    without_underflow(
        student.call(toy(LONG).attribute("transition")), 0.09175733, (2, 2), at=(0, 1)
    )
    student.raises(ValueError, toy("GNA"))


@check("segments", points=1, problem=3)
def test_segments_examples(student):
    """Gives the handout's example, one long run, and runs of one position."""
    student.expect("WWWSSW", returns=[(0, 3, "W"), (3, 5, "S"), (5, 6, "W")])
    student.expect("SSSS", returns=[(0, 4, "S")])
    student.expect("XYZZ", returns=[(0, 1, "X"), (1, 2, "Y"), (2, 4, "Z")])
    student.expect("W", returns=[(0, 1, "W")])


@check("plot_posterior", points=1, problem=3)
def test_plot_example(student):
    """Shows both curves, all in view, with axis labels, a title and a legend."""
    curves = np.array([[0, 16e3, 32e3, 48.5e3], [0.44, 0.63, 0.3, 0.5], [0, 1, 0.1, 0.85]])
    require_plot(student, *curves)
