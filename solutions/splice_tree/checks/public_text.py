"""Reading format_tree's text, which has the layout that the handout states in 3d."""

import re

from public_trees import BRANCHES, is_inner, nodes

from autograder.checks import difference, show

LAYOUT = """The layout is one line for each node, and nothing else:
  [3+ 5-] position 9 = G? gain 0.35
    yes [3+ 2-]
    no  [0+ 3-]"""
BRANCH_OF = {"yes": "yes", "match": "yes", "no": "no", "mismatch": "no"}
# A line without its spaces.
NODE = re.compile(
    r"(?:(?P<word>yes|no|match|mismatch):?)?"
    r"\[(?P<pos>\d+)\+(?P<neg>\d+)-\]"
    r"(?:position(?P<position>\d+)=(?P<base>[ACGT])\?gain(?P<gain>\d*\.?\d+(?:e[-+]?\d+)?))?",
    re.IGNORECASE | re.ASCII,
)
LONGEST_LINE = 200  # without its spaces
GAIN_ROUNDING = 0.005 + 1e-9  # to two decimals


def text_fault(text, tree):
    """The first thing that is wrong, from the top down, or None."""
    if text is None:
        return "It should return the text, not print it."
    if not isinstance(text, str):
        return f"It should return the text as one string: {difference(text, '')}"
    lines = _read_lines(text)
    try:
        root = _next_line(lines, "the root")
        assert not root["word"], f"{root['place']} is the root, which is on no branch.\n{LAYOUT}"
        _require_subtree(root, tree, lines)
        extra = next(lines, None)
        assert not extra, f"{extra['place']} comes after the last node of the tree."
    except AssertionError as error:
        return str(error)
    return None


def names_every_node(text, tree):
    """Whether each node has a short line with its counts and its question, in any layout."""
    lines = [set(re.findall(r"[\d.]*\d|\b[ACGT]\b", line)) for line in text.splitlines()]
    short = [words for words in lines if len(words) <= 8]
    wanted = (
        {str(node[key]) for key in ("pos", "neg", "position", "base") if key in node}
        for node in nodes(tree)
    )
    return all(any(each <= words for words in short) for each in wanted)


def _read_lines(text):
    for number, line in enumerate(text.splitlines(), 1):
        if packed := "".join(line.split()):
            place = f"Line {number}, {show(line.strip(), 80)},"
            match = len(packed) <= LONGEST_LINE and NODE.fullmatch(packed)
            assert match, f"{place} could not be read. {LAYOUT}"
            yield match.groupdict() | {"place": place}


def _next_line(lines, wanted):
    line = next(lines, None)
    assert line, f"The text ends before {wanted}."
    return line


def _require_subtree(line, node, lines):
    """`line` should describe `node`, and the next of `lines` its two branches, in either order."""
    _require_values(line, node)
    parent = f"the node {_counts(node)}"
    waiting = list(BRANCHES) if is_inner(node) else []
    while waiting:
        wanted = f"the {' or '.join(waiting)} branch of {parent}"
        below = _next_line(lines, wanted)
        assert below["word"], f"{below['place']} does not start with yes or no.\n{LAYOUT}"
        branch = BRANCH_OF[below["word"].lower()]
        assert branch in waiting, f"{below['place']} stands where {wanted} should be."
        waiting.remove(branch)
        other = node["no" if branch == "yes" else "yes"]
        assert _counts(below) == _counts(node[branch]) or _counts(below) != _counts(other), (
            f"{below['place']} has the counts of the other branch of {parent}."
        )
        _require_subtree(below, node[branch], lines)


def _require_values(line, node):
    if _counts(line) != _counts(node):
        exchanged = {"pos": node["neg"], "neg": node["pos"]}
        assert _counts(line) != _counts(exchanged), (
            f"{line['place']} calls the positives negative: it should have {_counts(node)}."
        )
    assert _counts(line) == _counts(node) and _has_question_of(line, node), (
        f"{line['place']} stands for a node that should read {show(_written(node))}."
    )


def _has_question_of(line, node):
    if not (line["position"] and is_inner(node)):
        return not line["position"] and not is_inner(node)
    return (
        int(line["position"]) == node["position"]
        and line["base"].upper() == node["base"]
        and abs(float(line["gain"]) - node["gain"]) <= GAIN_ROUNDING
    )


def _counts(node):
    return f"[{int(node['pos'])}+ {int(node['neg'])}-]"


def _written(node):
    if not is_inner(node):
        return _counts(node)
    return f"{_counts(node)} position {node['position']} = {node['base']}? gain {node['gain']:.2f}"
