"""Who shares code, prose or "random" output with whom. The work grows as the class does."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from autograder.classroom.model.summaries import Fingerprints
from autograder.classroom.similarity.fingerprints import OTHER_CODE
from autograder.classroom.similarity.leads import Author, Lead, LeadKind, Likeness, Match, Medium

# Two parts are close if they share this many fingerprints, and this much of the shorter one's.
MIN_PRINTS, MIN_SHARE = {Medium.CODE: 20, Medium.PROSE: 10}, 0.6
# What more works than this have is an idiom. The cap also keeps the work linear.
FEWEST_HOLDERS, MOST_HOLDERS = 4, 20
MANY = 5  # holders make a library


@dataclass(eq=False)
class WorkPart:
    """A file or a written answer."""

    author: Author
    medium: Medium
    name: str
    prints: set[int]  # what one lead accounts for is taken out, so that it makes no other
    has_markers: bool = False
    twins: list["WorkPart"] = field(default_factory=list)  # the same in other students' work

    def share(self, other: "WorkPart", common: int) -> float:
        return common / max(1, min(len(self.prints), len(other.prints)))


Works = Mapping[Author, Fingerprints]
Shares = dict[WorkPart, float]
Found = Iterator[tuple[LeadKind, WorkPart, Shares]]  # one part, and students' parts like it


class Holders:
    """The parts that have each fingerprint. A part that shares none is never looked at."""

    def __init__(self, parts: list[WorkPart]) -> None:
        self.order = {part: at for at, part in enumerate(parts)}
        self.of: dict[int, list[WorkPart]] = {}
        for part in parts:
            for value in part.prints:
                self.of.setdefault(value, []).append(part)

    def counts(self, prints: Iterable[int], least: float = 1) -> dict[WorkPart, int]:
        """How many of these each part has."""
        counts = Counter(chain.from_iterable(filter(None, map(self.of.get, prints))))
        enough = (part for part, count in counts.items() if count >= least)
        return {part: counts[part] for part in sorted(enough, key=self.order.__getitem__)}

    def close_to(self, part: WorkPart) -> Shares:
        counts = self.counts(part.prints, MIN_PRINTS[part.medium])
        shares = {each: part.share(each, count) for each, count in counts.items()}
        return {each: share for each, share in shares.items() if share >= MIN_SHARE}


def find_leads(works: Works, reference: Works) -> list[Lead]:
    """The strongest first: the fewer share a thing, and the more they share, the more it says."""
    found: dict[tuple[LeadKind, Author, frozenset[Author]], dict[Author, Match]] = {}
    for kind, first, shares in _search(works, reference):
        shares = {part: share for part, share in shares.items() if part.author != first.author}
        # A source has one lead, however its parts are spread over students.
        is_source = kind in (LeadKind.REFERENCE, LeadKind.OUTSIDE)
        group = frozenset(part.author for part in shares if not is_source)
        for part, share in shares.items():
            matches = found.setdefault((kind, first.author, group), {})
            is_marked = part.has_markers and kind is LeadKind.REFERENCE
            likeness = Likeness(part.medium, first.name, part.name, round(share, 3), is_marked)
            matches.setdefault(part.author, Match(part.author, [])).parts.append(likeness)
    leads = [
        Lead(kind, first, sorted(matches.values(), key=_weakness))
        for (kind, first, _), matches in found.items()
    ]
    return sorted(leads, key=lambda lead: (len(lead.matches), _weakness(lead.matches[0])))


def _weakness(match: Match) -> tuple[bool, float]:
    return not match.has_markers, -sum(each.share for each in match.parts)


def _search(works: Works, reference: Works) -> Found:
    """`works` has the students, and then the works from outside the class."""
    yield from _same_output(works)
    for medium in MIN_PRINTS:
        parts = _parts(works, medium)
        versions = _versions(parts)
        for each in versions:
            yield LeadKind.SAME_CODE, each, dict.fromkeys(each.twins, 1)
        yield from _like_reference(parts, _parts(reference, medium))
        yield from _shared_by_many(versions)
        yield from _close(versions)


def _parts(works: Works, medium: Medium) -> list[WorkPart]:
    return [
        WorkPart(author, medium, name, set(prints), name in work.marked)
        for author, work in works.items()
        for name, prints in (work.code if medium is Medium.CODE else work.prose).items()
    ]


def _versions(parts: list[WorkPart]) -> list[WorkPart]:
    """Those long enough to compare. Of students' identical modules, one stands for its twins."""
    alike: dict[object, list[WorkPart]] = {}
    for part in parts:
        if len(part.prints) >= MIN_PRINTS[part.medium]:
            version = (bool(part.author.student), part.name, frozenset(part.prints))
            alike.setdefault(version, []).append(part)
    versions = []
    for first, *others in alike.values():
        is_library = first.name == OTHER_CODE and 1 + len(others) >= MANY
        if first.medium is Medium.CODE and first.author.student and not is_library:
            first.twins, others = others, []
        versions += [first, *others]
    return versions


