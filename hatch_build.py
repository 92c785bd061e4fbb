"""Puts the course into the wheel. An editable install uses the checkout, and gets no copy."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PARTS = ("solutions/**/*", "data/**/*", "docs/**/*", "constraints.txt")


class CourseHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for path in (path for pattern in PARTS for path in root.glob(pattern)):
            name = path.relative_to(root)
            is_clutter = any(part[0] == "." or part == "__pycache__" for part in name.parts)
            if path.is_file() and not is_clutter and not name.is_relative_to("data/downloads"):
                build_data["force_include"][str(path)] = f"autograder/_course/{name.as_posix()}"
