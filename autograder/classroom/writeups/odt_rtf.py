"""OpenDocument text and RTF as Markdown."""

import re
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from striprtf.striprtf import rtf_to_text

from autograder.classroom.writeups.markdown import MERGED, NOT_SHOWN, aside, table, with_looks
from autograder.classroom.writeups.word import picture_from, xml_in

SIGNS = {"s": " ", "tab": "\t", "line-break": "\n", "covered-table-cell": MERGED}
ASIDES = {"note-body": "Footnote", "annotation": "Comment", "text-box": "Text box"}
SHAPES = "line connector custom-shape rect ellipse path polygon polyline g object-ole"
SIGNS |= dict.fromkeys(SHAPES.split(), NOT_SHOWN)
NO_NUMBERS = "<<cite>>[The automatic numbers of headings and lists are not shown.]<</cite>>"
RTF_TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
RTF_LOOKS = {"strike": "s", "striked": "s", "deleted": "s", "super": "sup", "sub": "sub"}
RTF_DROPPED = re.compile(r"\{(?:\\\*)?\\(?:(?:shp)?pict|shp|object|mmath|footnote|annotation)\b")


def odt_as_markdown(archive: ZipFile) -> str:
    content = xml_in(archive, "content.xml")
    styles = [*xml_in(archive, "styles.xml").iter("style"), *content.iter("style")]
    looks = {each.get("name"): _looks(each) for each in styles}
    deleted = {each.get("id"): each.find("deletion") for each in content.iter("changed-region")}

    def plain(text: str | None) -> str:
        return re.sub(r"\n\s*", " ", text or "")

    def inside(element: Element) -> str:
        text = plain(element.text) + "".join(whole(each) + plain(each.tail) for each in element)
        return with_looks(text, looks.get(element.get("style-name"), ()))

    def whole(element: Element) -> str:
        name = element.get("href", "").removeprefix("./").rstrip("/")
        match kind := element.tag:
            case "p" | "h":
                return f"{inside(element)}\n\n"
            case "list-item":
                return f"• {inside(element).lstrip()}"
            case "change" if (gone := deleted.get(element.get("change-id"))) is not None:
                return with_looks(re.sub(r"\n\s*\Z", "", inside(gone)), ["s"])
            case "table":
                rows = element.findall("*/table-row") + element.findall("table-row")
                return table([[whole(cell) for cell in row] for row in rows])
            case "frame" if len(element):  # what follows stands in for its content
                return whole(element[0])
            case "image":
                return picture_from(archive, name)
            case "object":  # an equation keeps what was typed to make it
                typed = xml_in(archive, f"{name}/content.xml").findtext("semantics/annotation")
                return aside("Equation", typed or "") or NOT_SHOWN
            case "tracked-changes" | "creator" | "date" | "note-citation":
                return ""
            case _ if kind in ASIDES:
                return aside(ASIDES[kind], inside(element))
        return inside(element) + SIGNS.get(kind, "")

    may_count = any(each.tag in ("list", "h") for each in content.iter())
    return f"{NO_NUMBERS * may_count}\n\n{inside(next(content.iter('body')))}"


def _looks(style: Element) -> set[str]:
    own = {name: value for each in style.iter("text-properties") for name, value in each.items()}
    height = own.get("text-position", "0")
    looks = {"sub" if height.startswith(("sub", "-")) else "sup"} if height[0] != "0" else set()
    return looks | ({"s"} if own.get("text-line-through-style", "none") != "none" else set())


def rtf_as_markdown(text: str) -> str:
    """The library reads plain text alone, so what it would drop is first written into the text."""
    looks, tokens = [set[str]()], []  # the looks of each group that is open
    for match in RTF_TOKEN.finditer(RTF_DROPPED.sub(lambda m: NOT_SHOWN + m[0], text)):
        token, word, before = match[0], match[1], looks[-1]
        if token in "{}":
            looks = [*looks, before] if token == "{" else looks[:-1] or looks
        elif look := RTF_LOOKS.get(word):
            looks[-1] = before - {look} if match[2] == "0" else before | {look}
        elif word in ("plain", "nosupersub"):
            looks[-1] = set() if word == "plain" else before & {"s"}
        tokens.append(token)
        if looks[-1] != before:
            tokens.append(f"{{}}\0{' '.join(looks[-1])}\0")
    _, *runs = f"\0\0{rtf_to_text(''.join(tokens), errors='replace')}".split("\0")  # type: ignore[no-untyped-call]
    return "".join(map(with_looks, runs[1::2], map(str.split, runs[::2]))).replace("\n", "\n\n")
