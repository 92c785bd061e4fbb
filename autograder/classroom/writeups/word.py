"""A Word file as Markdown. Any element that is not known here still gives its text."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from autograder.classroom.writeups import markdown

LOOKS = {"strike": "s", "dstrike": "s", "b": "b", "u": "u", "highlight": "mark"}
HEIGHTS = {"superscript": "sup", "subscript": "sub"}
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
ROMAN = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
OFF = {"", "0", "false", "off", "none"}
# Equations, by the names of each structure's parts. Any other just gives its text.
STRUCTURES = {
    "f": r"\frac{%(num)s}{%(den)s}",
    "noBar": r"{{%(num)s} \atop {%(den)s}}",  # a binomial coefficient, inside its brackets
    "sPre": "{}_{%(sub)s}^{%(sup)s}{%(e)s}",
    "rad": r"\sqrt[%(deg)s]{%(e)s}",
    "limLow": r"\underset{%(lim)s}{%(e)s}",
    "limUpp": r"\overset{%(lim)s}{%(e)s}",
    "bar": r"\overline{%(e)s}",
    "func": r"%(fName)s\,%(e)s",
    "sSub": "{%(e)s}_{%(sub)s}",
    "sSup": "{%(e)s}^{%(sup)s}",
    "sSubSup": "{%(e)s}_{%(sub)s}^{%(sup)s}",
}
SIGNS = {" ": r"\ ", "\\": r"\backslash ", "~": "∼", "^": "ˆ", "\u0302": "ˆ", "\u0303": "˜"}
ESCAPES = str.maketrans(SIGNS | {sign: f"\\{sign}" for sign in "{}%#&_$"})


class WordFile:
    def __init__(self, archive: ZipFile) -> None:
        self.archive, self.links = archive, dict[str, str]()
        self.styles = _by(self._xml("styles"), "style", "styleId")
        self.uses = _by(lists := self._xml("numbering"), "num", "numId")
        self.lists = _by(lists, "abstractNum", "abstractNumId")
        self.counts: dict[str, dict[int, int]] = {}  # by list and depth
        self.notes: dict[tuple[str, str], str] = {}  # by kind and ID

    def as_markdown(self) -> str:
        for kind in ("comment", "footnote", "endnote"):
            for id, note in _by(self._open(f"{kind}s"), kind, "id").items():
                self.notes[kind, id] = markdown.aside(kind.capitalize(), self._text(note))
        names = "\n".join(sorted(self.archive.namelist()))
        parts = re.findall(r"(?m)^word/((?:document|header|footer)\d*)\.xml$", names)
        body, *margins = (self._text(self._open(part)) for part in parts)
        return body + markdown.aside("Header or footer", "".join(margins))

    def _xml(self, part: str) -> Element:
        return xml_in(self.archive, f"word/{part}.xml")

    def _open(self, part: str) -> Element:
        links = xml_in(self.archive, f"word/_rels/{part}.xml.rels")
        self.links = {each.attrib["Id"]: each.attrib["Target"] for each in links}
        return self._xml(part)

    def _text(self, element: Element, above: tuple[Element, ...] = ()) -> str:
        """`above` are its paragraph and that one's styles."""

        def inside(parent: Element = element) -> str:
            return "".join(self._text(child, above) for child in parent)

        match element.tag:
            case "t" | "delText":
                return element.text or ""
            case "p":
                above = (element, *self._styles(_setting(element, "pPr/pStyle")))
                return f"{self._number(above)}{inside()}\n\n"
            case "r":
                own = self._styles(_setting(element, "rPr/rStyle"))
                return _as_it_looks(inside(), (element, *own, *above))
            case "del" | "moveFrom":
                return markdown.with_looks(re.sub("<</?s>>", "", inside()), ["s"])
            case "oMath":
                return rf" \({_latex(element)}\) "
            case "sym":
                sign = chr(int(element.attrib["char"], 16) | 0xF000)
                is_known = element.get("font") == "Symbol" or sign in markdown.WINGDINGS
                return sign if is_known else markdown.NOT_SHOWN
            case "hyperlink" if target := self.links.get(element.get("id", "")):
                return text if target in (text := inside()) else f"{text} ({target})"
            case "commentReference" | "footnoteReference" | "endnoteReference":
                return self.notes.get((element.tag[: -len("Reference")], element.attrib["id"]), "")
            case "tbl":
                rows = element.findall("tr") + element.findall("sdt//tr")
                return markdown.table([list(self._cells(row)) for row in rows])
            case "drawing" | "pict" | "object" | "altChunk" | "contentPart":
                return self._drawing(element)
            case "pPr" | "rPr" | "Fallback":  # the last repeats its neighbour, for old programs
                return ""
        return CHARACTERS.get(element.tag) or inside()

    def _cells(self, row: Element) -> Iterator[str]:
        yield from [""] * int(_setting(row, "trPr/gridBefore", "0"))
        for cell in (each for child in row for each in child.findall("*/tc") or [child]):
            if cell.tag == "tc":
                goes_on = _setting(cell, "tcPr/vMerge", "restart") != "restart"
                yield self._text(cell).strip() or markdown.MERGED * goes_on
                yield from [markdown.MERGED] * (int(_setting(cell, "tcPr/gridSpan", "1")) - 1)

    def _drawing(self, element: Element) -> str:
        """Its pictures and text boxes. More than one make a diagram, which has lines too."""
        boxes = element.findall(".//txbxContent")
        parts = [markdown.aside("Text box", self._text(box)) for box in boxes]
        for each in [] if boxes else element.findall(".//blip") + element.findall(".//imagedata"):
            target = self.links.get(each.get("embed") or each.get("id", ""), "")
            name = target[1:] if target.startswith("/") else f"word/{target}"
            parts.append(picture_from(self.archive, name))
        is_group = any(each.tag in ("wgp", "wpc", "group") for each in element.iter())
        return "".join(parts) + markdown.NOT_SHOWN * (is_group or not any(parts))

    def _styles(self, id: str) -> Iterator[Element]:
        """A style, and those that it is based on."""
        for _ in range(10):
            if id in self.styles:
                yield self.styles[id]
                id = _setting(self.styles[id], "basedOn")

    def _number(self, sources: tuple[Element, ...]) -> str:
        """The label that Word gives the next paragraph, such as 2.3 or (b)."""
        id, depth = (_first(sources, f"pPr/numPr/{name}") or "0" for name in ("numId", "ilvl"))
        kind = _setting(self.uses[id], "abstractNumId") if id in self.uses else ""
        if kind not in self.lists or depth not in (levels := _by(self.lists[kind], "lvl", "ilvl")):
            return ""
        starts = {int(at): int(_setting(level, "start", "1")) for at, level in levels.items()}
        last = self.counts.get(kind, {})
        now = {at: last.get(at, start) for at, start in starts.items() if at <= int(depth)}
        now[int(depth)] += int(depth) in last
        if (restart := _by(self.uses[id], "lvlOverride", "ilvl").get(depth)) is not None:
            now[int(depth)] = int(_setting(restart, "startOverride") or now[int(depth)])
            self.uses[id].remove(restart)  # it is for the first paragraph alone
        self.counts[kind], label = now, _setting(levels[depth], "lvlText")
        for at, count in now.items():
            label = label.replace(
                f"%{at + 1}", _numeral(count, _setting(levels[str(at)], "numFmt"))
            )
        return "• " if _setting(levels[depth], "numFmt") == "bullet" else f"{label} "


