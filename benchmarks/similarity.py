"""The similarity step in CPU time, for a class and for a last year of the same size."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from random import Random
from typing import Any
from unittest import mock

from autograder.classroom import run
from autograder.classroom.batch import record, workers
from autograder.classroom.settings import Options
from autograder.classroom.similarity.comparing import last_comparison
from autograder.classroom.site.pairs import Leads
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.student_files import written_handout
from autograder.files import make_zip, write_tree
from autograder.submission.reading import Files
from benchmarks.classes import made_up, unused_function
from benchmarks.marking import reuse_results
from benchmarks.yardstick import Yardstick

NAME, SIZES, WORDS_EACH = "markov", (100, 1000), 60
STEPS = {
    "fingerprints": (record, "fingerprints_of"),
    "last year and the search": (run, "compare_class"),
    "side by side": (Leads, "listings"),
}


def similarity(course: Course, folder: Path, yardstick: Yardstick | None = None) -> None:
    """No code is graded: every student is given one student's result."""
    assignment = Assignment(course, NAME)
    one = Options(NAME, made_up(course, NAME, 2, folder), folder / "similarity-one")
    with run.run_class(one).cohort as cohort:
        results = [details.result for details in map(cohort.details, cohort.students) if details]
    totals = []
    for size in (2, *SIZES):  # the first only loads the libraries
        place = folder / f"similarity-{size}"
        _write_years(assignment, place, size)
        options = Options(NAME, place / "class", place / "out", compare=[place / "last year"])
        spent: dict[str, float] = dict.fromkeys(STEPS, 0)
        with ExitStack() as patches:
            grade = partial(reuse_results, assignment, results)
            patches.enter_context(mock.patch.object(workers, "grade", grade))
            for step in STEPS:
                patches.enter_context(_timed(step, spent))
            cohort = patches.enter_context(run.run_class(options).cohort)
            leads = Counter(lead.kind.value for lead in last_comparison(cohort).leads)
        if size in SIZES:
            totals.append(sum(spent.values()) / size)
            steps = ", ".join(f"{step} {seconds:.1f} s" for step, seconds in spent.items())
            print(f"{size:,} students: {1000 * totals[-1]:.0f} ms each ({steps}). {dict(leads)}")
    print(f"At {SIZES[1]:,} a student takes {totals[1] / totals[0]:.2f} times as long")


def _timed(step: str, spent: dict[str, float]) -> AbstractContextManager[object]:
    owner, name = STEPS[step]
    original: Callable[..., object] = getattr(owner, name)

    def timed(*arguments: Any) -> object:
        started = time.process_time()
        value = original(*arguments)
        spent[step] += time.process_time() - started
        return value

    return mock.patch.object(owner, name, timed)


def _write_years(assignment: Assignment, place: Path, size: int) -> None:
    """One in twenty copies from last year, one from a neighbour and one from the reference."""
    chance = Random(0)
    library = {"tools.py": unused_function(chance).encode()}
    work: Files = {}
    for number in range(size):
        old = _own_work(assignment, chance)
        write_tree(place / "last year", {f"old{number:04}.zip": make_zip(old)})
        copied = {0: old, 1: assignment.solution.files, 3: work}.get(number % 20, {})
        work = _own_work(assignment, chance) | copied | (library if number % 5 == 4 else {})
        write_tree(place / "class" / f"student{number:04}", work)


def _own_work(assignment: Assignment, chance: Random) -> Files:
    """Half the lines of a right solution, as idioms, then random code; and random prose."""
    solution = chance.choice(sorted(assignment.source.glob("correct/*/")))
    files = {}
    for module in assignment.manifest.modules:
        lines = (solution / module).read_text("utf-8").split("\n")
        idioms = [line for line in lines if '"""' not in line and chance.random() < 0.5]
        files[module] = "\n".join([*idioms, unused_function(chance)])
    words = [word for word in written_handout(assignment).split() if word.isalpha()]
    for item in assignment.manifest.written:
        name = assignment.manifest.write_ups[item.problem]
        answer = " ".join(chance.choices(words, k=WORDS_EACH))
        files[name] = f"{files.get(name, '')}## {item.id}\n{answer}\n"
    return {name: text.encode() for name, text in files.items()}
