"""The Markdown into which notebooks and documents are turned. Nothing in them is run."""

import base64
import json
import re
from collections.abc import Collection
from typing import Any

from autograder.submission.notebooks import Cell, read_cells

# Two files that show this may differ, though all that is shown of them is alike.
NOTICE = "<<cite>>"
NOT_SHOWN = f" {NOTICE}[A chart, picture or other object that only the file can show.]<</cite>> "
# As Colab pastes it. The groups are its caption and its content.
PICTURE = re.compile(
    r"(?:!\[([^]\n]{0,200})\]\()?data:image/(?:png|jpeg|gif|webp|bmp);base64,"
    r"((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2,3}=+)?)\)?"
)
MERGED = "[merged]"
# The Symbol font from its space on, with the arrows and ticks of Wingdings where it has only the
# pieces of tall brackets. Programs save both fonts' signs from U+F020 on.
SYMBOL = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ"
    f"{{|}}∼{'?' * 33}€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒"
)
WINGDINGS = dict(zip("\uf0df\uf0e0\uf0e7\uf0e8\uf0f3\uf0fb\uf0fc", "←→⇐⇒⇔✗✓", strict=True))
SIGNS = dict(enumerate(SYMBOL, 0xF020)) | str.maketrans(WINGDINGS | {"\uf0e5": "∑", "\uf0f2": "∫"})


def picture_in(match: re.Match[str]) -> bytes:
    return base64.b64decode(f"{match[2]}=")


def text_and_pictures(markdown: str) -> list[str | bytes]:
    """The same, however a word processor happened to cut the text into runs."""
    parts, end, joins = list[str | bytes](), 0, 1
    while joins:
        markdown, joins = re.subn(r"<</(\w+)>><<\1>>", "", markdown)
    markdown = re.sub(r"(?<! )( ++)((?:<</\w+>>)+)", r"\2\1", markdown).translate(SIGNS)
    for match in PICTURE.finditer(markdown):
        parts += f"{markdown[end : match.start()]}{match[1] or ''}".strip("\n"), picture_in(match)
        end = match.end()
    return [part for part in (*parts, markdown[end:].strip("\n")) if part.strip()]


def shown_cells(path: str, content: bytes) -> dict[Cell, str]:
    """Each cell as Markdown, with what is attached to it and what it printed."""
    cells, notebook = read_cells(path, content), json.loads(content)
    saved = notebook.get("cells") or [{}] * len(cells)
    return {cell: _shown(cell, raw) for cell, raw in zip(cells, saved, strict=False)}


def _shown(cell: Cell, saved: dict[str, Any]) -> str:
    text = _fenced(cell.source) if cell.kind == "code" else cell.source
    try:
        for name, bundle in saved.get("attachments", {}).items():
            before, found, after = text.partition(f"attachment:{name}")
            text = before + ("" if found else "\n") + _form(bundle) + after
        for output in saved.get("outputs", []):
            printed = output.get("text") or output.get("evalue") or ""
            text += "\n\n" + _form(output.get("data") or {"text/plain": printed})
    except (AttributeError, TypeError):
        text += "\n\n[The rest of this cell is damaged.]"
    return text


def _form(bundle: dict[str, Any]) -> str:
    """The richest form that is safe to show."""
    for kind in ("image/png", "image/jpeg", "image/gif", "image/webp"):
        if kind in bundle:
            return f"data:{kind};base64,{''.join(''.join(bundle[kind]).split())}"
    if typeset := bundle.get("text/markdown") or bundle.get("text/latex"):
        return "".join(typeset)
    if "text/plain" in bundle:
        return _fenced("".join(bundle["text/plain"]))
    return NOT_SHOWN


def _fenced(text: str) -> str:
    return f"``````\n{text.rstrip()}\n``````" if text.strip() else ""


def with_looks(text: str, looks: Collection[str]) -> str:
    """Each line between the marks that reports/prose.py knows, such as <<s>> and <</s>>."""
    if "s" in looks:
        text = text.replace("\ndata:image/", "[the picture below]\ndata:image/")
    for look in sorted(looks):
        text = re.sub(r"(?m)^(?!data:image/).+", rf"<<{look}>>\g<0><</{look}>>", text)
    return text


def aside(kind: str, text: str) -> str:
    return f" [{kind}: {text.strip()}] " if text.strip() else ""


def table(rows: list[list[str]]) -> str:
    """Its pictures follow it."""
    width, lines = max(map(len, rows), default=0), []
    for row in rows:
        cells = (PICTURE.sub("[picture below]", cell).strip() for cell in row)
        cells = (re.sub(r"\\?\|", r"\|", re.sub(r"\s*\n\s*", "<<br>>", cell)) for cell in cells)
        lines.append(f"| {' | '.join(cells)} |{' |' * (width - len(row))}")
    lines.insert(1, "|" + "-|" * width)
    pictures = (match[0] for row in rows for cell in row for match in PICTURE.finditer(cell))
    return "\n".join(["", "", *lines, "", *pictures, "", ""])
