"""Helpers that tests import. The fixtures are in conftest.py."""

import subprocess
import sys
from pathlib import Path

import pytest

from autograder.course.layout import Course

ROOT = Path(__file__).resolve().parents[1]
COURSE = Course(ROOT)
# More is asked of these than of an assignment that somebody has just added.
SHIPPED = ("protease", "bayes_nets", "splice_tree", "markov", "decoding", "pca_gp")
# The original courses' data and real students' files. They are never part of this repository.
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(
    not (SHARED / "data").is_dir(), reason="the original data are not in ../shared"
)


def autograder(*arguments, timeout=300, **options):
    command = [sys.executable, "-m", "autograder", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def lost(result):
    """The functions and files that lost marks."""
    return {row.target for row in result.rows if row.score < row.max_score}


def said(result, target=None):
    """Every message and hint, or those about one target."""
    rows = [row for row in result.rows if target in (None, row.target)]
    return "\n".join(f"{row.message}\n{row.hint}" for row in rows)


def noted(work):
    """The notes of a result or a submission, as text."""
    return [note.text for note in work.notes]
