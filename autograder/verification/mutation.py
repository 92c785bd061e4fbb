"""Mutating the reference's marked blocks with Cosmic Ray's operators, to test the checks."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.manifest import Strict
from autograder.course.stubs import marked_blocks
from autograder.course.toml_files import read_toml
from autograder.errors import Refused
from autograder.grading.grader import Grader
from autograder.result import Status
from autograder.submission.locating import locate
from autograder.verification.sharing import share_out

REQUIRED_KILL_RATE = 0.98
SURVIVORS_FILE = "survivors.toml"
CALL_SECONDS = 3  # many mutants loop for ever, and the reference needs a small part of this


@dataclass
class Mutant:
    file: str
    function: str
    change: str  # the line after the mutation; with the function, it names the mutant
    source: str
    outcome: str = ""  # "killed", "survived" or "broke a check"


class Survivors(Strict):
    function: str
    changes: list[str]
    equivalent: bool  # whether they behave as the handout asks on every input that it allows
    reason: str


class SurvivorsFile(Strict):
    survivor: tuple[Survivors, ...] = ()


@dataclass
class Tally:
    killed: int
    explained: list[tuple[Mutant, Survivors]]
    gaps: list[str]
    total: int

    @property
    def equivalent(self) -> int:
        return sum(entry.equivalent for _, entry in self.explained)

    @property
    def rate(self) -> float:
        return self.killed / max(self.total - self.equivalent, 1)


def mutate_assignment(assignment: Assignment) -> Tally:
    mutants = share_out(_judge_share, assignment)
    path = assignment.source / SURVIVORS_FILE
    entries = read_toml(path, SurvivorsFile).survivor if path.exists() else ()
    listed = {(entry.function, change): entry for entry in entries for change in entry.changes}
    tally = Tally(sum(m.outcome == "killed" for m in mutants), [], [], len(mutants))
    for mutant in (m for m in mutants if m.outcome != "killed"):
        entry = listed.get((mutant.function, mutant.change))
        if entry and mutant.outcome == "survived":
            tally.explained.append((mutant, entry))
        else:
            tally.gaps.append(f"{mutant.outcome}, in {mutant.function}: {mutant.change}")
    stale = set(listed) - {(mutant.function, mutant.change) for mutant, _ in tally.explained}
    tally.gaps += [
        f"listed, but no survivor, in {name}: {change}" for name, change in sorted(stale)
    ]
    if tally.rate < REQUIRED_KILL_RATE:
        tally.gaps.append(f"fewer than {REQUIRED_KILL_RATE:.0%} are killed")
    return tally


def _judge_share(grader: Grader, share: slice) -> list[Mutant]:
    assignment = grader.assignment
    manifest = assignment.manifest
    limits = manifest.limits.model_copy(update={"call_seconds": CALL_SECONDS, "seconds_for": {}})
    assignment.manifest = manifest.model_copy(update={"limits": limits})
    mutants = list(make_mutants(assignment))[share]

    for mutant in mutants:
        files = assignment.solution.files | {mutant.file: mutant.source.encode()}
        graded = manifest.modules[mutant.file]
        # A function has to lose its own marks; a helper may cost any in its file.
        targets = [mutant.function] if mutant.function in graded else graded
        try:
            status = grader.probe(locate(assignment, files), targets)
        except Refused:
            status = Status.FAULT
        outcomes = {Status.PASSED: "survived", Status.FAULT: "broke a check"}
        mutant.outcome = outcomes.get(status, "killed")
    return mutants


def make_mutants(assignment: Assignment) -> Iterator[Mutant]:
    for file in assignment.manifest.modules:
        source = assignment.solution.files[file].decode()
        lines = source.splitlines(keepends=True)
        marked = {n for begin, end in marked_blocks(source, file) for n in range(begin, end)}
        for node in ast.parse(source).body:
            first, last = node.lineno - 1, node.end_lineno or node.lineno
            original = "".join(lines[first:last])
            for line, mutated in _mutations(original, {n - first for n in marked}):
                whole = "".join([*lines[:first], mutated, *lines[last:]])
                change = " ".join(mutated.splitlines()[line - 1].partition("  #")[0].split())
                name = getattr(node, "name", None) or re.split(r"\W", original)[0]
                yield Mutant(file, name, change, whole)


def _mutations(source: str, lines: set[int]) -> Iterator[tuple[int, str]]:
    """Each distinct program that compiles and differs from `source` on one of `lines`."""
    try:
        from cosmic_ray import plugins
        from cosmic_ray.ast import ast_nodes, get_ast
        from cosmic_ray.mutating import mutate_code
    except ImportError as error:
        raise Refused(
            "Mutation needs Cosmic Ray: run `make measure`, which installs it."
        ) from error
    if lines.isdisjoint(range(1, source.count("\n") + 1)):
        return
    nodes, seen = list(ast_nodes(get_ast(source))), {_essence(source)}
    for kind in map(plugins.get_operator, plugins.operator_names()):
        operator: Any = None if kind.arguments() else kind()
        places = (
            [p for node in nodes for p in operator.mutation_positions(node)] if operator else []
        )
        for occurrence, ((line, _), _) in enumerate(places):
            if line in lines and (mutated := mutate_code(source, operator, occurrence)):
                if (essence := _essence(mutated)) and essence not in seen:
                    yield line, mutated
                seen.add(essence)


def _essence(source: str) -> str:
    """The program without its annotations, which are no behaviour; "" if it does not parse."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return ""
    for node in ast.walk(tree):
        for field in {"annotation", "returns"}.intersection(node._fields):
            setattr(node, field, None)
    return ast.dump(tree)
