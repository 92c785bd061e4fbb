"""The one part that `otter run` takes from the installed package: it hands over to the zip.

Otter offers no hook for grading without its kernel, or for the paths that it was given, so this
leans on the insides of one version.
"""

import gc
import inspect
import json
import os
import sys
from pathlib import Path
from types import GeneratorType
from typing import Any

import otter.run
from otter.plugins import AbstractOtterPlugin
from otter.run.run_autograder.runners import python_runner
from otter.test_files import GradingResults
from otter.utils import chdir

from autograder.course.layout import Course
from autograder.release.gradescope import bundle


class Results(GradingResults):  # type: ignore[misc]
    def __init__(self, content: dict[str, Any]) -> None:
        super().__init__([])
        self.content = content

    @property
    def total(self) -> float:
        return float(self.content.get("score", 0))

    @property
    def possible(self) -> float:
        return float(self.content["extra_data"].get("max_score", 0))

    def summary(self, public_only: bool = False) -> str:
        marks = [f"{self.total:g} of {self.possible:g} autograded points"]
        return "\n".join([*marks * ("score" in self.content), self.content["output"]])

    def to_gradescope_dict(self, ag_config: Any) -> dict[str, Any]:
        return self.content


class Handover(AbstractOtterPlugin):  # type: ignore[misc]
    def before_grading(self, config: Any) -> None:
        bundle.require_otter()
        root = Path(config.autograder_dir)
        # Otter goes on to unpickle any .OTTER_LOG in the working folder, which was the student's.
        os.chdir(root / "source")
        self.results = Results(_grade(root))
        run_kernel = python_runner.grade_notebook

        def skip_kernel(*arguments: Any, **options: Any) -> Results:
            python_runner.grade_notebook = run_kernel
            return self.results

        python_runner.grade_notebook = skip_kernel

    def generate_report(self) -> str:
        for row in self.results.content["tests"]:
            if row["name"] == bundle.STAFF_ROW:
                print(f"autograder: {row['output']}", file=sys.stderr)
        return self.results.summary()


def _grade(root: Path) -> dict[str, Any]:
    # Not Otter's copy of the work: it has lost its links and any tests/, and gained Otter's files.
    work, archive = _given_paths(root)
    results = root / "results" / "results.json"
    private = [root, archive, *Course.find().private_paths]
    ended = bundle.run_unpacked(root / "source", "grade", work, results, *private)
    if not results.exists():
        return bundle.fault(f"Exit status {ended.returncode}.\n{ended.stderr}")
    return dict(json.loads(results.read_bytes()))


def _given_paths(root: Path) -> tuple[Path, Path]:
    """The submission and the zip that `otter run` was called with."""
    calls = (info.frame for info in inspect.stack(0))
    given = next(frame.f_locals for frame in calls if frame.f_code is otter.run.main.__code__)
    # They may be relative to a folder that only Otter's first, suspended `chdir` still knows.
    moves = (
        inspect.getgeneratorlocals(each)
        for each in gc.get_objects()
        if type(each) is GeneratorType and each.gi_code is chdir.__wrapped__.__code__
    )
    start = next(Path(move["curr_dir"]) for move in moves if move.get("new_dir") == str(root))
    return start / given["submission"], start / given["autograder"]
