"""A Word file as Markdown and pictures. mammoth drops equations, so they become LaTeX first."""

import base64
import io
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import mammoth

BODY = "word/document.xml"
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# LaTeX for each structure of an equation, by the names of its parts. Others just give their text.
STRUCTURES = {
    "f": r"\frac{<num>}{<den>}",
    "sSub": "{<e>}_{<sub>}",
    "sSup": "{<e>}^{<sup>}",
    "sSubSup": "{<e>}_{<sub>}^{<sup>}",
    "rad": r"\sqrt[<deg>]{<e>}",
    "limLow": r"\underset{<lim>}{<e>}",
    "bar": r"\overline{<e>}",
}
ESCAPES = str.maketrans({" ": r"\ "} | {sign: f"\\{sign}" for sign in "{}%#&_"})
OPENINGS = {"strong": "**", "sub": "_(", "sup": "^(", "li": "\n• ", "br": "\n", "tr": "\n|"}
CLOSINGS = {"strong": "**", "sub": ")", "sup": ")", "td": " |", "th": " |"}
BLOCKS = {"p", "ul", "ol", "table", "h1", "h2", "h3", "h4", "h5", "h6"}


def read_word(content: bytes) -> list[str | bytes]:
    """Text and pictures, in the order in which they stand."""
    converted = mammoth.convert_to_html(_with_latex(content), include_embedded_style_map=False)
    reader = _Reader()
    reader.feed(converted.value)
    reader.end_text()
    return reader.parts


def _with_latex(content: bytes) -> io.BytesIO:
    rewritten = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(rewritten, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, _without_equations(part) if name == BODY else part)
    return rewritten


def _without_equations(body: bytes) -> bytes:
    root = ElementTree.fromstring(body)
    for kind in ("oMathPara", "oMath"):
        for equation in root.findall(f".//{MATH}{kind}"):
            latex = _latex(equation)
            equation.clear()
            equation.tag = f"{WORD}r"
            ElementTree.SubElement(equation, f"{WORD}t").text = f" ${latex}$ "
    return bytes(ElementTree.tostring(root))


def _latex(element: Element) -> str:
    kind = element.tag.removeprefix(MATH)
    if kind == "t":
        return (element.text or "").translate(ESCAPES)
    parts = [(child.tag.removeprefix(MATH), _latex(child)) for child in element]
    named, cells = dict(parts), [latex for name, latex in parts if name in ("e", "mr", "oMath")]

    def sign(name: str, usual: str) -> str:
        found = element.find(f"{MATH}{kind}Pr/{MATH}{name}")
        return usual if found is None else found.get(f"{MATH}val", usual).translate(ESCAPES)

    match kind:
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(cells) + sign("endChr", ")")
        case "nary":
            limits = f"_{{{named.get('sub', '')}}}^{{{named.get('sup', '')}}}"
            return sign("chr", "∫") + limits + "".join(cells)
        case "acc":
            return rf"\overset{{{sign('chr', 'ˆ')}}}{{{''.join(cells)}}}"
        case "mr":
            return " & ".join(cells)
        case "m" | "eqArr" | "oMathPara":
            return r"\begin{matrix}" + r" \\ ".join(cells) + r"\end{matrix}"
    if kind not in STRUCTURES:
        return "".join(latex for _, latex in parts)
    latex = STRUCTURES[kind]
    for name in ("num", "den", "sub", "sup", "deg", "lim", "e"):
        latex = latex.replace(f"<{name}>", named.get(name, ""))
    return latex


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str | bytes] = []
        self.text: list[str] = []
        self.in_table = False
        self.cells = self.rows = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "img":
            self.end_text()
            self.parts.append(base64.b64decode((dict(attrs)["src"] or "").partition(",")[2]))
        elif tag == "table":
            self.in_table, self.cells, self.rows = True, 0, 0
        self.cells += tag in ("td", "th")
        self.text.append(OPENINGS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self.text.append(CLOSINGS.get(tag, ""))
        if tag == "tr":
            self.rows += 1
            if self.rows == 1:
                self.text.append("\n|" + "-|" * self.cells)
        elif tag == "table":
            self.in_table = False
        if tag in BLOCKS:
            self.text.append(" " if self.in_table else "\n\n")

    def handle_data(self, data: str) -> None:
        self.text.append(data.replace("|", r"\|") if self.in_table else data)

    def end_text(self) -> None:
        if text := "".join(self.text).strip():
            self.parts.append(text)
        self.text = []
