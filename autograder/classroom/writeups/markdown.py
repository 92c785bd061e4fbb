"""A notebook as Markdown, and the pictures that are pasted into Markdown. Nothing is run."""

import base64
import json
import re
from typing import Any

from autograder.submission.notebooks import Cell, read_cells

# As Colab pastes it. The groups are its caption and its content.
PICTURE = re.compile(
    r"(?:!\[([^]\n]{0,200})\]\()?data:image/(?:png|jpeg|gif|webp|bmp);base64,"
    r"((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2,3}=+)?)\)?"
)


def picture_in(match: re.Match[str]) -> bytes:
    return base64.b64decode(f"{match[2]}=")


def text_and_pictures(markdown: str) -> list[str | bytes]:
    parts, end = list[str | bytes](), 0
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
            place = f"attachment:{name}"
            text = (
                text.replace(place, _form(bundle), 1)
                if place in text
                else f"{text}\n{_form(bundle)}"
            )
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
    if "text/plain" in bundle:
        return _fenced("".join(bundle["text/plain"]))
    return "[Something stands here that only Jupyter can show.]"


def _fenced(text: str) -> str:
    return f"``````\n{text.rstrip()}\n``````" if text.strip() else ""
