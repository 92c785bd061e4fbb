"""Two hundred editions of each assignment, against answers that are worked out here afresh."""

import hashlib
import itertools
import re
import tomllib
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from autograder.checks.chance import BUDGET, Chance
from autograder.course.assignment import Assignment
from autograder.course.modules import Modules
from autograder.course.student_files import handout_of, written_handout
from autograder.release.scan import NUMBER, is_telling, rounded_forms
from autograder.submission.other_keys import Key, OtherKeys
from autograder.verification.consistency import unsound_ties
from tests.support import COURSE

LABELS = [f"{year}-{section}" for year in range(2027, 2077) for section in "abcd"]
# Kits have been released from these draws. If one changes, so does what a label means.
DRAWS = {
    "protease": "3fea21d1247a",
    "bayes_nets": "f3d41fc0d7c5",
    "splice_tree": "6a547669c0f8",
    "markov": "23eece515814",
    "decoding": "c3a7d5bc1423",
    "pca_gp": "1be15348b1e6",
}


@cache
def editions(name):
    return Assignment(COURSE, name).in_editions(LABELS)


def each(name):
    for edition in editions(name):
        key = tomllib.loads(edition.solution.files["answers.toml"].decode())
        yield edition, SimpleNamespace(**edition.parameters.given), key


def exact(number):
    return Fraction(str(number))


@pytest.mark.parametrize("name", DRAWS)
def test_a_label_always_draws_the_same_fresh_and_readable_numbers(name):
    drawn = [repr([e.parameters.given, e.parameters.drawn_files]) for e in editions(name)]
    assert hashlib.sha256(repr(drawn).encode()).hexdigest()[:12] == DRAWS[name]
    assert len(set(drawn)) > 80
    assert not re.search(r"\.\d{4}", "".join(drawn))
    default = Assignment(COURSE, name)
    assert not default.parameters.flaws
    assert all(Key(default).right != Key(edition).right for edition in editions(name))


@pytest.mark.parametrize("name", DRAWS)
def test_every_known_wrong_answer_is_wrong(name):
    default = Assignment(COURSE, name)
    for edition in editions(name):
        key, mistakes = Key(edition), [m for m in edition.solution.mistakes if m.answers]
        assert not edition.solution.stale_mistakes and len(edition.solution.mistakes) == len(
            default.solution.mistakes
        )
        assert edition.manifest.points == default.manifest.points
        for mistake, wrong in zip(mistakes, key.mistaken, strict=True):
            assert key.fitted(wrong).isdisjoint(mistake.answers), (edition.edition, mistake.name)


def test_no_worked_example_is_an_answer_by_chance():
    """Only this handout works one out with the numbers that it then asks about."""
    for edition in editions("markov"):
        key = Key(edition)
        shown = set(map(float, NUMBER.findall(written_handout(edition))))
        forms = (form for value in key.right.values() for form in rounded_forms(f"{value:.10g}"))
        assert not [form for form in forms if is_telling(form) and float(form) in shown]


@pytest.mark.parametrize("name", DRAWS)
def test_the_rubric_is_filled_in_and_its_final_answers_can_be_ticked(name):
    for edition in editions(name)[:3]:
        assert not list(unsound_ties(edition))
        assert "<<" not in edition.solution.rubric.model_dump_json() + handout_of(edition)


@pytest.mark.parametrize("name", DRAWS)
def test_another_key_is_flagged_and_a_known_mistake_is_not(name):
    default = Assignment(COURSE, name)
    keys = OtherKeys(default, LABELS[:8])
    for edition in editions(name)[:8]:
        own = Key(edition)
        assert keys.flags(Key(default).right, edition.edition)
        assert not any(keys.flags(each, edition.edition) for each in [own.right, *own.mistaken])


def test_protease():
    for _, given, key in each("protease"):
        ill, found, cleared = map(exact, (given.PREVALENCE, given.SENSITIVITY, given.SPECIFICITY))
        odds = [ill / (1 - ill) * (found / (1 - cleared)) ** tests for tests in range(9)]
        needed = next(tests for tests, value in enumerate(odds) if value > 1)
        assert key["p2_3_tests"] == needed > 1
        assert key["p2_2_posterior"] == pytest.approx(odds[1] / (1 + odds[1]))
        assert key["p2_3_posterior"] == pytest.approx(odds[needed] / (1 + odds[needed]))
        assert (exact(key["p2_1_healthy"]), exact(key["p2_1_negative_given_ill"])) == (
            1 - ill,
            1 - found,
        )


def test_bayes_nets():
    for _, given, key in each("bayes_nets"):
        tables, answers = given.TABLES, []
        for smokes in (1, 0):
            mass = []
            for asia, share in ((1, tables["a"][()]), (0, 1 - tables["a"][()])):
                neither = (1 - tables["t"][(asia,)]) * (1 - tables["l"][(smokes,)])
                mass.append(
                    share * (neither * tables["x"][(0,)] + (1 - neither) * tables["x"][(1,)])
                )
            answers.append(mass[0] / sum(mass))
        assert [key["p1c_smoker"], key["p1c_non_smoker"]] == pytest.approx(answers)
        assert answers[1] > 1.1 * answers[0]


