"""Made-up students, built from an assignment's correct solutions and known mistakes."""

import ast
import random
import re
import textwrap
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import cycle

from autograder.course.assignment import Assignment
from autograder.course.manifest import FLAG_FILE
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.course.stubs import BEGIN
from autograder.errors import GraderFault
from autograder.grading.preparing import run_scripts
from autograder.loading.functions import functions_in, with_methods
from autograder.loading.needs import Needs
from autograder.loading.statements import Statement
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import locate
from autograder.submission.reading import Files

# The sandbox seeds every generator alike, which would give everyone the same output files.
RESEED = """import random, numpy
random.seed({0}); numpy.random.seed({0}); [random.Random() for _ in range({0})]
random.SystemRandom().getrandbits(64 * {0})
"""
FLAG = "Name: Made-up student {0}\nID: {0}\nHours spent: 9\nI pledge that this is my own: yes\n"
# Without it, all who have one solution would have the very same code.
SCRATCH = """

def try_it():
    for size in range({0}, 2 * {0}):
        print("Made-up student", {0}, "tries a size of", size)
"""
SEED = re.compile(r"(?<=seed\()\d+(?=\))")  # or they would have the same random output
SHORTHAND = {"the": "", "a": "", "an": "", "is": "= ", "and": "& ", "so": "→ ", "with": "w/ "}
SMALL_WORD = re.compile(rf"(?<= )({'|'.join(SHORTHAND)}) ")


def drafts(
    assignment: Assignment, mistakes_each: Sequence[int], word: Callable[[str], str] = str
) -> Iterator[tuple[Files, list[Mistake]]]:
    """The reference with `mistakes_each` drawn in turn, and answers as `word` puts them. Endless.

    No script has been run, so the mistakes in output files are only listed.
    """
    manifest, solution, chance = assignment.manifest, assignment.solution, random.Random(0)
    # As in a real class, a few mistakes are far commoner than the rest.
    mistakes = chance.sample(solution.mistakes, len(solution.mistakes))
    weights = [1 / rank for rank in range(1, len(mistakes) + 1)]
    for number, count in enumerate(cycle(mistakes_each), start=1):
        flag = {FLAG_FILE: FLAG.format(number).encode()} if manifest.flag else {}
        files = solution.files | flag
        drawn = chance.choices(mistakes, weights, k=count) if mistakes else []
        drawn = list({each.target: each for each in drawn}.values())
        for mistake in (each for each in drawn if each.target not in manifest.outputs):
            with suppress(GraderFault):  # an earlier mistake has changed the same lines
                files = apply_mistake(mistake, files)
        yield files | _write_ups(assignment, chance, word), drawn


def made_by_scripts(launcher: Launcher, assignment: Assignment, files: Files, seed: int) -> Files:
    """What `python grade.py run` leaves, without the wait for a new Python each time."""
    manifest = assignment.manifest
    scripts = {command.split()[0] for command in manifest.scripts}
    code = {name: content for name, content in files.items() if name not in manifest.outputs}
    code |= {name: RESEED.format(seed).encode() + code[name] for name in scripts & set(code)}
    return run_scripts(launcher, assignment, locate(assignment, code))[0]


def _write_ups(assignment: Assignment, chance: random.Random, word: Callable[[str], str]) -> Files:
    """The templates, with some or all of each model answer typed in."""
    files = {}
    for problem, name in assignment.manifest.write_ups.items():
        head, *sections = assignment.blanks[name].decode().split("\n## ")
        items = [item for item in assignment.manifest.written if item.problem == problem]
        for item, section in zip(items, sections, strict=True):
            marking = assignment.solution.rubric.questions.get(item.id)
            sentences = (marking.model_answer if marking else "Made up.").split(". ")
            answer = ". ".join(sentences[: chance.randint(1, len(sentences) + 1)])
            head += f"\n## {section.rstrip()}\n\n{word(answer).rstrip('.')}.\n"
        files[name] = head.encode()
    return files


def own_code(assignment: Assignment, work: Files, solution: Files, number: int) -> Files:
    """`work` with the code of another right `solution`, and at most one mistake to a module."""
    code = {name: content for name, content in solution.items() if name.endswith(".py")}
    for name, asked in assignment.manifest.modules.items():
        lines = code[name].decode().split("\n")
        # With more than a part of the reference in it, a module would be like that again.
        if BEGIN.encode() in work[name] and len(asked) > 1:
            right, theirs = _dumps(assignment.solution.files[name]), _dumps(work[name])
            own = functions_in(code[name].decode())
            for function in [f for f in asked if f in own and theirs[f] != right[f]][:1]:
                above, new = _with_needs(function, work[name], {*asked} - {function})
                lines[own[function].first_line - 1 : own[function].last_line] = [new]
                lines[:0] = above
        text = SEED.sub(str(number), "\n".join(lines))
        code[name] = (text + SCRATCH.format(number)).encode()
    return {name: content for name, content in work.items() if not name.endswith(".py")} | code


def in_notes(answer: str) -> str:
    """Or every answer would be like the model answer."""
    return SMALL_WORD.sub(lambda match: SHORTHAND[match[1]], answer)


def _dumps(source: bytes) -> dict[str, str]:
    return {name: ast.dump(f.tree) for name, f in functions_in(source.decode()).items() if f.tree}


def _with_needs(function: str, source: bytes, others: Collection[str]) -> tuple[list[str], str]:
    """The function, with the imports, constants and helpers that it needs, but for `others`.

    What a method needs from outside its class comes apart, to go above that.
    """
    owner, parts = function.rpartition(".")[0], list[Statement]()
    for each in ast.parse(source).body:
        parts += [*with_methods([each])][1:] if getattr(each, "name", None) == owner else [each]
    statements = [each for each in parts if getattr(each, "name", "") not in others]
    needed, _ = Needs(statements).of([function])
    texts = [ast.unparse(each) for each in parts if each in needed and isinstance(each, ast.stmt)]
    if not owner:
        return [], "\n\n\n".join(texts)
    methods = [text.replace(f"def {owner}.", "def ") for text in texts if f"def {owner}." in text]
    above = [text for text in texts if f"def {owner}." not in text]
    return above, textwrap.indent("\n\n".join(methods), "    ")
