"""Where a course keeps its parts. Light to import, as the command line needs it first."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import BrokenAssignment, Refused

PACKAGE = Path(__file__).resolve().parents[1]
INSTALLED_COURSE = PACKAGE / "_course"
DOWNLOADS = "AUTOGRADER_DOWNLOADS"
MANIFEST, RUBRIC, MISTAKES = "assignment.toml", "rubric.toml", "mistakes.toml"


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def find(cls, root: Path | None = None) -> "Course":
        """The course at `root`, or else the one that came with this program.

        Never the working folder: that may be a student's, and a course's code runs unconfined.
        """
        if root is None:
            root = INSTALLED_COURSE if INSTALLED_COURSE.is_dir() else PACKAGE.parent
        if not any(root.glob(f"solutions/*/{MANIFEST}")):
            raise Refused(f"{root} is not a course: it has no solutions/NAME/{MANIFEST}.")
        return cls(root.resolve())

    @property
    def names(self) -> list[str]:
        """The assignments, in teaching order."""
        manifests = self.root.glob(f"solutions/*/{MANIFEST}")
        return [name for _, name in sorted((_order(path), path.parent.name) for path in manifests)]

    @property
    def next_order(self) -> int:
        """For an assignment that is to come last."""
        return 1 + max(map(_order, self.root.glob(f"solutions/*/{MANIFEST}")))

    def source(self, name: str) -> Path:
        folder = self.root / "solutions" / name
        if folder.name != name or not (folder / MANIFEST).is_file():
            raise Refused(f"There is no assignment {name!r}. Choose from: {', '.join(self.names)}.")
        return folder

    def owns(self, work: Path) -> bool:
        """Whether this is the user's own work. A zip or folder that was put there is not."""
        names = ["", *(path.parent.name for path in self.root.glob(f"solutions/*/{MANIFEST}"))]
        own = (self.root / part / name for part in ("assignments", "solutions") for name in names)
        return work.resolve() in own

    def modules(self, name: str) -> list[Path]:
        """The Python files at the top of an assignment's source folder."""
        return [path for path in self.root.glob("solutions/*/*.py") if path.parent.name == name]

    def file(self, name: str) -> Path:
        """A course that was written from nothing has the program's own."""
        return (self.root if (self.root / name).exists() else Course.find().root) / name

    @property
    def pins(self) -> Path:
        return self.file("constraints.txt")

    @property
    def downloads(self) -> Path:
        """Where `autograder data` puts the original data sets."""
        if self.root in (PACKAGE.parent, INSTALLED_COURSE) and os.environ.get(DOWNLOADS):
            return Path(os.environ[DOWNLOADS])
        if self.root == INSTALLED_COURSE:  # which may be read-only, and goes with an upgrade
            return Path.home() / ".cache" / "biomodels-autograder"
        return self.root / "data" / "downloads"

    @property
    def private_paths(self) -> list[Path]:
        """What student code must never read."""
        paths = (self.root / "solutions", self.root / "tests", self.root / ".git", INSTALLED_COURSE)
        return [path for path in paths if path.exists()]


def _order(manifest: Path) -> int:
    try:
        return int(tomllib.loads(manifest.read_text("utf-8-sig")).get("order", 0))
    except ValueError as error:
        raise BrokenAssignment(f"{manifest}: {error}") from error
