"""Lets plain `pytest` run the public checks."""

import sys
from pathlib import Path

import pytest

KIT = Path(__file__).resolve().parent
if sys.version_info < (3, 11):  # noqa: UP036
    raise pytest.UsageError("This needs Python 3.11 or newer: https://www.python.org/downloads/")
# Without this folder, where a file of yours named random.py would hide Python's own.
sys.path[:] = [str(KIT / ".grader"), *(p for p in sys.path if Path(p).resolve() != KIT)]

from autograder.kit import environment  # noqa: E402

if environment.is_ready():
    pytest_plugins = ["autograder.grading.plugin", "autograder.kit.checking"]
else:

    def pytest_cmdline_main(config: "pytest.Config") -> int:
        return environment.run_in_own(["-m", "pytest", *config.invocation_params.args])
