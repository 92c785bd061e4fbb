"""A file as top-level statements, so that a syntax error spoils only the one that holds it.

Python's own parser is the judge. After an error, it resumes at the next line that is not indented.
In a class, an error spoils only its method.
"""

import ast
import math
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.loading.newer_syntax import NewerSyntax, parse, parse_newer

STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
DEFINITION = re.compile(r"(?:@.*\n)*\s*(def|class)\s+(\w+)")
DEF_LINE = re.compile(r"\s*(def|class)\s+\w+")
METHOD = re.compile(r"([ \t]+)def\s+([A-Za-z_]\w*)")
SPOILT = "(*arguments, **options): raise SyntaxError"
HEADER = re.compile(r"def\s[\s\S]{1,3000}?\)[^()\n]*:")
SETS_NAMES = re.compile(r"(?m)^[ \t]*+(?:from .{0,80} import .*|import .*|[\w, ]+(?=[-+*/]?=|\[))")
MAGIC = re.compile(r"(?m)^([ \t]*)(?:(?:\w+ *= *)?(?:!|%+[A-Za-z]).*|\?+[\w.]+|[\w.]+\?+ *)$")
CALL_OF_IPYTHON = re.compile(r"(?m)^([ \t]*)(?:\w+ *= *)?get_ipython\(\)\..*\) *$")


@dataclass(eq=False)
class Broken:
    """Lines that are no statement. `name` is the function or class that they were meant for."""

    error: SyntaxError
    name: str | None = None
    header: str | None = None  # from `def` to the colon
    function_lines: tuple[int, int] | None = None  # its first and last, counted from 1
    bears_on: set[str] = field(default_factory=set)  # other names that they may have set
    is_body: bool = False  # whether they look like the rest of the function above


Statement = ast.stmt | Broken


class TooCostly(Exception):
    pass


def read_statements(text: str, file: str, max_parsed: float = math.inf) -> list[Statement]:
    """Raises TooCostly if the errors have the parser read more than `max_parsed` characters."""
    if "get_ipython()" in text:
        text = CALL_OF_IPYTHON.sub(r"\1pass", text)
    with warnings.catch_warnings(action="ignore"):
        try:
            return [*parse(text + "\n", 1, file)]
        except SyntaxError:
            return list(_Recovery(text, file, max_parsed).statements())


class _Recovery:
    """Places are indices into `lines`, and a range of them excludes its end."""

    def __init__(self, text: str, file: str, max_parsed: float) -> None:
        self.file, self.lines, self.left = file, text.split("\n"), max_parsed
        self.starts = [
            at
            for at, line in enumerate(self.lines)
            if STARTS_STATEMENT.match(line)
            and not (at and self.lines[at - 1].startswith("@") and DEF_LINE.match(line))
        ] + [len(self.lines)]

    def text(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start:end]) + "\n"

    def parse(self, start: int, end: int) -> list[ast.stmt]:
        text = self.text(start, end)
        self.spend(start + len(text))
        return parse(text, start + 1, self.file)

    def spend(self, characters: int) -> None:
        self.left -= characters
        if self.left < 0:
            raise TooCostly

    def statements(self) -> Iterator[Statement]:
        start = 0
        while start < len(self.lines):
            found, start = self.read_from(start)
            yield from found

    def read_from(self, start: int) -> tuple[list[Statement], int]:
        """The longest sound run of statements, or else one unsound one; and where it ends."""
        end, first_end, later = len(self.lines), self.next_start(start), None
        while True:
            try:
                return [*self.parse(start, end)], end
            except SyntaxError as caught:
                error = caught
            at = min(error.lineno - 1 if error.lineno else (start + end) // 2, end - 1)
            if at < first_end and (end == first_end or error.lineno):
                break
            end, later = max(first_end, self.starts[bisect_right(self.starts, at) - 1]), error
        end = first_end
        if "triple-quoted" in error.msg and later and later.lineno:
            # Unless the quotes were left open, it is a string's own lines that are not indented.
            whole = self.next_start(min(later.lineno, len(self.lines)) - 1)
            if not any(map(DEF_LINE.match, self.lines[end:whole])):
                error, end = later, whole
        error.lineno = min(error.lineno or start + 1, self.last_written(start, end) + 1)
        return self.mend(start, end, error)

    def next_start(self, at: int) -> int:
        return self.starts[bisect_right(self.starts, at)]

    def last_written(self, start: int, end: int) -> int:
        return next((at for at in range(end - 1, start, -1) if self.lines[at].strip()), start)

    def mend(self, start: int, end: int, error: SyntaxError) -> tuple[list[Statement], int]:
        text, at = self.text(start, end), (error.lineno or 1) - 1
        if MAGIC.match(self.lines[at]):
            self.lines[at] = MAGIC.sub(r"\1pass", self.lines[at])
            return [], start
        if isinstance(error, IndentationError) and (before := self.before_stray_line(start, at)):
            return [*before], at
        self.spend((start + len(text)) * (1 + text.count("{")))  # each field is parsed by itself
        try:
            if newer := parse_newer(MAGIC.sub(r"\1pass", text), start + 1, self.file):
                return [*newer], end
        except NewerSyntax as caught:
            error = NewerSyntax(caught.msg, (self.file, at + 1, None, None))
        if definition := DEFINITION.match(text):
            if definition[1] == "class" and self.spoil_method(start, end, error):
                return [], start
            header = HEADER.search(text, 0, 4000)
            lines = start + 1 + definition[0].count("\n"), self.last_written(start, end) + 1
            own_lines = lines if definition[1] == "def" else None
            return [Broken(error, definition[2], header[0] if header else None, own_lines)], end
        names = set(re.findall(r"\w+", " ".join(SETS_NAMES.findall(text))))
        return [Broken(error, bears_on=names, is_body=text[0].isspace())], end

    def spoil_method(self, start: int, end: int, error: SyntaxError) -> bool:
        """Have the method with the error raise it, so that the rest of its class can be read."""
        found = {at: m for at in range(start, end) if (m := METHOD.match(self.lines[at]))}
        indent = next((match[1] for match in found.values()), "")
        methods = [at for at in found if len(found[at][1]) <= len(indent) + 2]
        line = (error.lineno or 0) - ("expected an indented block" in error.msg)
        first = max((at for at in methods if at < line), default=None)
        if first is None or isinstance(error, NewerSyntax) or SPOILT in self.lines[first]:
            return False
        last = next((at for at in methods if at > first), end)
        last -= last < end and self.lines[last - 1].lstrip().startswith("@")
        cause = f"{error.msg!r}, ({self.file!r}, {error.lineno}, None, None)"
        raising = f"{indent}def {found[first][2]}{SPOILT}({cause})"
        self.lines[first:last] = [raising, *[""] * (last - first - 1)]
        return True

    def before_stray_line(self, start: int, stray: int) -> list[ast.stmt]:
        """The statements above a badly indented line, if it is plainly no part of them."""
        try:
            found = self.parse(start, stray)
        except SyntaxError:
            return []
        line = self.lines[stray]
        if found and isinstance(found[-1], ast.FunctionDef):
            body = found[-1].body
            is_outside = len(line) - len(line.lstrip()) < body[0].col_offset
            is_whole = DEF_LINE.match(line) or isinstance(body[-1], ast.Return)
            return found if is_outside and is_whole else []
        return found if not found or not hasattr(found[-1], "body") else []
