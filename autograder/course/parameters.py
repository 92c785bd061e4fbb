"""An assignment's parameters in one edition, and the values that are worked out from them.

`given.py` holds the default edition's, as constants, and students get it. `key.py` stays with
staff, and may have three functions:

    draw(pick)      fresh values for some of the constants, or texts for data files
    work_out(data)  more values for the texts; ValueError if there is no single right answer
    flaws(values)   each way in which the numbers take the point out of a question
"""

import ast
import hashlib
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from types import ModuleType, SimpleNamespace
from typing import Any

from autograder.course.datasets import DataSet
from autograder.course.modules import Modules
from autograder.errors import BrokenAssignment, Refused
from autograder.text import decode, shorten

GIVEN, KEY = "given.py", "key.py"
MAX_DRAWS = 500
# Python reads 40,000 and 0,95 as pairs of numbers, and fails far from the slip or not at all.
COMMA_IN_NUMBER = re.compile(r"^[A-Z]\w*(:[^=\n]*)? *= *-?[\d.]+,\d[\d,.]*", re.MULTILINE)


def edition_label(typed: str) -> str:
    """Letter case and stray spaces make no other edition."""
    label = " ".join(typed.split()).lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9 ._-]{0,39}", label) or label == "none":
        raise Refused(
            f"{shorten(typed, 50)!r} cannot be an edition's label. Use up to 40 letters, digits, "
            f"dots and dashes, as in 2027-a."
        )
    return label


class Parameters:
    def __init__(self, name: str, sources: Mapping[str, bytes], data: Callable[[], DataSet]):
        """`sources` are given.py, key.py and the modules that key.py may import."""
        self.name, self.sources, self.data = name, sources, data
        self.modules = Modules(sources)
        self.drawn_files: dict[str, str] = {}

    @cached_property
    def given(self) -> dict[str, Any]:
        if slip := COMMA_IN_NUMBER.search(decode(self.sources.get(GIVEN, b""))):
            raise Refused(
                f"{self.name}'s {GIVEN} has a comma in a number: “{slip[0]}”. Write numbers as "
                f"0.95 or 40_000, and several numbers in brackets."
            )
        with self._blame(GIVEN):
            names = vars(self.modules.module("given")) if GIVEN in self.sources else {}
        return {name: value for name, value in names.items() if name.isupper()}

    @cached_property
    def key(self) -> ModuleType | None:
        with self._blame(KEY):
            return self.modules.module("key") if self.given and KEY in self.sources else None

    @cached_property
    def values(self) -> dict[str, Any]:
        """All that a text may name."""
        data = self.data().replacing(self.drawn_files)
        with self._blame(KEY):
            worked: dict[str, Any] = getattr(self.key, "work_out", lambda _: {})(data)
        return {**self.given, "data": data, **worked}

    @cached_property
    def flaws(self) -> list[str]:
        values = SimpleNamespace(**self.values)
        with self._blame(KEY):
            return list(getattr(self.key, "flaws", lambda _: [])(values))

    @property
    def can_draw(self) -> bool:
        return hasattr(self.key, "draw")

    def drawn(self, label: str) -> "Parameters":
        """The first draw from the label that has a key and no flaw."""
        if not (self.key and self.can_draw):
            raise Refused(f"{self.name} has no editions, as it has no {KEY} with a draw function.")
        pick, cause = _picker(f"{self.name}/{label}"), ""
        for _ in range(MAX_DRAWS):
            with self._blame(KEY):
                candidate = self._with(self.key.draw(pick))
            try:
                if not candidate.flaws:
                    return candidate
                cause = candidate.flaws[0]
            except Refused as refusal:
                cause = str(refusal)
        raise Refused(f"{MAX_DRAWS} draws gave no sound edition of {self.name}. The last: {cause}")

    def _with(self, drawn: Mapping[str, Any]) -> "Parameters":
        files = {name: drawn[name] for name in drawn if name not in self.given}
        if unknown := sorted(files.keys() - self.data().texts.keys()):
            raise ValueError(
                f"draw gives {unknown[0]}, which is neither in {GIVEN} nor a data file"
            )
        source = _with_constants(decode(self.sources[GIVEN]), drawn)
        other = Parameters(self.name, {**self.sources, GIVEN: source.encode()}, self.data)
        other.drawn_files = files
        if missed := [
            name for name in drawn if name in self.given and other.given[name] != drawn[name]
        ]:
            raise BrokenAssignment(f"{GIVEN} has to set {missed[0]} once, on a line of its own.")
        return other

    @contextmanager
    def _blame(self, file: str) -> Iterator[None]:
        try:
            yield
        except (Refused, BrokenAssignment):
            raise
        except ValueError as error:
            raise Refused(f"{self.name} cannot be set with these parameters: {error}") from error
        except Exception as error:
            cause = re.sub(r"'course_\d+_(\w+)'( \(unknown location\))?", r"\1.py", str(error))
            advice = f"\nIf you have edited {GIVEN}, look there first." if file == KEY else ""
            raise Refused(
                f"{self.name}'s {file}: {type(error).__name__}: {cause}{advice}"
            ) from error


def _picker(seed: str) -> Callable[[Sequence[Any]], Any]:
    """By SHA-256, since Python's and numpy's generators may change from version to version."""
    turns = itertools.count()

    def pick(options: Sequence[Any]) -> Any:
        digest = hashlib.sha256(f"{seed}/{next(turns)}".encode()).digest()
        return options[int.from_bytes(digest) % len(options)]

    return pick


def _with_constants(source: str, values: Mapping[str, Any]) -> str:
    """The comments stay."""
    lines = source.encode().splitlines(keepends=True)
    for node in reversed(ast.parse(source).body):
        if isinstance(node, ast.Assign | ast.AnnAssign) and (old := node.value):
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            if name in values:
                first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
                new = _literal(values[name]).encode()
                before, after = lines[first][: old.col_offset], lines[last][old.end_col_offset :]
                lines[first : last + 1] = [before + new + after]
    return b"".join(lines).decode()


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{\n" + "".join(f"    {key!r}: {each!r},\n" for key, each in value.items()) + "}"
    return repr(value)
