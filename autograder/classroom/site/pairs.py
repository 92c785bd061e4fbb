"""Two works side by side, for each lead of the similarity page."""

import re
from dataclasses import dataclass
from itertools import groupby, takewhile

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.names import short_hash
from autograder.classroom.similarity.comparing import last_comparison, texts_of
from autograder.classroom.similarity.leads import Author, Lead, LeadKind, Likeness, Match, Medium
from autograder.classroom.similarity.passages import matching_blocks, matching_words
from autograder.text import counted

LONGEST_ANSWER, WORDS_AROUND = 400, 30  # of a longer text, only the words round a match are shown
TALLIED = {
    LeadKind.REFERENCE: "like the reference or the model answers",
    LeadKind.OUTSIDE: "like work from outside the class",
    LeadKind.SAME_OUTPUT: "with identical output",
    LeadKind.SAME_CODE: "with the same code",
    LeadKind.CLOSE: "in close pairs",
}

Lines = list[tuple[int, str]]  # each with its number
Phrases = list[tuple[str, bool]]  # each with whether it matches
Stretch = tuple[Lines, Lines, bool]  # of each side, and whether they match


@dataclass
class Comparison:
    first: Author
    match: Match
    is_shared_by_many: bool  # and so says nothing of either

    @property
    def authors(self) -> tuple[Author, Author]:
        return self.first, self.match.author

    @property
    def names(self) -> list[str]:
        """Of the second author's parts."""
        return list(dict.fromkeys(each.second for each in self.match.parts))

    @property
    def path(self) -> str:
        """Of its page. It changes with anything that the page shows."""
        return f"pairs/{short_hash(repr(self), 16)}.html"


class Leads:
    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.found = cohort, last_comparison(cohort)
        pairs = (each for lead in self.found.leads for each in self.comparisons(lead))
        self.by_path = {each.path: each for each in pairs}

    def of_kind(self, kind: str) -> list[Lead]:
        return [lead for lead in self.found.leads if lead.kind is LeadKind(kind)]

    @property
    def tally(self) -> list[str]:
        """How many students each kind of lead names."""
        texts = []
        for kind, words in TALLIED.items():
            if students := {each for lead in self.of_kind(kind) for each in lead.students}:
                texts.append(f"{counted(len(students), 'student')} {words}")
        if shared := self.of_kind(LeadKind.LIBRARY):  # these point at nobody
            texts.append(f"{counted(len(shared), 'passage')} that many share")
        return texts

    def comparisons(self, lead: Lead) -> list[Comparison]:
        is_shared = lead.kind is LeadKind.LIBRARY
        return [Comparison(lead.first, match, is_shared) for match in lead.matches]

    def listings(self, pair: Comparison) -> list[tuple[Likeness, list[Stretch], list[Phrases]]]:
        """Each part that is alike, as lines of code or as prose."""
        first, second = (texts_of(author, self.cohort.store) for author in pair.authors)
        listings: list[tuple[Likeness, list[Stretch], list[Phrases]]] = []
        for each in pair.match.parts:
            if each.medium is Medium.CODE:
                sources = first.code.get(each.first, ""), second.code.get(each.second, "")
                listings.append((each, _paired(*sources, self.cohort.paper.given_sources), []))
            elif each.medium is Medium.PROSE:
                left, right = first.prose.get(each.first, ""), second.prose.get(each.second, "")
                listings.append((each, [], [_marked(left, right), _marked(right, left)]))
            elif details := self.cohort.store.details(pair.match.author.key):
                start = _numbered(details.excerpts.get(each.second, ""))
                listings.append((each, [(start, start, True)], []))
        return listings


def _marked(text: str, other: str) -> Phrases:
    words, matched = re.findall(r"\S+\s*", text), matching_words(text, other)
    phrases = []
    for is_match, places in groupby(range(len(words)), matched.__contains__):
        own = [words[at] for at in places]
        if not is_match and len(words) > LONGEST_ANSWER and len(own) > 3 * WORDS_AROUND:
            own[WORDS_AROUND:-WORDS_AROUND] = ["[…] "]
        phrases.append(("".join(own), is_match))
    return phrases


def _paired(first: str, second: str, given: tuple[str, ...]) -> list[Stretch]:
    """The first file in its order, with each match beside it, and what leads up to that match."""
    left, right = _numbered(first), _numbered(second)
    blocks = matching_blocks(first, second, given)
    unshown = set(range(len(right))).difference(*(other for _, other in blocks))
    rows, shown = [], 0
    for own, other in blocks:
        before = list(takewhile(unshown.__contains__, reversed(range(other.start))))
        unshown.difference_update(before)
        rows.append((left[shown : own.start], [right[at] for at in reversed(before)], False))
        rows.append((left[own.start : own.stop], right[other.start : other.stop], True))
        shown = own.stop
    rows.append((left[shown:], [right[at] for at in sorted(unshown)], False))
    return [row for row in rows if any(text.strip() for _, text in row[0] + row[1])]


def _numbered(text: str) -> Lines:
    return list(enumerate(text.split("\n"), start=1))
