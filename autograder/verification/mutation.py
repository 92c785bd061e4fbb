"""Mutating the reference's marked blocks with Cosmic Ray's operators, to test the checks."""

import ast
import re
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cache, partial

from autograder.course.assignment import Assignment
from autograder.course.manifest import Strict, read_toml
from autograder.course.stubs import marked_blocks
from autograder.errors import Refused
from autograder.grading.grader import Grader
from autograder.loading.functions import functions_in
from autograder.result import Status
from autograder.submission.locating import locate
from autograder.verification.findings import Finding, share_out

REQUIRED_KILL_RATE = 0.98
SURVIVORS_FILE = "survivors.toml"
CALL_SECONDS = 3  # many mutants loop for ever, and the reference needs a small part of this


@dataclass
class Mutant:
    file: str
    function: str
    change: str  # the line after the mutation; with the function, it names the mutant
    source: str


class Survivors(Strict):
    function: str
    changes: list[str]
    equivalent: bool  # whether they behave as the handout asks on every input that it allows
    reason: str


class SurvivorsFile(Strict):
    survivor: tuple[Survivors, ...] = ()


def mutate_assignment(assignment: Assignment) -> list[Finding]:
    """One for each mutant that is not killed, and a last one for them all."""
    path = assignment.source / SURVIVORS_FILE
    entries = read_toml(path, SurvivorsFile).survivor if path.exists() else ()
    listed = {(entry.function, change): entry for entry in entries for change in entry.changes}
    judged = share_out(_jobs, assignment)
    findings, explained = [], []
    for mutant, status in judged:
        name = mutant.function, mutant.change
        if status is Status.PASSED and (entry := listed.get(name)):
            outcome = "equivalent" if entry.equivalent else "SURVIVES"
            findings.append(Finding(*name, outcome, remark=entry.reason))
            explained.append(name)
        elif status in (Status.PASSED, Status.FAULT):
            gap = "survived" if status is Status.PASSED else "broke a check"
            findings.append(Finding(*name, "", [gap]))
    equivalent = sum(listed[name].equivalent for name in explained)
    killed, others = len(judged) - len(findings), len(judged) - equivalent
    stale = sorted(listed.keys() - explained)
    gaps = [f"listed, but no survivor, in {function}: {change}" for function, change in stale]
    if killed < REQUIRED_KILL_RATE * max(others, 1):
        gaps.append(f"fewer than {REQUIRED_KILL_RATE:.0%} are killed")
    tally = f"{equivalent} equivalent", gaps, f"{killed} of the other {others} are killed"
    return [*findings, Finding("all", f"{len(judged)} mutants", *tally)]


def _jobs(grader: Grader) -> Iterator[Callable[[], tuple[Mutant, Status]]]:
    return (partial(_judge, each, impatient(grader)) for each in make_mutants(grader.assignment))


@cache
def impatient(grader: Grader) -> Grader:
    """For changed references. What they use is no concern, as only the checks are measured."""
    manifest, assignment = grader.assignment.manifest, copy(grader.assignment)
    limits = manifest.limits.model_copy(update={"call_seconds": CALL_SECONDS, "seconds_for": {}})
    assignment.manifest = manifest.model_copy(update={"limits": limits, "forbid": {}})
    return Grader(grader.launcher, assignment)


def _judge(mutant: Mutant, grader: Grader) -> tuple[Mutant, Status]:
    files = grader.assignment.solution.files | {mutant.file: mutant.source.encode()}
    graded = grader.assignment.manifest.modules[mutant.file]
    # A function has to lose its own marks; a helper may cost any in its file.
    targets = [mutant.function] if mutant.function in graded else graded
    try:
        return mutant, grader.probe(locate(grader.assignment, files), targets)
    except Refused:
        return mutant, Status.FAULT


def make_mutants(assignment: Assignment) -> Iterator[Mutant]:
    for file in assignment.manifest.modules:
        source = assignment.solution.files[file].decode()
        lines, defined = source.splitlines(keepends=True), functions_in(source).values()
        marked = {n for begin, end in marked_blocks(source, file) for n in range(begin, end)}
        for node in ast.parse(source).body:
            first, last = node.lineno - 1, node.end_lineno or node.lineno
            original = "".join(lines[first:last])
            for line, mutated in _mutations(original, {n - first for n in marked}):
                whole = "".join([*lines[:first], mutated, *lines[last:]])
                change = " ".join(mutated.splitlines()[line - 1].partition("  #")[0].split())
                around = (d for d in defined if d.first_line <= first + line <= d.last_line)
                name = max((each.name for each in around), key=len, default="")  # not the class
                yield Mutant(file, name or re.split(r"\W", original)[0], change, whole)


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
        if kind.arguments():
            continue
        operator = kind()
        places = [place for node in nodes for place in operator.mutation_positions(node)]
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
