"""Lets `otter check grade.py` show the public checks. They are written in checks/."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from otter.test_files import test_case

OK_FORMAT = False
name = "public"
# Otter says that all tests passed whenever no points are lost, so no failure may be free.
LEAST_LOSS = 1e-6


def grade() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.json")
        command = [sys.executable, "grade.py", "--json", str(results)]
        run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        if results.exists():
            return json.loads(results.read_bytes())
        return {"tests": [], "output": run.stderr}


def case(title: str, points: float, passed: bool, message: str) -> Any:
    def test() -> None:
        assert passed, message

    return test_case(name=title, points=points if passed else points or LEAST_LOSS)(test)


# Otter first runs this text with no file name, only to read OK_FORMAT.
if grade.__code__.co_filename != "<string>":
    results = grade()
    for number, row in enumerate(results["tests"]):
        has_passed = row["status"] == "passed"
        globals()[f"case_{number}"] = case(row["name"], row["max_score"], has_passed, row["output"])
    summary = case("Summary", 0, bool(results["tests"]), results["output"])
    summary.success_message = results["output"]
