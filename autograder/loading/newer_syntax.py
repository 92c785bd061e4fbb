"""Reading what Python 3.12 to 3.14 allow, so that the grader's version of Python costs no mark."""

import ast
import re
from typing import Any

OLDEST_PYTHON = (3, 11)
PREFIX_AND_QUOTE = r"""(?P<prefix>\b[rbfutRBFUT]{1,2})?(?P<quote>"{3}|'{3}|["'])"""
TOKEN = re.compile(rf"#.*|{PREFIX_AND_QUOTE}|!=|[\[\](){{}}:!]")
TYPE_PARAMETERS = r"\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]"
OLDER_SPELLINGS = (
    (rf"(?m)^([ \t]*(?:def|class) +\w+){TYPE_PARAMETERS}", r"\1"),
    (rf"(?m)^([ \t]*)type +(\w+)(?:{TYPE_PARAMETERS})? *=", r"\1\2 = object or"),
    (r"(?m)^([ \t]*except +)([\w.]+(?:, *[\w.]+)+) *:", r"\1(\2):"),
)
Span = tuple[int, int]


class NewerSyntax(SyntaxError):
    """Right in some Python, and with no older spelling."""


def parse(text: str, first_line: int, file: str) -> list[ast.stmt]:
    """As the oldest Python does, so that every kit agrees with the grader."""
    try:
        # Without its name, or Python would quote that file's line and not this text's.
        return ast.parse("\n" * (first_line - 1) + text, feature_version=OLDEST_PYTHON).body
    except SyntaxError as error:
        kind = NewerSyntax if "only supported in Python" in error.msg else type(error)
        raise kind(error.msg, (file, error.lineno, None, None)) from None
    except (ValueError, RecursionError, MemoryError):
        message = "it is nested too deeply, or is not text"
        raise SyntaxError(message, (file, None, None, None)) from None


def parse_newer(text: str, first_line: int, file: str) -> list[ast.stmt] | None:
    """None if newer syntax is not what is wrong with `text`."""
    for pattern, replacement in OLDER_SPELLINGS:
        text = re.sub(pattern, replacement, text)
    try:
        text, fields, has_template = _without_fields(text, first_line)
        tree = ast.Module(parse(text, first_line, file), [])
        _PutBack(fields, file).visit(tree)
    except (SyntaxError, IndexError, RecursionError):
        return None
    if has_template:
        raise NewerSyntax("t-strings came with Python 3.14", (file, first_line, None, None))
    return tree.body


def _without_fields(text: str, first_line: int) -> tuple[str, dict[str, tuple[str, int]], bool]:
    """A name takes the place of each expression in an f-string, as 3.11 is fussy about those."""
    fields: dict[str, tuple[str, int]] = {}
    pieces, at, has_template = [], 0, False
    while token := TOKEN.search(text, at):
        pieces.append(text[at : token.start()])
        at = token.end()
        if not token["quote"]:
            pieces.append(token[0])
            continue
        spans: list[Span] = []
        end, lost_lines = _string_end(text, token, spans), 0
        has_template |= "t" in token[0].lower()
        pieces.append(token[0].lower().replace("t", "f"))
        for start, stop in spans:
            name = f"_field_{len(fields)}_"
            fields[name] = text[start:stop], first_line + text.count("\n", 0, start)
            pieces += [text[at:start], name]
            lost_lines += text.count("\n", start, stop)
            at = stop
        pieces += [text[at:end], "\\\n " * lost_lines]
        at = end
    return "".join([*pieces, text[at:]]), fields, has_template


def _string_end(text: str, opening: re.Match[str], spans: list[Span]) -> int:
    """Adds the places of the string's expressions to `spans`."""
    at, quote, prefix = opening.end(), opening["quote"], (opening["prefix"] or "").lower()
    has_fields = "f" in prefix or "t" in prefix
    while not text.startswith(quote, at):
        if text.startswith("\\N{", at) and "r" not in prefix:
            at += 3
        elif text.startswith("{{", at) or (text[at] == "\\" and text[at + 1] != "{"):
            at += 2
        elif text[at] == "{" and has_fields:
            at = _field_end(text, at + 1, spans)
        else:
            at += 1
    return at + len(quote)


def _field_end(text: str, start: int, spans: list[Span]) -> int:
    at, depth = start, 0
    while (token := TOKEN.search(text, at)) and (depth or token[0] not in ("}", ":", "!")):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        at = _string_end(text, token, []) if token["quote"] else token.end()
    at = token.start() if token else len(text)
    spans.append((start, start + len(text[start:at].rstrip(" ").removesuffix("="))))
    while text[at] != "}":  # the format, which may have fields of its own
        at = _field_end(text, at + 1, spans) if text[at] == "{" else at + 1
    return at + 1


class _PutBack(ast.NodeTransformer):
    def __init__(self, fields: dict[str, tuple[str, int]], file: str) -> None:
        self.fields, self.file = fields, file

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id not in self.fields:
            return node
        text, line = self.fields[node.id]
        match parse_newer(f"({text}\n)", line, self.file):
            case [ast.Expr(value)] if text.strip():
                return value
        raise SyntaxError

    def visit_Constant(self, node: ast.Constant) -> Any:
        """f"{x=}" shows the expression too."""
        if isinstance(node.value, str):
            for name in self.fields.keys() & re.findall(r"_field_\d+_", node.value):
                node.value = node.value.replace(name, self.fields[name][0])
        return node
