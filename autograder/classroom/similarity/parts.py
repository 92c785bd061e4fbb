"""One part of one work, as the comparison holds it, and an index from fingerprints to parts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from autograder.classroom.similarity.leads import Author, Likeness, Medium

# Two parts are close if they share this many fingerprints, and this much of the shorter one's.
MIN_PRINTS = {Medium.CODE: 20, Medium.PROSE: 10}
MIN_SHARE = 0.6


@dataclass(eq=False)
class WorkPart:
    author: Author
    medium: Medium
    name: str
    prints: set[int]  # what one lead accounts for is taken out, so that it makes no other
    twins: list["WorkPart"] = field(default_factory=list)  # the same in other students' work

    @property
    def least(self) -> int:
        return MIN_PRINTS[self.medium]

    def likeness(self, other: "WorkPart", share: float) -> Likeness:
        return Likeness(self.medium, self.name, other.name, round(share, 3))


Index = Mapping[int, list[WorkPart]]


def index_of(parts: Iterable[WorkPart]) -> Index:
    holders: dict[int, list[WorkPart]] = {}
    for part in parts:
        for value in part.prints:
            holders.setdefault(value, []).append(part)
    return holders


def holders_of(prints: Iterable[int], index: Index) -> Counter[WorkPart]:
    """How many of these each part has. A part that has none is never looked at."""
    return Counter(chain.from_iterable(filter(None, map(index.get, prints))))


def close_to(part: WorkPart, index: Index) -> Iterator[tuple[WorkPart, float]]:
    """Other authors' parts, each with the share that it has in common with this one."""
    least = part.least
    for other, count in holders_of(part.prints, index).items():
        if count >= least and other.author != part.author:
            share = count / min(len(part.prints), len(other.prints))
            if share >= MIN_SHARE:
                yield other, share
