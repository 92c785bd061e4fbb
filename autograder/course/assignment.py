"""One assignment with its edition and data chosen, and the part of it that only staff have."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.course.datasets import DataSet, choose_data, shipped_data
from autograder.course.filling import fill
from autograder.course.layout import MANIFEST, MISTAKES, RUBRIC, Course
from autograder.course.manifest import ANSWERS_FILE, DEFAULT_EDITION, Manifest, Rubric, read_toml
from autograder.course.mistakes import Mistake, Mistakes, apply_mistake
from autograder.course.modules import Modules
from autograder.course.parameters import GIVEN, KEY, Parameters, edition_label
from autograder.course.points import settle_points, settle_rubric
from autograder.course.stubs import make_stub, unmarked
from autograder.course.suite import Suite
from autograder.course.templates import make_templates
from autograder.errors import BrokenAssignment, Refused
from autograder.result import DataInUse
from autograder.text import decode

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
        other._sibling = self
        return other

    def in_editions(self, labels: Iterable[str]) -> list["Assignment"]:
        """Each once. With no labels, just this one."""
        return list(map(self.in_edition, dict.fromkeys(map(edition_label, labels)))) or [self]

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
        if not self.has_solution:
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

    @property
    def import_names(self) -> list[str]:
        """Of its `libraries`, and of all that those need."""
        if not self.declared.libraries:
            return []
        from autograder.course.libraries import import_names

        return import_names(*self.declared.libraries)

    @cached_property
    def has_parameters(self) -> bool:
        """In a kit they have been filled in."""
        return (self.source / GIVEN).exists() and self.has_solution

    @cached_property
    def parameters(self) -> Parameters:
        own = [file for file in (GIVEN, KEY) if (self.source / file).exists()]
        modules = [*self.declared.modules, *self.declared.provided] if self.has_parameters else []
        default = Parameters(self.name, self.read([*modules, *own]), lambda: self.chosen_data)
        is_drawn = self.edition != DEFAULT_EDITION and self.has_solution
        return default.drawn(self.edition) if is_drawn else default

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        try:
            return {name: (self.source / name).read_bytes() for name in names}
        except OSError as error:
            raise BrokenAssignment(f"{error.filename}: {error.strerror}.") from error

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
    def has_solution(self) -> bool:
        """False in a student's kit, which holds only the public parts."""
        return any((self.source / file).exists() for file in self.declared.modules)

    @cached_property
    def provided_files(self) -> dict[str, bytes]:
        given = {GIVEN: self.parameters.sources[GIVEN]} if self.has_parameters else {}
        return self.read(self.declared.provided) | given

    @cached_property
    def provided(self) -> Modules:
        return Modules(self.provided_files)

    @cached_property
    def solution(self) -> "Solution":
        if not self.has_solution:
            raise Refused(f"{self.source} has no reference solution. Is it a student's kit?")
        return Solution(self)

    @cached_property
    def blanks(self) -> dict[str, bytes]:
        """The stubs and templates, as they are before a student types in them."""
        texts = make_templates(self.manifest)
        for file, graded in self.manifest.modules.items():
            if self.has_solution:
                texts[file] = make_stub(self.solution.marked_sources[file], file, graded)
            elif (stub := self.course.root / "stubs" / file).exists():
                texts[file] = decode(stub.read_bytes())
        return {file: text.encode() for file, text in texts.items()}


class Solution:
    """The reference, its known mistakes and the rubric, with the edition's numbers in them."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._manifest = assignment, assignment.manifest

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The modules and answers that a perfect student would hand in."""
        files = self._assignment.read(self._manifest.modules)
        if self._manifest.answers:
            key = decode(self._assignment.read([ANSWERS_FILE])[ANSWERS_FILE])
            files[ANSWERS_FILE] = self._assignment.filled(key, ANSWERS_FILE).encode()
        return files

    @cached_property
    def marked_sources(self) -> dict[str, str]:
        """The modules, with markers round just what students are to write."""
        return {
            file: unmarked(decode(self.files[file]), file, self._manifest.finished)
            for file in self._manifest.modules
        }

    @cached_property
    def reference(self) -> Modules:
        return self.modules_of(self.files)

    @cached_property
    def variables(self) -> list[str]:
        graded = (name for name in self._manifest.module_of if "." not in name)
        return [name for name in graded if not callable(getattr(self.reference, name, None))]

    def modules_of(self, files: dict[str, bytes]) -> Modules:
        own = {file: files[file] for file in self._manifest.modules}
        return Modules(own | self._assignment.provided_files)

    @cached_property
    def domains(self) -> Modules:
        """For each function, a test of whether the handout allows these arguments."""
        path = self._assignment.checks / "domains.py"
        return Modules({path.name: path.read_bytes()} if path.exists() else {})

    @cached_property
    def declared_mistakes(self) -> tuple[Mistake, ...]:
        path = self._assignment.source / MISTAKES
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
        declared, manifest, sound, stale = self._assignment.declared, self._manifest, [], []
        dropped = {*declared.module_of, *declared.hand_in, *declared.answers}
        dropped -= {*manifest.module_of, *manifest.hand_in, *manifest.answers}
        for mistake in self.declared_mistakes:
            if mistake.target in dropped or (mistake.answers and mistake.answers.keys() <= dropped):
                continue
            try:
                written = mistake.model_dump(include={"hint", "answers"})
                made = mistake.model_copy(update=self._assignment.filled(written, MISTAKES))
                if not (made.edits or made.answers):
                    raise BrokenAssignment(f"Mistake {made.name} has neither edits nor answers.")
                if set(made.answers.values()) != {""}:  # or these numbers make its answer right
                    apply_mistake(made, self.files)
                    sound.append(made)
            except (Refused, BrokenAssignment) as error:
                stale.append(str(error))
        return tuple(sound), stale

    @cached_property
    def rubric(self) -> Rubric:
        path = self._assignment.source / RUBRIC
        rubric = read_toml(path, Rubric) if path.exists() else Rubric()
        rubric = settle_rubric(rubric, self._assignment.declared, self._manifest)
        return Rubric.model_validate(self._assignment.filled(rubric.model_dump(), RUBRIC))
