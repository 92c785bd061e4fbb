"""`otter run` on a trivial assignment: one function and one test."""

import json
from pathlib import Path

from autograder.files import write_tree
from benchmarks.timing import seconds

TEST = b"""OK_FORMAT = True
case = {"code": ">>> square(3)\\n9", "hidden": False}
test = {"name": "q1", "points": 1, "suites": [{"cases": [case], "type": "doctest"}]}
"""


class Yardstick:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        write_tree(folder, {"tests/q1.py": TEST, "work.py": b"def square(x):\n    return x * x\n"})
        seconds(["otter", "generate"], folder)
        self.seconds()  # fills its caches

    def seconds(self, cores: int | None = None) -> float:
        elapsed = seconds(["otter", "run", "-a", "autograder.zip", "work.py"], self.folder, cores)
        rows = json.loads((self.folder / "results.json").read_text())["tests"]
        if sum(row.get("score", 0) for row in rows) != 1:
            raise SystemExit("Otter did not pass the trivial assignment")
        return elapsed
