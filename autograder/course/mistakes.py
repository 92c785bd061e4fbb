"""Known mistakes: each is a small edit to one function or file of the reference, with a hint."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from autograder.course.manifest import Strict, require_distinct
from autograder.errors import BrokenAssignment
from autograder.loading.functions import functions_in
from autograder.result import Cause
from autograder.text import decode


class Mistake(Strict):
    name: str
    target: str  # the function or file that must lose marks
    hint: str
    edits: list[tuple[str, str]] = Field(default=[])  # (old, new); each old occurs once
    answers: dict[str, str | float] = Field(default={})  # or else wrong answers, by key
    inside: str = ""  # the function to edit, where that is not the target
    symptom: re.Pattern[str] | None = None  # recognises it in a check's message
    cause: Cause | None = None  # or by what the engine found wrong; or both
    keeps: float | None = Field(default=None, ge=0, lt=1)  # the least share of the target's points

    @property
    def is_told_by_failure(self) -> bool:
        """And not by its values."""
        return bool(self.symptom or self.cause)


class TypicalSlip(Mistake):
    """One that is made by rule and not listed. Its `hint` is a clause: "a loop ends too soon"."""

    source: str = ""  # the changed function, which a kit does not hold


class Mistakes(Strict):
    mistake: tuple[Mistake, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_headings(cls, file: dict[str, Any]) -> dict[str, Any]:
        """Lists each `[TARGET.NAME]`. It does so in place, so that an error can give the name."""
        for target, own in list(file.items()):
            if isinstance(own, dict) and all(isinstance(each, dict) for each in own.values()):
                headed = [own[name] | {"name": name, "target": target} for name in file.pop(target)]
                file["mistake"] = [*file.get("mistake", []), *headed]
        return file

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        require_distinct([mistake.name for mistake in self.mistake], "two mistakes are named")
        return self


def apply_mistake(mistake: Mistake, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """`files`, the reference's modules and answers, with the mistake made in them."""
    file, start, end = _place(mistake, files)
    lines = files[file].decode().splitlines(keepends=True)
    part = "".join(lines[start:end])
    for old, new in mistake.edits:
        if part.count(old) != 1:
            raise BrokenAssignment(
                f"Mistake {mistake.name}: {old!r} occurs {part.count(old)} times in "
                f"{mistake.inside or mistake.target}, and must occur once."
            )
        part = part.replace(old, new)
    for key, wrong in mistake.answers.items():
        line = f'{key} = "{wrong}"'.replace("\\", r"\\")
        part, count = re.subn(rf"(?m)^{re.escape(key)} *=.*", line, part)
        if not count:
            raise BrokenAssignment(f"Mistake {mistake.name}: {file} has no answer {key}.")
    return {**files, file: "".join([*lines[:start], part, *lines[end:]]).encode()}


def _place(mistake: Mistake, files: Mapping[str, bytes]) -> tuple[str, int, int]:
    name = mistake.inside or mistake.target
    if name in files:
        return name, 0, len(files[name])
    for file, source in files.items():
        may_have = file.endswith(".py") and name.rpartition(".")[2].encode() in source
        if may_have and (found := functions_in(decode(source), [name]).get(name)):
            return file, found.first_line - 1, found.last_line
    raise BrokenAssignment(f"Mistake {mistake.name}: the reference has no {name}.")
