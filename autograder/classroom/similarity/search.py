"""Who shares code, prose or "random" output with whom. The work grows as the class does."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from autograder.classroom.model.results import Fingerprints
from autograder.classroom.similarity.fingerprints import OTHER_CODE
from autograder.classroom.similarity.leads import (
    Author,
    Lead,
    LeadKind,
    Likeness,
    Match,
    Medium,
    Similarity,
)
from autograder.classroom.similarity.parts import MIN_PRINTS, WorkPart, close_to, index_of
from autograder.classroom.similarity.shared_by_many import MANY, take_libraries

# What more works than this have is an idiom. The cap also keeps the work linear.
FEWEST_HOLDERS, MOST_HOLDERS = 4, 20
CLOSE_PAIRS_LISTED = 500

Works = Mapping[Author, Fingerprints]
# Links of one kind with the same first author and the same group make one lead.
Link = tuple[LeadKind, Author, frozenset[Author], Author, Likeness]
ANYONE: frozenset[Author] = frozenset()


def find_leads(works: Works, reference: Works) -> Similarity:
    """`works` has the students, and then the works from outside the class."""
    links = [*_same_output(works)]
    for medium in MIN_PRINTS:
        parts, staffs = _parts(works, medium), _parts(reference, medium)
        versions = _versions(parts)
        links += _same_code(versions)
        links += _like_reference(parts, staffs, works)
        links += _shared_by_many(versions)
        links += _close(versions)
    leads = _gather(links)
    pairs = [lead for lead in leads if lead.kind is LeadKind.CLOSE]
    others = [lead for lead in leads if lead.kind is not LeadKind.CLOSE]
    return Similarity(others + pairs[:CLOSE_PAIRS_LISTED], len(pairs[CLOSE_PAIRS_LISTED:]))


def _parts(works: Works, medium: Medium) -> list[WorkPart]:
    return [
        WorkPart(author, medium, name, set(prints))
        for author, work in works.items()
        for name, prints in (work.code if medium is Medium.CODE else work.prose).items()
    ]


def _versions(parts: list[WorkPart]) -> list[WorkPart]:
    """Those long enough to compare. Of students' identical modules, one stands for its twins."""
    alike: dict[object, list[WorkPart]] = {}
    for part in parts:
        if len(part.prints) >= part.least:
            version = (bool(part.author.student), part.name, frozenset(part.prints))
            alike.setdefault(version, []).append(part)
    versions = []
    for first, *others in alike.values():
        is_library = first.name == OTHER_CODE and 1 + len(others) >= MANY
        if is_library or first.medium is Medium.PROSE or not first.author.student:
            versions += [first, *others]
        else:
            first.twins = others
            versions.append(first)
    return versions


def _same_output(works: Works) -> Iterator[Link]:
    holders: dict[str, dict[Author, str]] = {}
    for author, work in works.items():
        for name, digest in work.outputs.items():
            holders.setdefault(digest, {}).setdefault(author, name)
    for names in holders.values():
        students = [author for author in names if author.student]
        first = next((author for author in names if not author.student), None) or students[0]
        group = frozenset(students)
        for other in students:
            if other != first:
                likeness = Likeness(Medium.OUTPUT, names[first], names[other], 1)
                yield LeadKind.SAME_OUTPUT, first, group, other, likeness


def _same_code(versions: list[WorkPart]) -> Iterator[Link]:
    for part in versions:
        group = frozenset(twin.author for twin in part.twins)
        for twin in part.twins:
            yield LeadKind.SAME_CODE, part.author, group, twin.author, part.likeness(twin, 1)


def _like_reference(parts: list[WorkPart], staffs: list[WorkPart], works: Works) -> Iterator[Link]:
    """No idiom is left out here: the more students have copied it, the more it matters."""
    index, by_name = index_of(staffs), {each.name: each for each in staffs}
    for part in parts:
        if not part.author.student:
            continue
        found = dict(close_to(part, index))
        copied = {value for source in found for value in source.prints}
        has_markers = part.name in works[part.author].marked
        if has_markers and not found and staffs:
            source = by_name.get(part.name) or max(
                staffs, key=lambda s: len(s.prints & part.prints)
            )
            shorter = min(len(source.prints), len(part.prints))
            found[source] = len(source.prints & part.prints) / max(shorter, 1)
        for source, share in found.items():
            likeness = replace(source.likeness(part, share), has_markers=has_markers)
            yield LeadKind.REFERENCE, source.author, ANYONE, part.author, likeness
        part.prints -= copied


def _shared_by_many(versions: list[WorkPart]) -> Iterator[Link]:
    for shares in take_libraries(versions):
        outside = {part: share for part, share in shares.items() if not part.author.student}
        holders = {
            each: share
            for part, share in shares.items()
            if part.author.student
            for each in (part, *part.twins)
        }
        # What only a few outside works have is no library: they are where it came from.
        kind = LeadKind.OUTSIDE if 0 < len(outside) < MANY else LeadKind.LIBRARY
        first = max(outside or holders, key=(outside or holders).__getitem__)
        group = frozenset(part.author for part in holders if kind is LeadKind.LIBRARY)
        for part, share in holders.items():
            if part.author != first.author:
                yield kind, first.author, group, part.author, first.likeness(part, share)


def _close(versions: list[WorkPart]) -> Iterator[Link]:
    cap = min(MOST_HOLDERS, max(FEWEST_HOLDERS, len({part.author for part in versions}) // 4))
    counts = Counter(chain.from_iterable(part.prints for part in versions))
    idioms = {value for value, count in counts.items() if count > cap}
    for part in versions:
        part.prints = part.prints - idioms
    index, order = index_of(versions), {part: at for at, part in enumerate(versions)}
    for part in (each for each in versions if each.author.student):
        found = dict(sorted(close_to(part, index), key=lambda each: order[each[0]]))
        for other, share in found.items():
            if other.author.student and order[other] > order[part]:
                likeness = part.likeness(other, share)
                yield LeadKind.CLOSE, part.author, frozenset([other.author]), other.author, likeness
        if outside := [other for other in found if not other.author.student]:
            source = max(outside, key=found.__getitem__)
            for each in (part, *part.twins):
                likeness = source.likeness(each, found[source])
                yield LeadKind.OUTSIDE, source.author, ANYONE, each.author, likeness


def _gather(links: Iterable[Link]) -> list[Lead]:
    """The strongest first: the fewer share a thing, and the more they share, the more it says."""
    found: dict[object, tuple[Lead, dict[Author, Match]]] = {}
    for kind, first, group, other, likeness in links:
        lead, matches = found.setdefault((kind, first, group), (Lead(kind, first, []), {}))
        if other not in matches:
            matches[other] = Match(other, [])
            lead.matches.append(matches[other])
        matches[other].parts.append(likeness)
    leads = [lead for lead, _ in found.values()]
    for lead in leads:
        lead.matches.sort(key=_weakness)
    return sorted(leads, key=lambda lead: (len(lead.matches), _weakness(lead.matches[0])))


def _weakness(match: Match) -> tuple[bool, float]:
    return not match.has_markers, -sum(each.share for each in match.parts)
