"""The hints that a function's values give. No hint is better than a wrong one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee

from autograder.checks.calls import show
from autograder.course.mistakes import Mistake
from autograder.evidence.elements import WHOLE, Element, Pair, Relation, elements_of
from autograder.evidence.observations import Observation
from autograder.evidence.recognition import (
    MistakenValues,
    Replay,
    known_mistakes_in,
    partly_agreeing,
    typical_slips_in,
)
from autograder.evidence.reference import Unknown
from autograder.evidence.relations import relations_in, wrong_values
from autograder.evidence.trivial import is_trivial

MAX_REPLAYED = 12  # wrong values that are set beside every known mistake
MAX_ALTERNATIVES = 2  # typical slips that fit equally well, and are all named


@dataclass(frozen=True)
class Hint:
    text: str = ""
    mistake: str = ""  # the name of the known mistake behind it
    shows_in: Callable[[Observation], bool] = lambda _: True
    is_partial: bool = False  # whether it explains only some of the wrong values


def only_one(mistakes: Sequence[Mistake]) -> Hint | None:
    """Two that fit equally well are as good as none."""
    is_clear = len({mistake.hint for mistake in mistakes}) == 1
    return Hint(mistakes[0].hint, mistakes[0].name) if is_clear else None


class ValueHints:
    """From all the cases that one function was tried on."""

    def __init__(self, values: MistakenValues, seen: Sequence[Observation]) -> None:
        self.values, self.seen = values, seen
        self._others = self._work_out_others()

    @cached_property
    def certain(self) -> Hint | None:
        """That of the known mistake which the work agrees with throughout."""
        replays = known_mistakes_in(self.values, self.seen)
        hint = only_one([each.mistake for each in replays])
        return hint and Hint(hint.text, hint.mistake, replays[0].agrees)

    def likely(self, failed: Sequence[Observation]) -> Hint | None:
        """The best of the others that shows in one of these cases."""
        self._others, hints = tee(self._others)  # each is worked out once, and only if needed
        return next((hint for hint in hints if any(map(hint.shows_in, failed))), None)

    def _work_out_others(self) -> Iterator[Hint]:
        if not (wrong := wrong_values(self.seen)):
            return
        if is_trivial([each for each in self.seen if not each.call.is_derived]):
            return  # it would fit many a slip by chance
        elements = elements_of(wrong)
        at_fault = [element for element in elements if any(map(element.is_wrong, wrong))]
        if len(wrong) > MAX_REPLAYED:
            wrong = [wrong[n * len(wrong) // MAX_REPLAYED - 1] for n in range(1, MAX_REPLAYED + 1)]
        related = {element: found for element, found in relations_in(self.seen).items() if found}
        # A slip is certain, and says all. A known mistake says more than any other relation.
        if related and all(each.is_slip for each in related.values()):
            yield _of_relations(related)
        places = " and ".join(f"result[{show(element.key)}]" for element in at_fault)
        are_few = 0 < len(at_fault) <= min(2, len(elements) / 2)
        where = f"All is right but {places}. " if are_few else ""
        if hint := _of_typical_slips(typical_slips_in(self.values, self.seen), where):
            yield hint
        partial_hints = []
        for element in (WHOLE, *elements):
            own = list(filter(element.is_wrong, wrong))
            for replay, is_in_all in partly_agreeing(self.values, element, own, self.seen):
                text, name = replay.mistake.hint, replay.mistake.name
                if is_in_all:
                    yield Hint(text, name, partial(_shows, replay))
                else:
                    text = f"This would explain many of your wrong values, though not all: {text}"
                    partial_hints.append(Hint(text, name, partial(_shows, replay), True))
        if related:
            yield _of_relations(related)
        yield from partial_hints
        if where:
            text = f"{where}Compare how you work that out with the handout."
            yield Hint(text, "", lambda seen: any(each.is_wrong(seen) for each in at_fault))


def _of_typical_slips(replays: Sequence[Replay], where: str) -> Hint | None:
    clauses = sorted({each.mistake.hint for each in replays})
    if not 0 < len(clauses) <= MAX_ALTERNATIVES:
        return None
    text = f"{where}Your results are just those of code in which {'; or in which '.join(clauses)}."
    return Hint(
        text, "", lambda seen: _shows(replays[0], seen) or replays[0].value(seen) is Unknown
    )


def _shows(replay: Replay, seen: Observation) -> bool:
    return replay.element.is_wrong(seen) and replay.agrees(seen)


def _of_relations(related: Mapping[Element, Relation]) -> Hint:
    def shows_in(seen: Observation) -> bool:
        return any(
            each.is_wrong(seen) and related[each].holds(Pair(seen, each)) for each in related
        )

    return Hint(" ".join(each.preface + related[each].hint for each in related), "", shows_in)