def _by(root: Element, kind: str, id: str) -> dict[str, Element]:
    return {each.get(id, ""): each for each in root.findall(kind)}


def _first(sources: tuple[Element, ...], path: str) -> str:
    return next(filter(None, (_setting(each, path) for each in sources)), "")


def _as_it_looks(text: str, sources: tuple[Element, ...]) -> str:
    looks = {look for name, look in LOOKS.items() if _first(sources, f"rPr/{name}") not in OFF}
    looks |= {HEIGHTS.get(_first(sources, "rPr/vertAlign"), "")} - {""}
    if sources[0].findall("rPr/rFonts[@ascii='Symbol']/../../t"):
        text = text.translate(dict(enumerate(markdown.SYMBOL[:95], ord(" "))))
    is_note = any(each.tag.endswith("noteReference") for each in sources[0])
    return markdown.with_looks(text, looks - {"sup"} if is_note else looks)


def _numeral(count: int, form: str) -> str:
    text = str(count)
    if form.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26)
    elif form.endswith("Roman") and count < 40:
        text = "x" * (count // 10) + ROMAN[count % 10]
    return text.upper() if form.startswith("upper") else text


def xml_in(archive: ZipFile, name: str) -> Element:
    """With no namespaces in its names. A part that is missing is empty."""
    root = fromstring(archive.read(name)) if name in archive.namelist() else Element("none")
    for each in root.iter():
        each.tag = each.tag.rpartition("}")[2]
        each.attrib = {key.rpartition("}")[2]: value for key, value in each.attrib.items()}
    return root


def picture_from(archive: ZipFile, name: str) -> str:
    """Whatever its kind, it is tried as a picture."""
    if name not in archive.namelist():
        return markdown.NOT_SHOWN
    return f"\ndata:image/png;base64,{base64.b64encode(archive.read(name)).decode()}\n"


def _setting(element: Element, path: str, usual: str = "") -> str:
    """One that is there without a value is on."""
    return usual if (found := element.find(path)) is None else found.get("val", "on")


def _latex(element: Element) -> str:
    if element.tag in ("t", "delText"):
        return (element.text or "").translate(ESCAPES)
    latex = _structure(element)
    lines = {_setting(element, f"rPr/{name}", "0") for name in ("strike", "dstrike")}
    is_struck = element.tag in ("del", "moveFrom") or lines - OFF
    return rf"\cancel{{{latex}}}" if latex and is_struck else latex


def _structure(element: Element) -> str:
    kind, parts = element.tag, [(child.tag, _latex(child)) for child in element]
    cells = [latex for name, latex in parts if name in ("e", "mr")]
    named = defaultdict(str, parts, all="".join(latex for _, latex in parts))

    def sign(name: str, usual: str) -> str:
        return _setting(element, f"{kind}Pr/{name}", usual).translate(ESCAPES)

    match kind:
        case "d":
            inside = sign("sepChr", "|").join(cells)
            return f"{{{sign('begChr', '(')}{inside}{sign('endChr', ')')}}}"
        case "nary":
            return f"{sign('chr', '∫')}_{{{named['sub']}}}^{{{named['sup']}}}{named['e']}"
        case "acc" | "groupChr":
            side = "over" if kind == "acc" or sign("pos", "") == "top" else "under"
            return rf"\{side}set{{{sign('chr', 'ˆ' if kind == 'acc' else '⏟')}}}{{{named['e']}}}"
        case "mr":
            return " & ".join(cells)
        case "m" | "eqArr":
            return r"\begin{matrix}" + r" \\ ".join(cells) + r"\end{matrix}"
    return STRUCTURES.get("noBar" if sign("type", "") == "noBar" else kind, "%(all)s") % named
