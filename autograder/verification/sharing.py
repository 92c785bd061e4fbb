"""Spreading a list of jobs on the course's own code over the machine's cores."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.grading.grader import Grader
from autograder.pools import process_pool
from autograder.sandbox.launcher import Launcher

MAX_WORKERS = 8

Item = TypeVar("Item")
Task = Callable[[Grader, slice], list[Item]]


def share_out(task: Task[Item], assignment: Assignment) -> list[Item]:
    """Each worker lists the same jobs and does its slice. Items come back in the jobs' order."""
    count = min(os.cpu_count() or 1, MAX_WORKERS)
    named = assignment.course, assignment.name, assignment.given_data, assignment.edition
    work = partial(_work, task, *named)
    with process_pool(count) as pool:
        shares = list(pool.map(work, [slice(index, None, count) for index in range(count)]))
    return [shares[index % count][index // count] for index in range(sum(map(len, shares)))]


def _work(
    task: Task[Item], course: Course, name: str, data: Path | None, edition: str, share: slice
) -> list[Item]:
    with Launcher(course.private_paths, trusted=True) as launcher:
        return task(Grader(launcher, Assignment(course, name, data, edition)), share)