def _same_output(works: Works) -> Found:
    holders: dict[str, dict[Author, WorkPart]] = {}
    for author, work in works.items():
        for name, digest in work.outputs.items():
            part = WorkPart(author, Medium.OUTPUT, name, set())
            holders.setdefault(digest, {}).setdefault(author, part)
    for parts in (each.values() for each in holders.values()):
        first = min(parts, key=lambda part: bool(part.author.student))
        yield LeadKind.SAME_OUTPUT, first, {part: 1 for part in parts if part.author.student}


def _like_reference(parts: list[WorkPart], staffs: list[WorkPart]) -> Found:
    """No idiom is left out here: the more students have copied it, the more it matters."""
    holders = Holders(staffs)
    for part in (each for each in parts if each.author.student):
        close = holders.close_to(part)
        if part.has_markers and staffs and not close:
            source = max(staffs, key=lambda s: (s.name == part.name, len(s.prints & part.prints)))
            share = part.share(source, len(source.prints & part.prints))
            yield LeadKind.REFERENCE, source, {part: share}
        for source, share in close.items():
            yield LeadKind.REFERENCE, source, {part: share}
            part.prints -= source.prints


def _shared_by_many(parts: list[WorkPart]) -> Found:
    """Works that share an idiom have little else in common, and those of a library have all of it.

    So a few holders of each common fingerprint tell which it is.
    """
    holders = Holders(parts)
    common = sorted((-len(own), value) for value, own in holders.of.items() if len(own) >= MANY)
    for _, seed in common:
        # Each fingerprint tries other holders, since some have only a piece of the library.
        sample = [holders.of[seed][(seed - step) % len(holders.of[seed])] for step in range(MANY)]
        if seed not in sample[0].prints or not (core := _core(sample)):
            continue
        members = holders.counts(core, MIN_SHARE * len(core))
        held = Counter(chain.from_iterable(part.prints for part in members))
        library = {value for value, count in held.items() if 2 * count > len(members)}
        shares = {part: len(part.prints & library) / len(library) for part in members}
        outside = [part for part in members if not part.author.student]
        students = {t: shares[p] for p in members if p.author.student for t in (p, *p.twins)}
        # What only a few outside works have is no library: they are where it came from.
        kind = LeadKind.OUTSIDE if 0 < len(outside) < MANY else LeadKind.LIBRARY
        yield kind, max(outside or members, key=shares.__getitem__), students
        for part in holders.counts(library):
            part.prints -= library


def _core(sample: list[WorkPart]) -> set[int]:
    """What they all have, if that is long, or is most of one of them."""
    core, least = set.intersection(*(part.prints for part in sample)), MIN_PRINTS[sample[0].medium]
    if len(core) < least or len({part.author for part in sample}) < MANY:
        return set()
    is_most = len(core) >= MIN_SHARE * min(len(part.prints) for part in sample)
    return core if is_most or len(core) >= 2 * least else set()


def _close(parts: list[WorkPart]) -> Found:
    cap = min(MOST_HOLDERS, max(FEWEST_HOLDERS, len({part.author for part in parts}) // 4))
    counts = Counter(chain.from_iterable(part.prints for part in parts))
    idioms = {value for value, count in counts.items() if count > cap}
    for part in parts:
        part.prints = part.prints - idioms
    holders = Holders(parts)
    for part in (each for each in parts if each.author.student):
        close = holders.close_to(part)
        for other, share in close.items():
            if other.author.student and holders.order[other] > holders.order[part]:
                yield LeadKind.CLOSE, part, {other: share}
        if outside := [other for other in close if not other.author.student]:
            source = max(outside, key=close.__getitem__)
            yield LeadKind.OUTSIDE, source, dict.fromkeys([part, *part.twins], close[source])
