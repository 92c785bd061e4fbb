"""The order in which answers are marked, and who has which one open."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import EVERYONE
from autograder.classroom.names import short_hash

CLAIM_SECONDS = 15 * 60  # after which a marker is taken to have left


def alias_of(author: str) -> str:
    """What stands for a student in an address, since marking is anonymous."""
    return short_hash(f"alias {author}", 12)


class Marker(NamedTuple):
    name: str
    browser: str  # tells apart those who share a link


class Queue:
    """The answers to one question. Identical ones make one pile, which is named by its digest.

    Piles are marked in the order of their names: shuffled, and the same after a restart.
    """

    def __init__(self, cohort: Cohort, question: str) -> None:
        self.cohort, self.question = cohort, question
        self.piles: dict[str, list[str]] = {}
        self.pile_of = {author: self._digest(author) for author in cohort.authors}
        for author, pile in self.pile_of.items():
            self.piles.setdefault(pile, []).append(author)
        self.blank_pile = self._name("blank")
        self.order = sorted(self.piles)
        self.unmarked: set[str] = set()
        self.update(set(cohort.authors))

    def update(self, authors: set[str]) -> None:
        self.unmarked -= authors
        self.unmarked |= {each for each in authors if self._is_pending(each)}

    def waiting_after(self, pile: str) -> Iterator[str]:
        """The piles that hold an unmarked answer."""
        start = bisect_right(self.order, pile)
        piles = self.order[start:] + self.order[:start]
        return (each for each in piles if not self.unmarked.isdisjoint(self.piles[each]))

    def first_of(self, pile: str) -> str:
        authors = self.piles[pile]
        return next((author for author in authors if author in self.unmarked), authors[0])

    def neighbour(self, author: str, step: int) -> str:
        at = bisect_left(self.order, self.pile_of[author]) + step
        return self.first_of(self.order[at % len(self.order)])

    def alike(self, author: str) -> list[str]:
        """`author`, and those with the same answer whom nobody has marked differently."""
        own = self._verdict(author)
        others = (each for each in self.piles[self.pile_of[author]] if each != author)
        return [author, *(each for each in others if self._verdict(each) == own)]

    @property
    def unmarked_blanks(self) -> list[str]:
        return [each for each in self.piles.get(self.blank_pile, []) if each in self.unmarked]

    def _is_pending(self, author: str) -> bool:
        """An override or an excuse, for each member of a group, takes the place of a mark."""
        return self.cohort.marked(author, self.question).points is None and any(
            self.question in self.cohort.standing(member).pending
            for member in self.cohort.team(author)
        )

    def _verdict(self, author: str) -> object:
        marked = self.cohort.marked(author, self.question)
        return marked.points, marked.ticked, marked.comment

    def _digest(self, author: str) -> str:
        answer = self.cohort.answer(author, self.question)
        assert answer
        if answer.is_blank:
            return self._name("blank")
        texts = self.cohort.summary(author).write_ups.texts
        words = [text.split() for text in (answer.text, *(texts[name] for name in answer.whole))]
        # With no text of its own, the answer may be in any file.
        files = sorted(link.file for link in (answer.in_view if answer.text else answer.links))
        return self._name([words, files, answer.version, answer.beside, answer.finals])

    def _name(self, content: object) -> str:
        return short_hash(repr([self.question, content]), 24)


class Queues:
    """One queue for each written question, kept in step with the log. Hold the cohort's lock."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self._claims: dict[Marker, tuple[str, float]] = {}
        self._rebuild()

    def _rebuild(self) -> None:
        cohort = self.cohort
        self._version, self._actions_seen = cohort.version, len(cohort.log.actions)
        self.by_alias = {alias_of(author): author for author in cohort.authors}
        self.of = {question: Queue(cohort, question) for question in cohort.paper.written}

    def catch_up(self) -> None:
        cohort, log = self.cohort, self.cohort.log
        if cohort.version != self._version:
            self._rebuild()
        for each in log.touched_since(self._actions_seen):
            students = cohort.register.with_partners([each.student])
            students |= set(cohort.authors if each.student == EVERYONE else ())
            for question, queue in self.of.items():
                if getattr(each, "question", "") in ("", question):
                    queue.update({id for id in students if id in queue.pile_of})
        self._actions_seen = len(log.actions)

    def open(self, marker: Marker, pile: str) -> Marker | None:
        """Keep others away from it for a while. Gives another marker who was there first."""
        self._claims[marker] = pile, time.monotonic() + CLAIM_SECONDS
        rival = self.rival(marker, pile)
        return rival if rival and rival.name != marker.name else None

    def rival(self, marker: Marker, pile: str) -> Marker | None:
        """Someone else who has this pile open."""
        now = time.monotonic()
        claims = self._claims.items()
        return next((m for m, (p, end) in claims if p == pile and end > now and m != marker), None)

    def take_next(self, marker: Marker, question: str, after: str = "") -> str | None:
        """The author of the next unmarked answer that nobody else has open."""
        queue = self.of[question]
        self._claims.pop(marker, None)
        own = None  # one that this marker's link has open in another browser, if nothing is free
        for pile in queue.waiting_after(after):
            if not (rival := self.rival(marker, pile)):
                self.open(marker, pile)
                return queue.first_of(pile)
            own = own or (queue.first_of(pile) if rival.name == marker.name else None)
        return own
