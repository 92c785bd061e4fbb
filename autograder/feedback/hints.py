"""The hints that a function's values give. No hint is better than a wrong one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import tee
from typing import Any

from autograder.checks.calls import show
from autograder.course.mistakes import Mistake
from autograder.evidence.coincidence import is_trivial
from autograder.evidence.observations import Observation, common_keys, wrong_values
from autograder.evidence.recognition import (
    MistakenValues,
    Replay,
    known_mistakes_in,
    partly_agreeing,
    replays_of,
    typical_slips_in,
)
from autograder.evidence.relations import Relation, relations_in

MAX_REPLAYED = 12  # wrong values that are set beside every known mistake
MAX_ALTERNATIVES = 2  # typical slips that fit equally well, and are all named
NOT_ALL = "This would explain many of your wrong values, though not all: "

Test = Callable[[Observation], bool]


@dataclass(frozen=True)
class Hint:
    text: str = ""
    mistake: str = ""  # the name of the known mistake behind it
    shows_in: Test = lambda _: True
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
        return hint and replace(hint, shows_in=replays[0].agrees)

    def likely(self, failed: Sequence[Observation]) -> Hint | None:
        """The best of the others that shows in one of these cases."""
        self._others, hints = tee(self._others)  # each is worked out once, and only if needed
        return next((hint for hint in hints if any(map(hint.shows_in, failed))), None)

    def _work_out_others(self) -> Iterator[Hint]:
        wrong = wrong_values(self.seen)
        # A trivial function would fit many a slip by chance.
        if not wrong or is_trivial([each for each in self.seen if not each.call.is_derived]):
            return
        keys = common_keys(wrong)
        at_fault = [key for key in keys if any(each.element(key).complaint for each in wrong)]
        places = " and ".join(f"result[{show(key)}]" for key in at_fault)
        where = f"All is right but {places}. " if 0 < len(at_fault) <= min(2, len(keys) / 2) else ""
        related = {key: found for key, found in relations_in(self.seen).items() if found}
        by_relation = [_of_relations(related)] if related else []
        # A slip is certain, and says all. A known mistake says more than any other relation.
        if all(each.is_slip for each in related.values()):
            yield from by_relation
        slips = typical_slips_in(self.values, self.seen)
        if 0 < len(clauses := sorted({each.mistake.hint for each in slips})) <= MAX_ALTERNATIVES:
            text = f"Your results are just those of code in which {'; or in which '.join(clauses)}."
            yield Hint(where + text, "", _where({None: lambda seen: not slips[0].differs(seen)}))
        known = list(self._known_in_part(wrong, keys))
        yield from sorted([*known, *by_relation], key=lambda hint: hint.is_partial)
        if where:
            text = f"{where}Compare how you work that out with the handout."
            yield Hint(text, "", _where(dict.fromkeys(at_fault, bool)))

    def _known_in_part(self, wrong: list[Observation], keys: list[Any]) -> Iterator[Hint]:
        if len(wrong) > MAX_REPLAYED:
            wrong = [wrong[n * len(wrong) // MAX_REPLAYED - 1] for n in range(1, MAX_REPLAYED + 1)]
        elements = (each.element(key) for key in (None, *keys) for each in self.seen)
        right = [each for each in elements if not each.is_wrong]

        @cache
        def is_possible(replay: Replay) -> bool:
            """Unless the work is right somewhere that the mistake is not."""
            return not any(map(replay.differs, right))

        replays = replays_of(self.values, self.seen)
        for key in (None, *keys):
            own = wrong_values([each.element(key) for each in wrong])
            fitting = [r for r in replays if any(map(r.agrees, own)) and is_possible(r)]
            for replay, is_in_all in partly_agreeing(fitting, own).items():
                text = replay.mistake.hint if is_in_all else NOT_ALL + replay.mistake.hint
                yield Hint(text, replay.mistake.name, _where({key: replay.agrees}), not is_in_all)


def _of_relations(related: Mapping[Any, Relation]) -> Hint:
    texts = (
        relation.hint if key is None else f"Take result[{show(key)}] by itself. {relation.hint}"
        for key, relation in related.items()
    )
    return Hint(" ".join(texts), "", _where({key: related[key].holds for key in related}))


def _where(tests: Mapping[Any, Test]) -> Test:
    """Whether one of these elements of a case is wrong, and meets its test."""
    return lambda seen: any(
        (element := seen.element(key)).complaint and test(element) for key, test in tests.items()
    )
