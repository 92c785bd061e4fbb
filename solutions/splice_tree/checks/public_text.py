"""Reading a tree's text, whatever its layout. The trees that are used have no count twice."""

import re
from collections import Counter

from public_places import NUMBER, misplaced, stands_for
from public_trees import BRANCHES, is_inner, nodes

from autograder.checks import difference

ANSWER = re.compile(r"(?<![a-z])(?:(yes|true)|no|false)(?![a-z])", re.IGNORECASE)
CLASS = re.compile(r"(?<![a-z])(pos|neg)(?:itives?|atives?)?(?![a-z])", re.IGNORECASE)
OTHER_BRANCH = re.compile(
    r"(?<![a-z])(?:no|not|non|false|else|other\w*|isn't|f|n(?!\s*=\s*\d))(?![a-z])|!|≠|<>|¬|✗|/=|~="
    r"|[ACGT]\W{0,4}[CGT]\W{0,4}(?:or )?[GT](?![a-z])",
    re.IGNORECASE,
)


def text_fault(text, tree):
    if not isinstance(text, str):
        return f"It should return the text, not print it: {difference(text, '')}"
    text = re.sub(r"\x1b\[[\d;]*m", "", text)  # colours
    numbers = NUMBER.findall(text)
    wholes = Counter(float(number) for number in numbers)
    for node in nodes(tree):
        if not (wholes[node["pos"]] and wholes[node["neg"]]):
            kind = "inner node" if is_inner(node) else "leaf"
            return f"The text does not give both counts of the {kind} with {_counts(node)}."
    questions = list(filter(is_inner, nodes(tree)))
    for node in questions:
        where = f"of the node with {_counts(node)}"
        if not wholes[node["position"]]:
            return f"The text does not give the position, {node['position']}, {where}."
        if not re.search(rf"(?<![A-Z]){node['base']}(?![A-Za-z])|\b{node['base'].lower()}\b", text):
            return f"The text does not give the base, {node['base']}, {where}."
        if not any(stands_for(number, node["gain"]) for number in numbers):
            return f"The text does not give the gain, {node['gain']:.2f} to two decimals, {where}."
    if len(OTHER_BRANCH.findall(text)) < len(questions):
        return "The text does not say which branch is yes and which is no."
    return (_swapped(text, tree) or misplaced(text, tree)) if len(questions) > 2 else None


def _counts(node):
    return f"{node['pos']} positives and {node['neg']} negatives"


def _swapped(text, tree):
    """Only a text that is the wrong way round at every node, however it is read, is refused."""
    places = {float(match[0]): match.start() for match in NUMBER.finditer(text)}

    def line_round(at):
        return text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0]

    def names_counts_backwards(node):
        names = [name.lower() for name in CLASS.findall(line_round(places[node["pos"]]))]
        pos_first = places[node["pos"]] < places[node["neg"]]
        return names == (["neg", "pos"] if pos_first else ["pos", "neg"])

    if all(map(names_counts_backwards, nodes(tree))):
        return "The text calls the positives negative, and the negatives positive."

    verdicts, is_leaf = [], []
    for node in filter(is_inner, nodes(tree)):
        for branch in BRANCHES:
            at = min(places[node[branch]["pos"]], places[node[branch]["neg"]])
            start = text.rfind("\n", 0, at) + 1
            before, line, above = (
                [bool(yes) == (branch == "yes") for yes in ANSWER.findall(part)]
                for part in (text[:at], line_round(at), line_round(max(0, start - 1)))
            )
            verdicts.append((before[-1:], line[:1], line[-1:], above[:1]))
            is_leaf.append(not is_inner(node[branch]))
    readings = list(zip(*verdicts, strict=True))
    right, backwards = (([verdict],) * len(verdicts) for verdict in (True, False))
    if backwards in readings and right not in readings:
        return "The text calls each yes branch no, and each no branch yes."
    if tuple([not each] for each in is_leaf) in readings and right not in readings:
        return "The text gives the counts of each leaf under the other answer."
    return None
