"""Made-up students, built from an assignment's correct solutions and known mistakes."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.manifest import FLAG_FILE
from autograder.course.mistakes import apply_mistake
from autograder.errors import GraderFault
from autograder.files import write_tree
from autograder.grading.preparing import run_scripts
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import locate
from autograder.submission.reading import Files
from autograder.verification.samples import Samples

# The sandbox seeds every generator alike, which would give everyone the same output files.
RESEED = """import random, numpy
random.seed({0}); numpy.random.seed({0}); [random.Random() for _ in range({0})]
random.SystemRandom().getrandbits(64 * {0})
"""
FLAG = "Name: Made-up student {0}\nID: {0}\nHours spent: 9\nI pledge that this is my own: yes\n"
MISTAKES_EACH = (0, 1, 3, 0, 6, 2, 12, 4, 0, 30)


def made_up_submissions(
    launcher: Launcher,
    assignment: Assignment,
    mistakes_each: Sequence[int] = MISTAKES_EACH,
    is_draft: bool = False,
) -> Iterator[Files]:
    """Endless and repeatable. They draw `mistakes_each` in turn. No two have the same files.

    Those with no mistake have each of the right solutions in turn. A draft always starts from the
    reference, and its scripts have yet to be run.
    """
    samples = Samples(launcher, assignment, has_outputs=False)
    correct = [samples.reference, *map(samples.correct, [] if is_draft else samples.correct_names)]
    manifest, chance = assignment.manifest, random.Random(0)
    # As in a real class, a few mistakes are far commoner than the rest.
    mistakes = chance.sample(assignment.solution.mistakes, len(assignment.solution.mistakes))
    weights = [1 / rank for rank in range(1, len(mistakes) + 1)]
    number = right = 0

    def outputs(files: Files) -> Files:
        wanted = manifest.outputs and not is_draft
        made = made_by_scripts(launcher, assignment, files, number) if wanted else {}
        return {name: made[name] for name in manifest.outputs if name in made}

    while True:
        count = mistakes_each[number % len(mistakes_each)] if mistakes else 0
        number, right = number + 1, right + (not count)
        files = samples.reference if count else correct[right % len(correct)]
        files = files | outputs(files)
        drawn = chance.choices(mistakes, weights, k=count) if count else []
        for mistake in {each.target: each for each in drawn}.values():
            try:
                edited = apply_mistake(mistake, files)
            except GraderFault:
                continue  # an earlier mistake has changed the same lines
            if mistake.target in manifest.outputs:
                made = outputs(edited)
                files = files | {n: made[n] for n in made if n == mistake.target}
            else:
                files = edited
        signature = f"\n# Made-up student {number}\n".encode()
        files = {n: content + signature * n.endswith(".py") for n, content in files.items()}
        if manifest.flag:
            files[FLAG_FILE] = FLAG.format(number).encode()
        yield files | _write_ups(assignment, chance)


def made_by_scripts(launcher: Launcher, assignment: Assignment, files: Files, seed: int) -> Files:
    """What `python grade.py run` leaves, without the wait for a new Python each time."""
    manifest = assignment.manifest
    scripts = {command.split()[0] for command in manifest.scripts}
    code = {name: content for name, content in files.items() if name not in manifest.outputs}
    code |= {name: RESEED.format(seed).encode() + code[name] for name in scripts & set(code)}
    return run_scripts(launcher, assignment, locate(assignment, code))[0]


def _write_ups(assignment: Assignment, chance: random.Random) -> Files:
    """The templates, with some or all of each model answer typed in."""
    files = {}
    for problem, name in assignment.manifest.write_ups.items():
        head, *sections = assignment.blanks[name].decode().split("\n## ")
        items = [item for item in assignment.manifest.written if item.problem == problem]
        for item, section in zip(items, sections, strict=True):
            marking = assignment.solution.rubric.questions.get(item.id)
            sentences = (marking.model_answer if marking else "Made up.").split(". ")
            answer = ". ".join(sentences[: chance.randint(1, len(sentences) + 1)])
            head += f"\n## {section.rstrip()}\n\n{answer.rstrip('.')}.\n"
        files[name] = head.encode()
    return files


def write_class(
    assignment: Assignment,
    folder: Path,
    count: int,
    mistakes_each: Sequence[int] = MISTAKES_EACH,
) -> None:
    """Write `count` distinct submissions, as folder/student0001 and so on."""
    with Launcher(assignment.course.private_paths, trusted=True) as launcher:
        submissions = made_up_submissions(launcher, assignment, mistakes_each)
        for number in range(1, count + 1):
            write_tree(folder / f"student{number:04}", next(submissions))
