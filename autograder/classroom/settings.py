"""A run's options, and those that a class's folder remembers for the next run."""

import getpass
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.classroom.model.cohort import NotGraded
from autograder.classroom.model.decisions import Setting
from autograder.classroom.model.log import DecisionLog
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.manifest import DEFAULT_EDITION
from autograder.course.parameters import edition_label
from autograder.errors import Refused

FORGET = "none"
USUAL_FILES = {"roster": "roster.csv", "groups": "groups.csv", "policy": "policy.toml"}
PATHS = (*USUAL_FILES, "course", "data")
LABELS = ("editions", "past_editions")


@dataclass(frozen=True)
class Options:
    name: str  # "" for that of the folder
    download: Path | None  # None to work from the attempts that are kept
    out: Path
    jobs: int = 1
    cluster: str | None = None
    data: Path | None = None
    course: Path | None = None
    roster: Path | None = None
    groups: Path | None = None
    policy: Path | None = None
    column: str | None = None
    compare: Sequence[Path] = ()
    trust: bool = False
    published: bool | None = None  # None for as it was
    regrade: bool = False
    start_afresh: bool = False
    editions: Sequence[str] = ()  # those that the class was given; none for as it was
    past_editions: Sequence[str] = ()  # others, whose keys students may have

    def assignment(self) -> Assignment:
        """In the first of the class's editions."""
        first = next((each for each in self.editions if each != FORGET), None)
        assignment = Assignment(Course.find(self.course), self.name, self.data, first)
        if not assignment.has_solution:
            raise Refused(
                "This is a student's kit, which has no hidden checks to grade a class by."
            )
        return assignment

    @property
    def labels(self) -> Sequence[str]:
        return self.editions or (DEFAULT_EDITION,)


def settle(given: Options, log: DecisionLog) -> Options:
    """A rerun that leaves out --policy must not quietly lift every penalty, and so for the rest."""
    earlier = log.setting("assignment")
    if not (given.name or earlier):
        raise NotGraded(given.out)
    if given.name and earlier not in (None, given.name):
        raise Refused(f"{given.out} holds the results of {earlier}. Give another --out.")
    values: dict[str, Any] = {name: next(_paths(name, given, log), None) for name in PATHS}
    values["compare"] = tuple(_paths("compare", given, log))
    for name in LABELS:
        labels = getattr(given, name) or (log.setting(name) or FORGET).split(",")
        values[name] = tuple(sorted({edition_label(each) for each in labels if each != FORGET}))
    column = given.column or log.setting("column")
    values["column"] = None if column == FORGET else column
    return replace(given, name=given.name or earlier, **values)


def _paths(name: str, given: Options, log: DecisionLog) -> Iterator[Path]:
    """Those that are typed, or else those that were remembered, or else the usual file."""
    typed = getattr(given, name)
    paths = typed or log.setting(name) or _usual_file(name, given.out) or []
    for each in [paths] if isinstance(paths, str | Path) else paths:
        if str(each) == FORGET:
            continue
        path = Path(each) if typed else given.out / each
        if not (typed or path.exists() or (name == "policy" and log.setting("policy_text"))):
            raise Refused(
                f"There is nothing at {path}, which the last run used for --{name}. "
                f"Give another, or --{name} {FORGET}."
            )
        yield path


def _usual_file(name: str, out: Path) -> str | None:
    return USUAL_FILES[name] if (out / USUAL_FILES.get(name, "")).is_file() else None


def require_paths(given: Options) -> None:
    for name in USUAL_FILES:
        if (path := getattr(given, name)) and str(path) != FORGET and not path.is_file():
            raise Refused(f"There is no {name} file at {path}.")
    for path in given.compare:
        if str(path) != FORGET and not path.exists():
            raise Refused(f"--compare {path}: there is no such folder or file.")


def unused_files(options: Options) -> Iterator[str]:
    """Notices of files in the folder that look as if they were meant to be used, and are not."""
    for path in sorted(filter(Path.is_file, options.out.iterdir())):
        spelling = path.name.casefold()
        if (name := spelling.split(".")[0]) not in USUAL_FILES or spelling.endswith(("~", ".bak")):
            continue
        usual, used = USUAL_FILES[name], getattr(options, name)
        if spelling.startswith(usual) and not (used or _usual_file(name, options.out)):
            raise Refused(
                f"{path} is not read under that name. Call it {usual}, give it with --{name}, or "
                f"move it out of the folder."
            )
        if not (used and used.exists() and path.samefile(used)):
            instead = f", but {used} was" if used else ""
            yield f"{path.name} was not used{instead}. To use it, give --{name} {path}."


def changed_settings(options: Options, log: DecisionLog) -> list[Setting]:
    def place(path: Path) -> str:
        """What is inside the folder goes by its place there, so that it moves with the folder."""
        whole, folder = path.parent.resolve() / path.name, options.out.resolve()
        return (whole.relative_to(folder) if whole.is_relative_to(folder) else whole).as_posix()

    values: dict[str, Any] = {name: ",".join(getattr(options, name)) or None for name in LABELS}
    for name in PATHS:  # a usual file that is there and not in use was dropped, and must stay so
        path = getattr(options, name)
        values[name] = place(path) if path else _usual_file(name, options.out) and FORGET
    values |= {"assignment": options.name, "column": options.column}
    values["compare"] = list(map(place, options.compare)) or None
    if options.published is not None:
        values["published"] = options.published
    return [Setting(option=k, value=v) for k, v in values.items() if v != log.setting(k)]


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # as in a container whose user has no name
        return "Staff"
