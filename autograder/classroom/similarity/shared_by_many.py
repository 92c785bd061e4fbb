"""Finding what many works have in common, such as a library, so that it is named once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from autograder.classroom.similarity.parts import MIN_SHARE, WorkPart, holders_of, index_of

MANY = 5


def take_libraries(parts: Sequence[WorkPart]) -> Iterator[dict[WorkPart, float]]:
    """Each library's holders, with the share of it that each has. It is taken out of all parts.

    Works that share an idiom have little else in common, and works that share a library have all
    of it. So a few holders of each common fingerprint tell which it is.
    """
    index, order = index_of(parts), {part: at for at, part in enumerate(parts)}
    common = sorted((-len(index[value]), value) for value in index if len(index[value]) >= MANY)
    for _, seed in common:
        # Each fingerprint tries other holders, since some have only a piece of the library.
        holders = index[seed]
        sample = [holders[(seed - step) % len(holders)] for step in range(MANY)]
        if seed not in sample[0].prints or not (core := _core(sample)):
            continue
        counts = holders_of(core, index)
        members = [part for part in counts if counts[part] >= MIN_SHARE * len(core)]
        held = Counter(chain.from_iterable(part.prints for part in members))
        library = {value for value, count in held.items() if 2 * count > len(members)}
        members.sort(key=order.__getitem__)
        yield {part: len(part.prints & library) / len(library) for part in members}
        for part in holders_of(library, index):
            part.prints -= library


def _core(sample: list[WorkPart]) -> set[int]:
    """What they all have, if that is long, or is most of one of them."""
    core = set.intersection(*(part.prints for part in sample))
    least = sample[0].least
    if len(core) < least or len({part.author for part in sample}) < MANY:
        return set()
    is_most = len(core) >= MIN_SHARE * min(len(part.prints) for part in sample)
    return core if is_most or len(core) >= 2 * least else set()
