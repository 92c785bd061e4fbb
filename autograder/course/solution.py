"""What only staff have of an assignment: the reference, its known mistakes and the rubric."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.course.manifest import ANSWERS_FILE, Manifest, Rubric
from autograder.course.mistakes import Mistake, Mistakes, is_for_dropped_task, require_applicable
from autograder.course.modules import Modules
from autograder.course.points import settle_rubric
from autograder.course.stubs import unmarked
from autograder.course.toml_files import read_files, read_toml
from autograder.errors import BrokenAssignment, Refused
from autograder.text import decode

RUBRIC, MISTAKES = "rubric.toml", "mistakes.toml"


class Solution:
    """`filled` puts an edition's numbers into a file's text, given the file's name."""

    def __init__(
        self,
        source: Path,
        declared: Manifest,
        manifest: Manifest,
        provided: dict[str, bytes],
        filled: Callable[[Any, str], Any],
    ) -> None:
        self._source, self._declared, self._manifest = source, declared, manifest
        self._provided, self._filled = provided, filled

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The modules and answers that a perfect student would hand in."""
        files = read_files(self._source, self._manifest.modules)
        if self._manifest.answers:
            key = decode(read_files(self._source, [ANSWERS_FILE])[ANSWERS_FILE])
            files[ANSWERS_FILE] = self._filled(key, ANSWERS_FILE).encode()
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

    def modules_of(self, files: dict[str, bytes]) -> Modules:
        return Modules({file: files[file] for file in self._manifest.modules} | self._provided)

    @cached_property
    def domains(self) -> Modules:
        """For each function, a test of whether the handout allows these arguments."""
        path = self._source / "checks" / "domains.py"
        return Modules({path.name: path.read_bytes()} if path.exists() else {})

    @cached_property
    def declared_mistakes(self) -> tuple[Mistake, ...]:
        path = self._source / MISTAKES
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
            if is_for_dropped_task(mistake, self._declared, self._manifest):
                continue
            try:
                texts = self._filled(mistake.model_dump(include={"hint", "answers"}), MISTAKES)
                if set(texts["answers"].values()) == {""}:
                    continue  # with these numbers it gives the right answer
                require_applicable(made := mistake.model_copy(update=texts), self.files)
                sound.append(made)
            except (Refused, BrokenAssignment) as error:
                stale.append(str(error))
        return tuple(sound), stale

    @cached_property
    def rubric(self) -> Rubric:
        path = self._source / RUBRIC
        rubric = read_toml(path, Rubric) if path.exists() else Rubric()
        rubric = settle_rubric(rubric, self._declared, self._manifest)
        return Rubric.model_validate(self._filled(rubric.model_dump(), RUBRIC))
