"""One assignment with its data chosen: everything that grading reads from the course."""

from functools import cached_property
from pathlib import Path

from autograder.course.closing import with_closing
from autograder.course.datasets import DataSet, choose_data, shipped_data
from autograder.course.layout import MANIFEST, Course
from autograder.course.manifest import ANSWERS_FILE, Manifest, Rubric, read_toml
from autograder.course.mistakes import Mistake, Mistakes
from autograder.course.modules import Modules
from autograder.course.stubs import make_stub
from autograder.course.templates import make_templates
from autograder.errors import GraderFault
from autograder.text import decode

# In checks/, these are public. Every other file there is hidden.
PUBLIC_CHECKS = ("test_public*.py", "public_*.py")
HANDOUT = ("handout.md", "figures/*.svg", "figures/*.png")


class Assignment:
    def __init__(self, course: Course, name: str, data: Path | None = None) -> None:
        self.course, self.name, self.given_data = course, name, data
        self.source = course.source(name)
        self.checks = self.source / "checks"
        self.manifest = read_toml(self.source / MANIFEST, Manifest)
        if self.manifest.libraries:
            from autograder.course.libraries import require_libraries  # slow, and seldom needed

            require_libraries(self.manifest.libraries, self.source / MANIFEST, course.pins)

    @cached_property
    def data(self) -> DataSet:
        return choose_data(self.course, self.name, self.manifest.data, self.given_data)

    @cached_property
    def shipped_data(self) -> DataSet:
        return shipped_data(self.course, self.name, self.manifest.data)

    @cached_property
    def has_reference(self) -> bool:
        """False in a student's kit, which holds only the public parts."""
        return any((self.source / file).exists() for file in self.manifest.modules)

    @cached_property
    def provided_files(self) -> dict[str, bytes]:
        return self._read(self.manifest.provided)

    @cached_property
    def reference_files(self) -> dict[str, bytes]:
        """The modules and answers that a perfect student would hand in."""
        answers = [ANSWERS_FILE] if self.manifest.answers else []
        return self._read([*self.manifest.modules, *answers])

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
    def mistakes(self) -> tuple[Mistake, ...]:
        path = self.source / "mistakes.toml"
        return read_toml(path, Mistakes).mistake if path.exists() else ()

    @cached_property
    def rubric(self) -> Rubric:
        path = self.source / "rubric.toml"
        return read_toml(path, Rubric) if path.exists() else Rubric()

    @cached_property
    def blanks(self) -> dict[str, bytes]:
        """The stubs and templates, as they are before a student types in them."""
        texts = make_templates(self.manifest)
        if self.has_reference:
            for file, graded in self.manifest.modules.items():
                texts[file] = make_stub(decode(self.reference_files[file]), file, graded)
        return {file: text.encode() for file, text in texts.items()}

    @cached_property
    def public_checks(self) -> list[Path]:
        return self._matching(self.checks, PUBLIC_CHECKS)

    def student_files(self, data: DataSet) -> dict[str, bytes]:
        """The allow-list: all that a student is given, by relative path."""
        copied = [*self._matching(self.source, HANDOUT), *self.public_checks]
        files = {path.relative_to(self.source).as_posix(): path.read_bytes() for path in copied}
        if "handout.md" in files:
            handout = with_closing(decode(files["handout.md"]), self.name, self.manifest)
            files["handout.md"] = handout.encode()
        return files | self.provided_files | data.files | self.blanks

    def _read(self, names: list[str]) -> dict[str, bytes]:
        try:
            return {name: (self.source / name).read_bytes() for name in names}
        except OSError as error:
            raise GraderFault(f"{error.filename}: {error.strerror}.") from error

    @staticmethod
    def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
        return sorted({path for pattern in patterns for path in folder.glob(pattern)})
