"""One assignment with its edition and data chosen: everything that is read from the course."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.course.closing import with_closing
from autograder.course.datasets import DataSet, choose_data, shipped_data
from autograder.course.filling import fill
from autograder.course.labels import with_points
from autograder.course.layout import MANIFEST, Course
from autograder.course.manifest import ANSWERS_FILE, DEFAULT_EDITION, Manifest, Rubric
from autograder.course.mistakes import Mistake, Mistakes, is_for_dropped_task, require_applicable
from autograder.course.modules import Modules
from autograder.course.parameters import GIVEN, KEY, Parameters, edition_label
from autograder.course.points import settle_points, settle_rubric
from autograder.course.stubs import make_stub, unmarked
from autograder.course.suite import Suite
from autograder.course.templates import make_templates
from autograder.course.toml_files import read_toml
from autograder.errors import BrokenAssignment, Refused
from autograder.result import DataInUse
from autograder.text import decode

# In checks/, these are public. Every other file there is hidden.
PUBLIC_CHECKS = ("test_public*.py", "public_*.py")
FIGURES = ("figures/*.svg", "figures/*.png")
HANDOUT, RUBRIC, MISTAKES = "handout.md", "rubric.toml", "mistakes.toml"
DATA_CAVEAT = "(These figures are for the shipped data. `autograder run {}` gives yours.) "


class Assignment:
    def __init__(
        self, course: Course, name: str, data: Path | None = None, edition: str | None = None
    ) -> None:
        self.course, self.name, self.given_data = course, name, data
        self.source = course.source(name)
        self.checks = self.source / "checks"
        self._sibling: Assignment | None = None  # another edition, which has the same checks
        self.declared = read_toml(self.source / MANIFEST, Manifest)  # as it is written
        self.edition = self.declared.edition if edition is None else edition_label(edition)
        if self.declared.libraries:
            from autograder.course.libraries import require_libraries  # slow, and seldom needed

            require_libraries(self.declared.libraries, self.source / MANIFEST, course.pins)

    def in_edition(self, label: str) -> "Assignment":
        if edition_label(label) == self.edition:
            return self
        other = Assignment(self.course, self.name, self.given_data, label)
        other.chosen_data, other._settled = self.chosen_data, self._settled
        other.declared_mistakes, other._sibling = self.declared_mistakes, self
        return other

    def in_editions(self, labels: Iterable[str]) -> list["Assignment"]:
        """Each once. With no labels, just this one."""
        return [self.in_edition(label) for label in dict.fromkeys(map(edition_label, labels))] or [
            self
        ]

    def on_shipped_data(self) -> "Assignment":
        other = Assignment(self.course, self.name, None, self.edition)
        other._sibling = self
        other.chosen_data = shipped_data(self.course, self.name, self.declared.data)
        return other

    @cached_property
    def manifest(self) -> Manifest:
        """With its totals and this edition's numbers, and without the dropped tasks."""
        if not self.has_parameters:
            return self._settled
        fields = self.filled(self._settled.model_dump(), MANIFEST)
        provided = [*dict.fromkeys([*self.declared.provided, GIVEN])]
        return Manifest.model_validate(fields | {"provided": provided, "edition": self.edition})

    @cached_property
    def _settled(self) -> Manifest:
        return settle_points(self.declared, lambda: self.suite.checks)

    @cached_property
    def suite(self) -> Suite:
        return self._sibling.suite if self._sibling else Suite(self.checks)

    @cached_property
    def hidden_points(self) -> dict[int, dict[str, float]]:
        """By problem and target. That much of the hidden checks is public."""
        if not self.has_reference:
            return self.manifest.hidden_points
        points: dict[int, dict[str, float]] = {}
        for check in self.suite.checks:
            if check.hidden and check.full_title not in self._settled.dropped_checks:
                own = points.setdefault(check.problem, {})
                worth = self._settled.check_points.get(check.full_title, check.points)
                own[check.target] = round(own.get(check.target, 0) + worth, 4)
        return points

    def worth(self, task: str) -> float:
        """The points of a function, of output files, or of such as "Answer 1a" or "Written 1b"."""
        manifest = self._settled
        if task.startswith("Written "):
            return sum(item.points for item in manifest.written if task == f"Written {item.id}")
        own = [check for check in self.suite.checks if check.belongs_to(task)]
        return round(
            sum(manifest.check_points.get(check.full_title, check.points) for check in own), 4
        )

    @cached_property
    def has_parameters(self) -> bool:
        """In a kit they have been filled in."""
        return (self.source / GIVEN).exists() and self.has_reference

    @cached_property
    def parameters(self) -> Parameters:
        own = [file for file in (GIVEN, KEY) if (self.source / file).exists()]
        modules = [*self.declared.modules, *self.declared.provided] if self.has_parameters else []
        default = Parameters(self.name, self._read([*modules, *own]), lambda: self.chosen_data)
        is_drawn = self.edition != DEFAULT_EDITION and self.has_reference
        return default.drawn(self.edition) if is_drawn else default

    def filled(self, content: Any, file: str) -> Any:
        if not self.has_parameters:
            return content
        return fill(content, lambda: self._values, self.source / file)

    @cached_property
    def _values(self) -> dict[str, Any]:
        is_shipped = self.chosen_data.in_use.description == self.declared.data.description
        return self.parameters.values | {
            "worth": self.worth,
            "total": self._settled.points,
            "data_caveat": "" if is_shipped else DATA_CAVEAT.format(self.name),
        }

    @cached_property
    def chosen_data(self) -> DataSet:
        """Before the edition's own files replace any."""
        return choose_data(self.course, self.name, self.declared.data, self.given_data)

    @cached_property
    def data(self) -> DataSet:
        return self.chosen_data.replacing(self.parameters.drawn_files)

    @cached_property
    def shipped_data(self) -> DataSet:
        shipped = shipped_data(self.course, self.name, self.declared.data)
        return shipped.replacing(self.parameters.drawn_files)

    @property
    def in_use(self) -> DataInUse:
        edition = "" if self.edition == DEFAULT_EDITION else self.edition
        return self.data.in_use.model_copy(update={"edition": edition})

    @cached_property
    def has_reference(self) -> bool:
        """False in a student's kit, which holds only the public parts."""
        return any((self.source / file).exists() for file in self.declared.modules)

    @cached_property
    def provided_files(self) -> dict[str, bytes]:
        given = {GIVEN: self.parameters.sources[GIVEN]} if self.has_parameters else {}
        return self._read(self.declared.provided) | given

    @cached_property
    def reference_files(self) -> dict[str, bytes]:
        """The modules and answers that a perfect student would hand in."""
        files = self._read([*self.manifest.modules])
        if self.manifest.answers:
            key = decode(self._read([ANSWERS_FILE])[ANSWERS_FILE])
            files[ANSWERS_FILE] = self.filled(key, ANSWERS_FILE).encode()
        return files

    @cached_property
    def marked_sources(self) -> dict[str, str]:
        """The reference's modules, with markers round just what students are to write."""
        return {
            file: unmarked(decode(self.reference_files[file]), file, self.manifest.finished)
            for file in self.manifest.modules
        }

    @cached_property
    def provided(self) -> Modules:
        return Modules(self.provided_files)

    @cached_property
    def reference(self) -> Modules:
        return self.modules_of(self.reference_files)

    def modules_of(self, files: dict[str, bytes]) -> Modules:
        return Modules({file: files[file] for file in self.manifest.modules} | self.provided_files)

    @cached_property
    def domains(self) -> Modules:
        """For each function, a test of whether the handout allows these arguments."""
        path = self.checks / "domains.py"
        return Modules({path.name: path.read_bytes()} if path.exists() else {})

    @cached_property
    def declared_mistakes(self) -> tuple[Mistake, ...]:
        path = self.source / MISTAKES
        return read_toml(path, Mistakes).mistake if path.exists() else ()

    @property
    def mistakes(self) -> tuple[Mistake, ...]:
        return self._sorted_mistakes[0]

    @property
    def stale_mistakes(self) -> list[str]:
        """Why each of the others cannot be made in the reference. Grading does without them."""
        return self._sorted_mistakes[1]

    @cached_property
    def _sorted_mistakes(self) -> tuple[tuple[Mistake, ...], list[str]]:
        sound, stale = [], []
        for mistake in self.declared_mistakes:
            if is_for_dropped_task(mistake, self.declared, self.manifest):
                continue
            try:
                texts = self.filled(mistake.model_dump(include={"hint", "answers"}), MISTAKES)
                if set(texts["answers"].values()) == {""}:
                    continue  # with these numbers it gives the right answer
                require_applicable(made := mistake.model_copy(update=texts), self.reference_files)
                sound.append(made)
            except (Refused, BrokenAssignment) as error:
                stale.append(str(error))
        return tuple(sound), stale

    @cached_property
    def rubric(self) -> Rubric:
        path = self.source / RUBRIC
        rubric = read_toml(path, Rubric) if path.exists() else Rubric()
        rubric = settle_rubric(rubric, self.declared, self.manifest)
        return Rubric.model_validate(self.filled(rubric.model_dump(), RUBRIC))

    @cached_property
    def blanks(self) -> dict[str, bytes]:
        """The stubs and templates, as they are before a student types in them."""
        texts = make_templates(self.manifest)
        if self.has_reference:
            for file, graded in self.manifest.modules.items():
                texts[file] = make_stub(self.marked_sources[file], file, graded)
        return {file: text.encode() for file, text in texts.items()}

    @cached_property
    def public_checks(self) -> list[Path]:
        return self._matching(self.checks, PUBLIC_CHECKS)

    @cached_property
    def written_handout(self) -> str:
        """With this edition's numbers, but with every task still in it. "" if there is none."""
        path = self.source / HANDOUT
        return self.filled(decode(path.read_bytes()), HANDOUT) if path.exists() else ""

    @cached_property
    def handout(self) -> str:
        text = with_points(self.written_handout, self.manifest, self.worth)
        return text and with_closing(text, self.name, self.manifest)

    def student_files(self) -> dict[str, bytes]:
        """The allow-list: all that a student is given, by relative path."""
        files = {HANDOUT: self.handout.encode()} if self.handout else {}
        for path in (*self._matching(self.source, FIGURES), *self.public_checks):
            name, content = path.relative_to(self.source).as_posix(), path.read_bytes()
            is_text = self.has_parameters and path.suffix == ".svg"
            files[name] = self.filled(decode(content), name).encode() if is_text else content
        return files | self.provided_files | self.data.files | self.blanks

    def _read(self, names: list[str]) -> dict[str, bytes]:
        try:
            return {name: (self.source / name).read_bytes() for name in names}
        except OSError as error:
            raise BrokenAssignment(f"{error.filename}: {error.strerror}.") from error

    @staticmethod
    def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
        return sorted({path for pattern in patterns for path in folder.glob(pattern)})
