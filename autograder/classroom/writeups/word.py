"""A Word file as Markdown. What mammoth would drop in silence is first rewritten as text."""

import io
import re
import zipfile
from collections.abc import Iterator
from html.parser import HTMLParser
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import mammoth

from autograder.classroom.writeups.word_equations import MATH, WORD, is_struck, latex_of

TEXT_PARTS = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
NOT_SHOWN = " [A chart, drawing or object stands here that only the file itself can show.] "
MARKS = {"strong": "**", "s": "~~"}
OPENINGS = {"sub": "_(", "sup": "^(", "li": "\n• ", "br": "\n"}
CLOSINGS = {"sub": ")", "sup": ")", "td": " |", "th": " |"}
BLOCKS = {"p", "ul", "ol", "table", "h1", "h2", "h3", "h4", "h5", "h6"}
ROMAN = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]


def as_markdown(content: bytes) -> str:
    rewritten = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(rewritten, "w") as new:
        parts = {name: old.read(name) for name in old.namelist()}
        lists, styles = (
            ElementTree.fromstring(parts.pop(f"word/{name}.xml", b"<none/>"))
            for name in ("numbering", "styles")
        )
        for name, part in parts.items():
            if TEXT_PARTS.fullmatch(name):
                root = ElementTree.fromstring(part)
                _spell_out(root)
                for paragraph, label in list(_numbers(root, lists, styles)):
                    paragraph.insert(0, _as_run(Element(""), f"{label} "))
                part = ElementTree.tostring(root)
            new.writestr(name, part)
    reader = _Reader()
    reader.feed(mammoth.convert_to_html(rewritten, include_embedded_style_map=False).value)
    return "".join(reader.text).strip()


def _as_run(element: Element, text: str) -> Element:
    element.clear()
    element.tag = f"{WORD}r"
    SubElement(element, f"{WORD}t").text = text
    return element


def _spell_out(element: Element, is_deleted: bool = False) -> None:
    """Equations become LaTeX, tracked deletions are struck out, and a chart leaves a notice."""
    kind = element.tag.removeprefix(WORD)
    if element.tag in (f"{MATH}oMathPara", f"{MATH}oMath"):
        _as_run(element, f" \\({latex_of(element, is_deleted)}\\) ")
    elif kind in ("drawing", "pict", "object", "altChunk"):
        inside = {each.tag.rpartition("}")[2] for each in element.iter()}
        if inside.isdisjoint({"blip", "imagedata", "txbxContent"}):
            _as_run(element, NOT_SHOWN)
    elif kind in ("del", "ins", "moveFrom", "moveTo", "fldSimple") and len(element):
        element.tag, is_deleted = f"{WORD}smartTag", is_deleted or kind in ("del", "moveFrom")
    elif kind == "delText":
        element.tag = f"{WORD}t"
    elif kind == "r" and (is_deleted or is_struck(element)):
        element.insert(0, struck := Element(f"{WORD}rPr"))
        SubElement(struck, f"{WORD}strike")
    for child in element:
        _spell_out(child, is_deleted)


def _value(element: Element | None, path: str) -> str:
    found = None if element is None else element.find(path.replace("w:", WORD))
    return "" if found is None else found.get(f"{WORD}val", "")


def _by(root: Element, kind: str, id: str) -> dict[str | None, Element]:
    return {each.get(WORD + id): each for each in root.findall(WORD + kind)}


def _numbers(root: Element, lists: Element, styles: Element) -> Iterator[tuple[Element, str]]:
    """Each paragraph that Word numbers, with its label, such as 2.3 or (b)."""
    uses, kinds = _by(lists, "num", "numId"), _by(lists, "abstractNum", "abstractNumId")
    by_style, counts = _by(styles, "style", "styleId"), dict[str, dict[int, int]]()
    for paragraph in root.iter(f"{WORD}p"):
        sources = paragraph, by_style.get(_value(paragraph, "w:pPr/w:pStyle"))
        id, depth = (
            next(filter(None, (_value(each, f"w:pPr/w:numPr/w:{name}") for each in sources)), "0")
            for name in ("numId", "ilvl")
        )
        kind = _value(uses.get(id), "w:abstractNumId")
        if kind not in kinds or depth not in (levels := _by(kinds[kind], "lvl", "ilvl")):
            continue
        starts = [int(_value(levels.get(str(at)), "w:start") or 1) for at in range(9)]
        last = counts.get(kind, {})
        now = counts[kind] = {at: last.get(at, starts[at]) for at in range(int(depth) + 1)}
        now[int(depth)] += int(depth) in last
        if (restart := _by(uses[id], "lvlOverride", "ilvl").get(depth)) is not None:
            now[int(depth)] = int(_value(restart, "w:startOverride") or now[int(depth)])
            uses[id].remove(restart)  # it is for the first paragraph alone
        label = _value(levels[depth], "w:lvlText")
        for at, count in now.items():
            label = label.replace(f"%{at + 1}", _numeral(count, levels.get(str(at))))
        yield paragraph, "•" if _value(levels[depth], "w:numFmt") == "bullet" else label


def _numeral(count: int, level: Element | None) -> str:
    form, text = _value(level, "w:numFmt"), str(count)
    if form.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26)
    elif form.endswith("Roman") and count < 40:
        text = "x" * (count // 10) + ROMAN[count % 10]
    return text.upper() if form.startswith("upper") else text


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.text: list[str] = []
        self.starts: list[int] = []  # where in it each open mark began
        self.in_table = False
        self.cells = self.rows = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "img":  # whatever its kind, it is tried as a picture
            self.text.append(f"data:image/png;base64,{str(dict(attrs)['src']).partition(',')[2]}\n")
        elif tag == "table":
            self.in_table, self.cells, self.rows = True, 0, 0
        elif tag in MARKS:
            self.starts.append(len(self.text))
        self.cells += tag in ("td", "th")
        self.text.append("\n|" if tag == "tr" else OPENINGS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if tag in MARKS:  # Markdown wants no space just inside them
            inner = "".join(self.text[(start := self.starts.pop()) :])
            marked = MARKS[tag] + inner.strip() + MARKS[tag]
            self.text[start:] = [
                inner.replace(inner.strip(), marked, 1) if inner.strip() else inner
            ]
        self.text.append(CLOSINGS.get(tag, ""))
        self.rows += tag == "tr"
        if tag == "tr" and self.rows == 1:
            self.text.append("\n|" + "-|" * self.cells)
        self.in_table = self.in_table and tag != "table"
        if tag in BLOCKS:
            self.text.append(" " if self.in_table else "\n\n")

    def handle_data(self, data: str) -> None:
        self.text.append(data.replace("|", r"\|") if self.in_table else data)
