"""Puts the course into the wheel. An editable install uses the checkout, and gets no copy."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDERS = ("solutions", "data", "docs")
# What `autograder copy-course` needs besides.
FILES = (
    *("Makefile", "pyproject.toml", "hatch_build.py", "Dockerfile", "README.md", "CHANGELOG.md"),
    *(".github/workflows/course.yml", ".gitignore", ".gitattributes", ".dockerignore"),
    "constraints.txt",
)


class CourseHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root, names = Path(self.root), [*FILES]
        for path in (path for folder in FOLDERS for path in (root / folder).rglob("*")):
            name = path.relative_to(root)
            is_clutter = any(part[0] == "." or part == "__pycache__" for part in name.parts)
            if path.is_file() and not is_clutter and not name.is_relative_to("data/downloads"):
                names.append(name.as_posix())
        build_data["force_include"] |= {str(root / n): f"autograder/_course/{n}" for n in names}
