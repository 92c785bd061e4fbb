"""The reference, the provided modules and the scripts of splice_tree."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.metrics import confusion_matrix, mutual_info_score, precision_score
from sklearn.tree import DecisionTreeClassifier

from autograder.course.assignment import Assignment
from autograder.files import write_tree
from tests.support import COURSE

ASSIGNMENT = Assignment(COURSE, "splice_tree")
REFERENCE = ASSIGNMENT.solution.reference
SITES = ["CAAGGTAAGT", "TTTCGTGAGA", "CAAGGTAAGT"]

flank = st.text("ACGT", min_size=4, max_size=4)
sites = st.lists(st.builds("{}GT{}".format, flank, flank), min_size=1, max_size=12)


def examples(name):
    texts = ASSIGNMENT.shipped_data.texts
    return [texts[f"{name}_{label}.txt"].split() for label in ("positives", "negatives")]


def encoded(positives, negatives):
    letters = np.array([list(site) for site in positives + negatives])
    labels = np.arange(len(letters)) < len(positives)
    return (letters[..., None] == list("ACGT")).reshape(-1, 40), labels


def test_the_shipped_sites():
    training, validation = examples("training"), examples("validation")
    assert [len(a + b) for a, b in zip(training, validation, strict=True)] == [759, 4018]
    assert set(training[0]) & set(training[1])
    root = REFERENCE.build_tree(*training, 1, 1, 0.0)
    assert (root["position"], root["base"]) == (9, "G")


def test_accuracy_with_four_decoys_to_a_donor():
    training, validation = (
        (pos, neg[: 4 * len(pos)]) for pos, neg in map(examples, ("training", "validation"))
    )
    for depth, expected in ((5, 0.93), (8, 0.93), (None, 0.91)):
        tree = REFERENCE.build_tree(*training, depth, 1, 0.0)
        ours = REFERENCE.evaluate(tree, *validation, 0.5)["accuracy"]
        theirs = DecisionTreeClassifier(criterion="entropy", max_depth=depth, random_state=0)
        assert ours == pytest.approx(expected, abs=0.015)  # two standard errors
        assert ours == pytest.approx(
            theirs.fit(*encoded(*training)).score(*encoded(*validation)), abs=0.01
        )
    assert REFERENCE.evaluate(tree, *training, 0.5)["accuracy"] == pytest.approx(0.99, abs=0.005)


def test_a_tree_without_ties_gives_scikit_learns_shares():
    training, validation = examples("training"), examples("validation")
    tree = REFERENCE.build_tree(*training, 3, 1, 0.0)
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=3, random_state=0)
    features, labels = encoded(*validation)
    shares = theirs.fit(*encoded(*training)).predict_proba(features)[:, 1]
    ours = [REFERENCE.proportion(tree, site) for site in validation[0] + validation[1]]
    assert ours == pytest.approx(shares)
    totals = REFERENCE.evaluate(tree, *validation, 0.3)
    counts = confusion_matrix(labels, shares > 0.3).ravel().tolist()
    assert [totals[key] for key in ("tn", "fp", "fn", "tp")] == counts
    assert totals["precision"] == pytest.approx(precision_score(labels, shares > 0.3))


@given(sites, sites, st.integers(1, 10), st.sampled_from("ACGT"))
def test_gain_is_mutual_information(positives, negatives, position, base):
    features, labels = encoded(positives, negatives)
    bits = mutual_info_score(labels, features[:, 4 * position - 4 + "ACGT".index(base)])
    gain = REFERENCE.information_gain(positives, negatives, position, base)
    assert gain == pytest.approx(bits / math.log(2), abs=1e-9)


@given(sites)
def test_information_content_agrees_with_scipy(sequences):
    table = REFERENCE.profile(sequences)
    assert table.ravel() == pytest.approx(encoded(sequences, [])[0].mean(axis=0))
    assert REFERENCE.information_content(table) == pytest.approx(2 - entropy(table, base=2, axis=1))


def test_the_answers_by_enumeration():
    sets = [{base for bit, base in enumerate("ACGT") if mask >> bit & 1} for mask in range(1, 15)]
    divisions = {frozenset([frozenset(each), frozenset(set("ACGT") - each)]) for each in sets}
    answers = ASSIGNMENT.solution.files["answers.toml"].decode().split()[2::3][:6]
    assert list(map(int, answers)) == [8, 8 * 4, 8 * len(divisions), 4**5, 2**5, 2**5]


@pytest.mark.parametrize(
    "content",
    [
        "\r\n".join(SITES).encode("utf-8-sig"),
        "\r".join(SITES).encode("utf-16"),
        "\n\n".join(f" {site.lower()}\t" for site in SITES).encode(),
        "\n".join(["Donor sites, café", "sequence;", *(f'"{s}";' for s in SITES)]).encode("cp1252"),
        "".join(f">site {number}\n{site}\n" for number, site in enumerate(SITES)).encode(),
    ],
)
def test_an_untidy_file_reads_like_a_clean_one(tmp_path, content):
    (tmp_path / "sites.txt").write_bytes(content)
    assert ASSIGNMENT.provided.read_sequences(tmp_path / "sites.txt") == SITES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("CAAGGTAAG\nCAAGGTAAGT", "line 1: .* 9 bases"),
        ("CAAGGTANGT\nCAAGGTAAGT", "line 1: .* other letters"),
        ("CAAGGTAAGT\n\nCAAGGCAAGT", "line 3: .* GT at positions 5 and 6"),
        ("CAAGGTAAGT,1", "line 1: .* nothing else"),
        ("CAAGGTAAGT\ntotal", "line 2"),
        ("sequence\n", "no 10-mers"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "sites.txt").write_text(text)
    with pytest.raises(ValueError, match=cause):
        ASSIGNMENT.provided.read_sequences(tmp_path / "sites.txt")


def test_a_saved_tree_comes_back(tmp_path):
    provided, path = ASSIGNMENT.provided, tmp_path / "tree.json"
    with pytest.raises(ValueError, match="train"):
        provided.load_tree(path)
    provided.save_tree({"pos": np.int64(2), "neg": 3}, path)
    assert provided.load_tree(path) == {"pos": 2, "neg": 3}


def output_of(command, folder):
    return subprocess.check_output(
        [sys.executable, "-B", *command.split()],
        cwd=folder,
        env=os.environ | {"MPLBACKEND": "agg"},
        text=True,
        timeout=120,
    )


def test_the_scripts_print_their_results_and_save_their_figures(tmp_path):
    files = ASSIGNMENT.solution.files | ASSIGNMENT.provided_files | ASSIGNMENT.shipped_data.files
    write_tree(tmp_path, files)
    trained, tested, profiled = (output_of(each, tmp_path) for each in ASSIGNMENT.manifest.scripts)
    assert "position 9 = G? gain 0.16" in trained and "Leaves: 25" in trained
    leaves, totals = (part.splitlines() for part in tested.split("\n\n"))
    instances = (tmp_path / "calls_validation.csv").read_text().replace(",", " ").splitlines()
    leaves = {row[0]: row for row in map(str.split, leaves[2:])}
    positives, negatives = examples("validation")
    assert [line[:10] for line in instances[1:]] == positives + negatives
    for site, _, share, call, number in map(str.split, instances[1:]):
        _, pos, neg, _, _, *path = leaves[number]
        assert share == f"{int(pos) / (int(pos) + int(neg)):.3f}"
        assert (call == "yes") == (int(pos) > int(neg))
        for step in path:
            assert (site[int(step[:-1].rstrip("!=")) - 1] == step[-1]) == ("!" not in step)
    assert " ".join(totals[1:5]).split() == ["tp", "232", "fp", "63", "tn", "1219", "fn", "34"]
    assert "9  0.04  0.05  0.87  0.04  1.23" in profiled
    assert {path.stem for path in tmp_path.glob("*.png")} == {
        "tree",
        "thresholds_validation",
        "logo_positives",
        "logo_negatives",
    }


def test_the_scripts_take_a_tree_with_keys_of_its_own(tmp_path):
    files = ASSIGNMENT.solution.files | ASSIGNMENT.provided_files | ASSIGNMENT.shipped_data.files
    source = files["id3.py"].decode()
    source = source.replace("node: Tree = {", "node: Tree = {'yes': {}, 'seen': set(positives), ")
    source = source.replace("return node | {", "yes['parent'] = no['parent'] = node\n    node |= {")
    source = source.replace('"no": no}\n', '"no": no}\n    return node\n')
    write_tree(tmp_path, files | {"id3.py": source.encode()})
    assert "Leaves: 25" in output_of("id3.py train", tmp_path)
    plain = REFERENCE.build_tree(*examples("training"), 5, 20, 0.01)
    assert ASSIGNMENT.provided.load_tree(tmp_path / "tree.json") == plain
