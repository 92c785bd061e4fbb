"""Word's equations as LaTeX."""

from xml.etree.ElementTree import Element

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# By the names of each structure's parts. Any other just gives its text.
STRUCTURES = {
    "f": r"\frac{<num>}{<den>}",
    "noBar": r"{{<num>} \atop {<den>}}",  # a binomial coefficient, inside its brackets
    "sSub": "{<e>}_{<sub>}",
    "sSup": "{<e>}^{<sup>}",
    "sSubSup": "{<e>}_{<sub>}^{<sup>}",
    "sPre": "{}_{<sub>}^{<sup>}{<e>}",
    "rad": r"\sqrt[<deg>]{<e>}",
    "limLow": r"\underset{<lim>}{<e>}",
    "limUpp": r"\overset{<lim>}{<e>}",
    "bar": r"\overline{<e>}",
    "func": r"<fName>\,<e>",
}
SIGNS = {" ": r"\ ", "\\": r"\backslash "} | {sign: f"\\{sign}" for sign in "{}%#&_$"}
ESCAPES = str.maketrans(SIGNS)


def is_struck(run: Element) -> bool:
    lines = (run.find(f"{WORD}rPr/{WORD}{name}") for name in ("strike", "dstrike"))
    return any(e is not None and e.get(f"{WORD}val") not in ("0", "false") for e in lines)


def latex_of(element: Element, is_deleted: bool = False) -> str:
    kind = element.tag.rpartition("}")[2]
    if kind in ("t", "delText"):
        return (element.text or "").translate(ESCAPES)
    latex = _structure(element, kind)
    is_deleted = is_deleted or kind in ("del", "moveFrom") or is_struck(element)
    return rf"\cancel{{{latex}}}" if latex and is_deleted else latex


def _structure(element: Element, kind: str) -> str:
    parts = [(child.tag.removeprefix(MATH), latex_of(child)) for child in element]
    named, cells = dict(parts), [latex for name, latex in parts if name in ("e", "mr", "oMath")]

    def setting(name: str, usual: str) -> str:
        found = element.find(f"{MATH}{kind}Pr/{MATH}{name}")
        return usual if found is None else found.get(f"{MATH}val", usual).translate(ESCAPES)

    match kind:
        case "d":
            inside = setting("sepChr", "|").join(cells)
            return f"{{{setting('begChr', '(')}{inside}{setting('endChr', ')')}}}"
        case "nary":
            limits = f"_{{{named.get('sub', '')}}}^{{{named.get('sup', '')}}}"
            return setting("chr", "∫") + limits + "".join(cells)
        case "acc":
            return rf"\overset{{{setting('chr', 'ˆ')}}}{{{''.join(cells)}}}"
        case "mr":
            return " & ".join(cells)
        case "m" | "eqArr" | "oMathPara":
            return r"\begin{matrix}" + r" \\ ".join(cells) + r"\end{matrix}"
    if kind not in STRUCTURES:
        return "".join(latex for _, latex in parts)
    latex = STRUCTURES["noBar" if setting("type", "") == "noBar" else kind]
    for name in ("num", "den", "sub", "sup", "deg", "lim", "fName", "e"):
        latex = latex.replace(f"<{name}>", named.get(name, ""))
    return latex