def test_splice_tree():
    for edition, given, key in each("splice_tree"):
        assert key["p1a_subset"] == 7 * key["p1a_base"] == 7 * (given.WIDTH - 2)
        assert key["p1b_base"] == key["p1b_equals"] ** 2 == 4**given.DEPTH
        assert f"full tree of depth {given.DEPTH}," in written_handout(edition)


def test_markov():
    for edition, given, key in each("markov"):
        ill = exact(given.SENSITIVITY)
        healthy = (given.ONE_IN - 1) * (1 - exact(given.SPECIFICITY))
        assert key["p1a_ill"] == pytest.approx(ill / (ill + healthy)) and key["p1a_ill"] < 0.1

        rows = edition.data.texts["HMM.parameters.txt"].split("\n")
        model = CategoricalHMM(2)
        model.startprob_, model.transmat_ = np.loadtxt(rows[1:2]), np.loadtxt(rows[2:4])
        model.emissionprob_ = np.loadtxt(rows[5:7])
        bases = ["ACGT".index(base) for base in given.QUERY]
        _, best = model.decode(np.array(bases)[:, None])
        assert key["p3d_likeliest"] == "".join("WS"[state] for state in best)

        def joint(path, model=model, bases=bases):
            at = ["WS".index(state) for state in path]
            steps = model.startprob_[at[0]] * model.transmat_[at[:-1], at[1:]].prod()
            return steps * model.emissionprob_[at, bases].prod()

        assert key["p3b_joint"] == pytest.approx(joint(given.PATH))
        loser, winner = sorted([given.PATH, given.OTHER_PATH], key=joint)
        assert key["p3c_likelier"] == winner and joint(winner) > 1.4 * joint(loser)
        paths = map("".join, itertools.product("WS", repeat=4))
        assert sum(key[f"p3a_{path}"] for path in paths) == pytest.approx(1)
        assert key["p3e_stay_S"] == pytest.approx(1 / model.transmat_[1, 0])


def test_a_right_genome_passes_in_every_edition_and_another_editions_does_not():
    """The bound is proved for any model. This shows that each edition is judged by its own."""
    source = COURSE.source("markov") / "checks"
    checks = Modules({path.name: path.read_bytes() for path in source.glob("*.py")})
    calibration, genome = checks.module("calibration"), checks.module("public_genome")
    models = [genome.handout_hmm(e.data, e.provided) for e in editions("markov")]
    rng, default = np.random.default_rng(0), Assignment(COURSE, "markov")
    last_years = calibration.simulate_genome(
        genome.handout_hmm(default.data, default.provided), rng
    )
    for hmm in models:
        calibration.run_genome(hmm, rng, Chance(BUDGET / 100), 0)
    for hmm in models[:20]:
        with pytest.raises(AssertionError):
            genome.require_drawn_from(Chance(BUDGET / 100), hmm, [last_years])


def test_decoding():
    for _, given, key in each("decoding"):
        model = CategoricalHMM(2, init_params="")
        tables = map(np.array, (given.INITIAL, given.TRANSITION, given.EMISSION))
        model.startprob_, model.transmat_, model.emissionprob_ = tables
        x = np.array([["ACGT".index(base)] for base in given.QUERY])
        v = np.array([[key[f"p1e_v{t}_{state}"] for state in "WS"] for t in range(4)])
        assert np.allclose(np.log(v.max(axis=1)), [model.decode(x[: t + 1])[0] for t in range(4)])
        steps = (v[:-1, :, None] * model.transmat_).max(axis=1)
        assert np.allclose(v, [model.startprob_, *steps] * model.emissionprob_.T[x[:, 0]])
        assert key["p1e_path"] == "".join("WS"[k] for k in model.predict(x))
        assert list(v.argmax(axis=1)) != list(model.predict(x))


def test_pca_gp():
    """The errors vary from run to run, so the key is held against simulations."""
    rng, seen = np.random.default_rng(0), {}
    for edition, given, key in each("pca_gp"):
        reference, k = edition.solution.reference, given.FACTORS
        for psi, level in zip(given.NOISE_LEVELS, ("low", "middle", "high"), strict=True):
            if (k, psi) not in seen:
                signal = rng.normal(size=(4, 100, k)) @ rng.normal(size=(4, k, 100))
                covariances = map(np.cov, signal + rng.normal(0, psi**0.5, signal.shape))
                errors = [reference.rmse(c, reference.reconstruct(c, k)) for c in covariances]
                seen[k, psi] = np.mean(errors)
            assert key[f"p1b_rmse_{level}"] == pytest.approx(seen[k, psi], rel=0.04)
