"""Choosing the hint for a failed check. No hint is better than a wrong one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee

from autograder.checks.calls import show
from autograder.course.mistakes import Mistake
from autograder.grading.cases import Observation
from autograder.grading.feedback.recognition import (
    MistakenValues,
    Replay,
    Unknown,
    beside_a_slip,
    best_fits,
    partly_agreeing,
    typical_slips_in,
)
from autograder.grading.feedback.relations.pairs import WHOLE, Pair, Piece, Relation, pieces_of
from autograder.grading.feedback.relations.search import relations_in, wrong_values

MAX_REPLAYED = 12  # wrong values that are set beside every known mistake
MAX_ALTERNATIVES = 2  # typical slips that fit equally well, and are all named
IN_SOME = "This would explain many of your wrong values, though not all:"


@dataclass
class Hint:
    text: str
    mistake: str = ""  # the name of the known mistake behind it
    shows_in: Callable[[Observation], bool] = lambda _: True


def only_one(mistakes: Sequence[Mistake]) -> Hint | None:
    """Two that fit equally well are as good as none."""
    is_clear = len({mistake.hint for mistake in mistakes}) == 1
    return Hint(mistakes[0].hint, mistakes[0].name) if is_clear else None


class Behaviour:
    """All the cases that one function was tried on, and what they say about it."""

    def __init__(self, values: MistakenValues, function: str, seen: Sequence[Observation]) -> None:
        self.values, self.seen = values, seen
        self.known = [m for m in values.mistakes if m.target == function and not m.symptom]
        self.keeps_state: bool | None = None  # until a call has been repeated
        self.likely = self._likely()

    @cached_property
    def certain_hint(self) -> Hint | None:
        """That of the known mistake which the work agrees with throughout."""
        replays = best_fits(self._replays(WHOLE), self.seen)
        if hint := only_one([each.mistake for each in replays]):
            hint.shows_in = replays[0].agrees
        return hint

    def hint_for(self, failed: Sequence[Observation]) -> Hint | None:
        """The best of the others that shows in one of these cases."""
        self.likely, hints = tee(self.likely)  # each is worked out once, and only if it is needed
        return next((hint for hint in hints if any(map(hint.shows_in, failed))), None)

    def _replays(self, piece: Piece) -> list[Replay]:
        return [Replay(self.values, mistake, piece) for mistake in self.known]

    def _likely(self) -> Iterator[Hint]:
        if not (wrong := wrong_values(self.seen)):
            return
        if len(wrong) > MAX_REPLAYED:
            wrong = [wrong[n * len(wrong) // MAX_REPLAYED - 1] for n in range(1, MAX_REPLAYED + 1)]
        related = [(piece, relation) for piece, relation in relations_in(self.seen) if relation]
        # A slip is certain, and says all. A known mistake says more than any other relation.
        if related and all(each.is_slip and each.is_exact for _, each in related):
            yield _of_relations(related)
        in_some, pieces = [], pieces_of(wrong)
        at_fault = [piece for piece in pieces if any(map(piece.is_wrong, wrong_values(self.seen)))]
        places = " and ".join(f"result[{show(piece.key)}]" for piece in at_fault)
        where = (
            f"All is right but {places}. " if 0 < len(at_fault) <= min(2, len(pieces) / 2) else ""
        )
        if hint := _of_typical_slips(typical_slips_in(self.values, self.seen), where):
            yield hint
        for piece in (WHOLE, *pieces):
            own = [each for each in wrong if piece.is_wrong(each)]
            for replay, is_in_all in partly_agreeing(self._replays(piece), own, self.seen):
                hint = Hint(replay.mistake.hint, replay.mistake.name, partial(_shows, replay))
                if is_in_all:
                    yield hint
                else:
                    hint.text = f"{IN_SOME} {hint.text}"
                    in_some.append(hint)
        if related:
            yield _of_relations(related)
        if not in_some and (both := beside_a_slip(self._replays(WHOLE), wrong)):
            replay, relation = both
            yield Hint(
                f"There are two things to mend. {replay.mistake.hint} Apart from that: "
                f"{relation.hint}",
                replay.mistake.name,
                lambda seen: (
                    _holds(relation, Pair(seen, WHOLE, replay.value(seen)))
                    and bool(seen.expectation.complain(replay.value(seen), seen.expected))
                ),
            )
        yield from in_some
        if where:
            text = f"{where}Compare how you work that out with the handout."
            yield Hint(text, "", lambda seen: any(piece.is_wrong(seen) for piece in at_fault))


def _of_typical_slips(replays: Sequence[Replay], where: str) -> Hint | None:
    clauses = sorted({each.mistake.hint for each in replays})
    if not 0 < len(clauses) <= MAX_ALTERNATIVES:
        return None
    text = f"{where}Your results are just those of code in which {'; or in which '.join(clauses)}."
    return Hint(
        text, "", lambda seen: _shows(replays[0], seen) or replays[0].value(seen) is Unknown
    )


def _shows(replay: Replay, seen: Observation) -> bool:
    return replay.piece.is_wrong(seen) and replay.agrees(seen)


def _holds(relation: Relation, pair: Pair) -> bool:
    return pair.piece.is_wrong(pair.seen) and relation.holds(pair)


def _of_relations(related: list[tuple[Piece, Relation]]) -> Hint:
    def shows_in(seen: Observation) -> bool:
        return any(_holds(each, Pair(seen, piece, seen.expected)) for piece, each in related)

    return Hint(" ".join(piece.preface + each.hint for piece, each in related), "", shows_in)
