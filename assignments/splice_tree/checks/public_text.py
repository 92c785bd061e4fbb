"""Reading a tree's text, whatever its layout. The trees that are used have no count twice."""

import re
from collections import Counter

from public_places import CLASSES, NUMBER, misplaced, stands_for
from public_trees import BRANCHES, is_inner, nodes

from autograder.checks import difference

ANSWER = re.compile(r"(?<![a-z])(?:(yes|true)|no|false)(?![a-z])", re.IGNORECASE)
CLASS = re.compile(r"(?<![a-z])(pos|neg)(?:itives?|atives?)?(?![a-z])", re.IGNORECASE)
OTHER_BRANCH = re.compile(
    r"(?<![a-z])(?:no|not|non|false|else|other\w*|isn't|f|n(?!\s*=\s*\d))(?![a-z])|!|≠|<>|¬|✗|/=|~="
    r"|[ACGT]\W{0,4}[CGT]\W{0,4}(?:or )?[GT](?![a-z])",
    re.IGNORECASE,
)
# The words of a key, such as "the first child is yes".
YES = re.compile(r"\b(?:yes|true|y|match\w*)\b", re.IGNORECASE)
NO = re.compile(r"\b(?:no|false|n(?!\W*$|\s*[:=]\s*\d))\b", re.IGNORECASE)
SIDE = re.compile(
    r"\b(?:first|second|last|left|right|upper|lower|top|bottom|above|below)", re.IGNORECASE
)
FIRST_IS = re.compile(r"first (?:child|branch|subtree) is (?:the )?(yes|no)\b", re.IGNORECASE)
BRANCHES_SWAPPED = "The text calls each yes branch no, and each no branch yes."
COLOUR = re.compile(r"\x1b\[[\d;]*m")
# What can stand by a count to name its class: as in 3+ 5-, or as in p=3 n=5.
SIGNS = r"\+", r"[-−](?![->])"
INITIALS = r"(?<![a-z])p(?![a-z])", r"(?<![a-z])n(?![a-z])"
AFTER_COUNT = r"(?<![\d.]){count}(?:{mark}| ?\({mark}\))"
BEFORE_COUNT = r"{mark}(?: ?[:=] ?)?{count}(?!\d)"


def text_fault(text, tree):
    if fault := omission(text, tree):
        return fault
    text, questions = COLOUR.sub("", text), list(filter(is_inner, nodes(tree)))
    branches_named = len(OTHER_BRANCH.findall(_without_initials(text, tree)))
    if branches_named < len(questions) and not _has_key(text, tree):
        return "The text does not say which branch is yes and which is no."
    if len(questions) <= 2:
        return None
    return _swapped(text, tree) or _all_called_no(text, tree) or misplaced(text, tree)


def omission(text, tree):
    """A count, position, base or gain that the text has nowhere."""
    if text is None:
        return "It should return the text, not print it."
    if not isinstance(text, str):
        return f"It should return the text as one string: {difference(text, '')}"
    text = COLOUR.sub("", text)
    numbers = NUMBER.findall(text)
    wholes = Counter(float(number) for number in numbers)
    for node in nodes(tree):
        if not (wholes[node["pos"]] and wholes[node["neg"]]):
            kind = "inner node" if is_inner(node) else "leaf"
            return f"The text does not give both counts of the {kind} with {_counts(node)}."
    for node in filter(is_inner, nodes(tree)):
        where = f"of the node with {_counts(node)}"
        if not wholes[node["position"]]:
            return f"The text does not give the position, {node['position']}, {where}."
        if not re.search(rf"(?<![A-Z]){node['base']}(?![A-Za-z])|\b{node['base'].lower()}\b", text):
            return f"The text does not give the base, {node['base']}, {where}."
        if not any(stands_for(number, node["gain"]) for number in numbers):
            return f"The text does not give the gain, {node['gain']:.2f} to two decimals, {where}."
    return None


def _counts(node):
    return f"{node['pos']} positives and {node['neg']} negatives"


def _marked(text, tree, form, marks):
    """Whether each count of positives has the first mark, and each of negatives the second."""
    return all(
        re.search(form.format(count=node[name], mark=mark), text, re.IGNORECASE)
        for node in nodes(tree)
        for name, mark in zip(CLASSES, marks, strict=True)
    )


def _without_initials(text, tree):
    """The n of "3p 5n" does not mean no."""
    for form in (AFTER_COUNT, BEFORE_COUNT):
        if _marked(text, tree, form, INITIALS):
            counts = "|".join(str(node["neg"]) for node in nodes(tree))
            marked = form.format(count=f"(?:{counts})", mark=INITIALS[1])
            return re.sub(marked, "0", text, flags=re.IGNORECASE)
    return text


def _has_key(text, tree):
    """Whether the text says once for all nodes which branch is which, as a heading may."""
    counts = "|".join(str(node[name]) for node in nodes(tree) for name in CLASSES)
    parts = re.split(rf"(?<![\d.])(?:{counts})(?!\d)", _without_initials(text, tree))
    return any(sum(bool(word.search(part)) for word in (YES, NO, SIDE)) > 1 for part in parts)


def _all_called_no(text, tree):
    """Each node but the root has a line that starts with no, and nothing else names a branch."""
    children = list(nodes(tree))[1:]
    labelled = re.findall(r"^\W*(?:no|false)\b(?!\.| of).*", text, re.IGNORECASE | re.MULTILINE)
    if YES.search(text) or not len(labelled) == len(OTHER_BRANCH.findall(text)) == len(children):
        return None
    if all(any(str(n["pos"]) in NUMBER.findall(line) for line in labelled) for n in children):
        return "The text calls both branches no, so it does not say which branch is yes."
    return None


def _swapped(text, tree):
    """Only a text that is the wrong way round at every node, however it is read, is refused."""
    places = {float(match[0]): match.start() for match in NUMBER.finditer(text)}

    def line_round(at):
        return text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0]

    def names_counts_backwards(node):
        names = [name.lower() for name in CLASS.findall(line_round(places[node["pos"]]))]
        pos_first = places[node["pos"]] < places[node["neg"]]
        return names == (["neg", "pos"] if pos_first else ["pos", "neg"])

    def has_marks(marks):
        return any(_marked(text, tree, form, marks) for form in (AFTER_COUNT, BEFORE_COUNT))

    def marks_backwards(marks):
        return has_marks(marks[::-1]) and not has_marks(marks)

    if all(map(names_counts_backwards, nodes(tree))) or any(
        map(marks_backwards, (SIGNS, INITIALS))
    ):
        return "The text calls the positives negative, and the negatives positive."

    if len(said := FIRST_IS.findall(text)) == 1 and len(ANSWER.findall(text)) <= 2:
        first, second = BRANCHES if said[0].lower() == "yes" else BRANCHES[::-1]
        questions = filter(is_inner, nodes(tree))
        if all(places[n[first]["pos"]] > places[n[second]["pos"]] for n in questions):
            return BRANCHES_SWAPPED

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
        return BRANCHES_SWAPPED
    if tuple([not each] for each in is_leaf) in readings and right not in readings:
        return "The text gives the counts of each leaf under the other answer."
    return None
