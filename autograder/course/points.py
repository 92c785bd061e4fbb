"""What each task is worth. Totals follow from the tasks, and a task that is worth 0 is dropped."""

import importlib
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from autograder.course.manifest import ANSWERS_FILE, Manifest, Marking, Rubric
from autograder.errors import GraderFault, Refused


@dataclass(frozen=True)
class ListedCheck:
    """What a check's decorator and docstring say."""

    target: str
    title: str
    problem: int
    points: float
    hidden: bool

    @property
    def name(self) -> str:
        return f"{self.target}: {self.title}"

    @property
    def task(self) -> str:
        """What `[worth]` calls it."""
        is_answer = self.target == ANSWERS_FILE
        return f"Answer {self.title.partition(',')[0]}" if is_answer else self.target

    def belongs_to(self, task: str) -> bool:
        """A task is a function, output files with `*` for anything, or such as "Answer 1a"."""
        return task == self.task or fnmatchcase(self.target, task)


def list_checks(folder: Path) -> list[ListedCheck]:
    """Without a pytest session, which needs the totals that come from these."""
    path, names = sys.path[:], [file.stem for file in sorted(folder.glob("*.py"))]
    # Every assignment's check modules have the same names.
    aside = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        modules = [importlib.import_module(name) for name in names if name.startswith("test_")]
        return [
            check
            for module in modules
            for name, test in vars(module).items()
            if name.startswith("test")
            for check in _cases(test, not module.__name__.startswith("test_public"))
        ]
    except Exception as error:
        raise GraderFault(f"The checks cannot be loaded: {folder}: {error!r}") from error
    finally:
        sys.path[:] = path
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(aside)


def _cases(test: Any, hidden: bool) -> Iterator[ListedCheck]:
    marks = getattr(test, "pytestmark", [])
    title = (test.__doc__ or "").strip().partition("\n")[0].removesuffix(".")
    axes = [_axis(*mark.args) for mark in marks if mark.name == "parametrize"]
    for mark in (mark for mark in marks if mark.name == "check"):
        for settings in itertools.product(*axes):
            case = {name: value for setting in settings for name, value in setting.items()}
            named = mark.args[0].format(**case), title.format(**case) if case else title
            yield ListedCheck(*named, mark.kwargs["problem"], mark.kwargs["points"], hidden)


def _axis(names: str | Sequence[str], cases: Sequence[Any]) -> list[dict[str, Any]]:
    names = names.replace(",", " ").split() if isinstance(names, str) else names
    return [dict(zip(names, case if len(names) > 1 else [case], strict=True)) for case in cases]


def shares(weights: Sequence[float], total: float) -> list[float]:
    """`total`, divided in proportion to the weights, in hundredths that add up to it."""
    sums = [round(total * each / sum(weights), 2) for each in itertools.accumulate(weights)]
    return [round(after - before, 2) for before, after in itertools.pairwise([0, *sums])]


def settle_points(declared: Manifest, listed: Callable[[], list[ListedCheck]]) -> Manifest:
    """Without the dropped tasks, and with each total that was left out."""
    is_stated = all("points" in each.model_fields_set for each in declared.problems)
    checks = [] if is_stated and not declared.worth else listed()
    points = dict(declared.check_points)
    dropped: list[ListedCheck] = []
    for task, worth in declared.worth.items():
        own = [check for check in checks if check.belongs_to(task)]
        if not any(check.points for check in own):
            tasks = dict.fromkeys(f'"{check.task}"' for check in checks if check.points)
            raise Refused(
                f"[worth] in assignment.toml names {task!r}, which no check has points for. A "
                f"written question has its points under [[written]]. Here you can name "
                f"{', '.join(tasks)}."
            )
        points |= zip((c.name for c in own), shares([c.points for c in own], worth), strict=True)
        dropped += [] if worth else own
    of_answers = [check for check in checks if check.target == ANSWERS_FILE]
    if dropped and not any(check.points for check in of_answers if check not in dropped):
        dropped += [
            check for check in of_answers if check not in dropped
        ]  # nothing is left to read
    fields = _without(declared, dropped)
    fields.update(worth={}, check_points=points)
    fields["dropped_checks"] = [*declared.dropped_checks, *(check.name for check in dropped)]
    for problem in fields["problems"]:
        own_points = [
            points.get(c.name, c.points) for c in checks if c.problem == problem["number"]
        ]
        own_points += [w["points"] for w in fields["written"] if w["problem"] == problem["number"]]
        problem.setdefault("points", round(sum(own_points), 4))
    fields.setdefault("points", round(sum(problem["points"] for problem in fields["problems"]), 4))
    return Manifest.model_validate(fields)


def _without(declared: Manifest, checks: Sequence[ListedCheck]) -> dict[str, Any]:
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
            criteria = [
                each.model_copy(
                    update={
                        "points": share,
                        "answers": [] if dropped & {*each.answers} else each.answers,
                    }
                )
                for each, share in zip(marking.criteria, points, strict=True)
            ]
            questions[item.id] = Marking(criteria=criteria, model_answer=marking.model_answer)
    return Rubric(questions=questions)
