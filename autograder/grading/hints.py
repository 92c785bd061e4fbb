"""Recognising a known mistake by what the work does. No hint is better than a wrong one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.checks.calls import Call
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.grading.oracle import Oracle, Raised
from autograder.result import Row, Status
from autograder.submission.answers import is_right, read_answer, read_entries

Compare = Callable[[Any, Any], str | None]


@dataclass
class Observation:
    call: Call
    value: Any  # or Raised
    compare: Compare
    wrong: bool


@dataclass
class Clues:
    """What one check saw."""

    observations: list[Observation] = field(default_factory=list)
    suspicions: dict[str, Callable[[], bool]] = field(default_factory=dict)  # by mistake
    answers: dict[str, float | str] = field(default_factory=dict)  # the wrong ones


def add_hints(oracle: Oracle, judged: Sequence[tuple[Row, Clues]]) -> None:
    failed = [(row, clues) for row, clues in judged if row.status is Status.FAILED]
    for target in dict.fromkeys(row.target for row, _ in failed):
        known = [mistake for mistake in oracle.assignment.mistakes if mistake.target == target]
        # What a waiting check saw came from a broken part, and says nothing of this function.
        own = [c for row, c in judged if row.target == target and row.status is not Status.WAITING]
        seen = [observation for clues in own for observation in clues.observations]
        replayed = [m for m in known if not m.symptom and _behaves_like(oracle, m, seen)]
        for row, clues in failed:
            if row.target == target:
                fitting = replayed or [m for m in known if _shows(oracle, m, row, clues)]
                if len({mistake.hint for mistake in fitting}) == 1:
                    row.hint, row.mistake = fitting[0].hint, fitting[0].name


def _behaves_like(oracle: Oracle, mistake: Mistake, seen: list[Observation]) -> bool:
    """Whether the two agree on every call of every check, wrong and right ones alike."""
    # Code that only ever crashes agrees with any mistake that does, whatever the cause.
    if not any(o.wrong for o in seen) or all(o.value is Raised for o in seen):
        return False
    for observation in sorted(seen, key=lambda o: not o.wrong):
        mistaken = oracle.wrong(mistake, observation.call)
        if mistaken is Raised or observation.value is Raised:
            if mistaken is not observation.value:
                return False
        elif not _agree(observation, mistaken):
            return False
    return True


def _agree(observation: Observation, mistaken: Any) -> bool:
    try:
        return observation.compare(observation.value, mistaken) is None
    except Exception:  # a comparison is written for right values on its second side
        return False


def _shows(oracle: Oracle, mistake: Mistake, row: Row, clues: Clues) -> bool:
    if mistake.name in clues.suspicions:
        try:
            return bool(clues.suspicions[mistake.name]())
        except Exception:  # the work is too far gone for the question to apply
            return False
    if mistake.symptom:
        return bool(mistake.symptom.search(row.message))
    if mistake.target != ANSWERS_FILE or not clues.answers:
        return False
    assignment = oracle.assignment
    edited = read_entries(apply_mistake(mistake, assignment.reference_files)[ANSWERS_FILE].decode())
    return all(
        is_right(given, read_answer(edited[key.casefold()], key, assignment.manifest.answers[key]))
        for key, given in clues.answers.items()
    )
