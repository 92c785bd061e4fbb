"""What each task is worth. Totals follow from the tasks, and a task that is worth 0 is dropped."""

import itertools
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from autograder.course.manifest import ANSWERS_FILE, Manifest, Marking, Rubric
from autograder.course.suite import Check
from autograder.errors import Refused


def shares(weights: Sequence[float], total: float) -> list[float]:
    """`total`, divided in proportion to the weights, in hundredths that add up to it."""
    sums = [round(total * each / sum(weights), 2) for each in itertools.accumulate(weights)]
    return [round(after - before, 2) for before, after in itertools.pairwise([0, *sums])]


def settle_points(declared: Manifest, listed: Callable[[], list[Check]]) -> Manifest:
    """Without the dropped tasks, and with each total that was left out."""
    is_stated = all("points" in each.model_fields_set for each in declared.problems)
    checks = [] if is_stated and not declared.worth else listed()
    points = dict(declared.check_points)
    dropped: list[Check] = []
    for task, worth in declared.worth.items():
        own = [check for check in checks if check.belongs_to(task)]
        if not any(check.points for check in own):
            tasks = dict.fromkeys(f'"{check.task}"' for check in checks if check.points)
            raise Refused(
                f"[worth] in assignment.toml names {task!r}, which no check has points for. A "
                f"written question has its points under [[written]]. Here you can name "
                f"{', '.join(tasks)}."
            )
        points |= zip(
            (c.full_title for c in own), shares([c.points for c in own], worth), strict=True
        )
        dropped += [] if worth else own
    of_answers = [check for check in checks if check.target == ANSWERS_FILE]
    if dropped and not any(check.points for check in of_answers if check not in dropped):
        dropped += [each for each in of_answers if each not in dropped]  # nothing is left to read
    fields = _without(declared, dropped)
    fields.update(worth={}, check_points=points)
    fields["dropped_checks"] = [*declared.dropped_checks, *(check.full_title for check in dropped)]
    for problem in fields["problems"]:
        own_points = [
            points.get(c.full_title, c.points) for c in checks if c.problem == problem["number"]
        ]
        own_points += [w["points"] for w in fields["written"] if w["problem"] == problem["number"]]
        problem.setdefault("points", round(sum(own_points), 4))
    fields.setdefault("points", round(sum(problem["points"] for problem in fields["problems"]), 4))
    return Manifest.model_validate(fields)


def _without(declared: Manifest, checks: Sequence[Check]) -> dict[str, Any]:
    written = [item for item in declared.written if item.points]
    gone = {check.target for check in checks}
    answers = {
        key: answer.model_dump()
        for key, answer in declared.answers.items()
        if answer.written in ("", *(item.id for item in written))
        and not any(check.belongs_to(f"Answer {answer.question}") for check in checks)
    }
    modules = {file: [f for f in own if f not in gone] for file, own in declared.modules.items()}
    outputs = [file for file in declared.outputs if file not in gone]
    left = [*itertools.chain(*modules.values()), *answers, *outputs]
    return declared.model_dump(exclude_unset=True) | {
        "modules": modules,
        "finished": [*declared.finished, *(name for name in declared.module_of if name in gone)],
        "builds_on": {
            name: [part for part in declared.parts_of(name) if part not in gone] if gone else parts
            for name, parts in declared.builds_on.items()
            if name not in gone
        },
        "steps_to": {k: goal for k, goal in declared.steps_to.items() if not {k, goal} & gone},
        "outputs": outputs,
        "answers": answers,
        "written": [
            item.model_dump()
            | {"shows": [s for s in item.shows if any(fnmatchcase(name, s) for name in left)]}
            for item in written
        ],
    }


def settle_rubric(rubric: Rubric, declared: Manifest, manifest: Manifest) -> Rubric:
    """Of the questions that are left. Criteria share out their question's points."""
    questions, dropped = {}, declared.answers.keys() - manifest.answers.keys()
    for item in manifest.written:
        if marking := rubric.questions.get(item.id):
            points = [each.points for each in marking.criteria]
            if not declared.states_total and round(sum(points) - item.points, 6):
                points = shares(points, item.points)
            criteria = []
            for each, share in zip(marking.criteria, points, strict=True):
                answers = [] if dropped & {*each.answers} else each.answers
                criteria.append(each.model_copy(update={"points": share, "answers": answers}))
            questions[item.id] = Marking(criteria=criteria, model_answer=marking.model_answer)
    return Rubric(questions=questions)
