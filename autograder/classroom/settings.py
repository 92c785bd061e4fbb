"""A run's options, and those that a class's folder remembers for the next run."""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.classroom.model.cohort import NotGraded
from autograder.classroom.model.decisions import Setting
from autograder.classroom.model.log import RUN, DecisionLog
from autograder.course.parameters import edition_label
from autograder.errors import Refused
from autograder.text import decode

FORGET = "none"
USUAL_FILES = {"roster": "roster.csv", "groups": "groups.csv", "policy": "policy.toml"}
PATHS = (*USUAL_FILES, "course", "data")
LABELS = ("editions", "past_editions")


@dataclass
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


@dataclass
class Settings:
    options: Options  # with what was left out filled in from earlier runs
    policy_text: str
    notices: list[str]

    def changes(self, log: DecisionLog) -> list[Setting]:
        options = self.options
        values: dict[str, Any] = {name: _stored(name, options) for name in PATHS}
        values |= {"assignment": options.name, "column": options.column}
        values |= {name: ",".join(getattr(options, name)) or None for name in LABELS}
        values["compare"] = [_place(path, options.out) for path in options.compare] or None
        if options.published is not None:
            values["published"] = options.published
        new = {name: value for name, value in values.items() if value != log.setting(name)}
        return [Setting(option=name, value=value) for name, value in new.items()]


def settle(given: Options, log: DecisionLog) -> Settings:
    """A rerun that leaves out --policy must not quietly lift every penalty, and so for the rest."""
    earlier = log.setting("assignment")
    given = replace(given, name=given.name or earlier or "")
    if not given.name:
        raise NotGraded(given.out)
    if earlier not in (None, given.name):
        raise Refused(f"{given.out} holds the results of {earlier}. Give another --out.")
    paths: dict[str, Any] = {name: _path(name, given, log) for name in PATHS}
    paths["compare"] = _compared(given, log)
    column = given.column or log.setting("column")
    paths |= {name: _labels(getattr(given, name), log.setting(name)) for name in LABELS}
    options = replace(given, **paths, column=None if column == FORGET else column)
    settings = Settings(options, "", [n for name in USUAL_FILES for n in _unused(name, options)])
    if options.policy and options.policy.exists():
        settings.policy_text = decode(options.policy.read_bytes())
    elif options.policy:
        settings.policy_text = log.setting("policy_text")
        settings.notices.append(
            f"There is nothing at {options.policy}, so the policy is as the last run read it. To "
            f"change it, give --policy with another file, or --policy {FORGET}."
        )
    return settings


def _labels(typed: Sequence[str], stored: str | None) -> list[str]:
    labels = typed or (stored.split(",") if stored else [])
    return sorted({edition_label(label) for label in labels if label != FORGET})


def _path(name: str, given: Options, log: DecisionLog) -> Path | None:
    typed: Path | None = getattr(given, name)
    stored = log.setting(name)
    if str(typed or stored) == FORGET:
        return None
    if typed:
        if name in USUAL_FILES and not typed.is_file():
            raise Refused(f"There is no {name} file at {typed}.")
        return typed
    if not stored:
        return _usual_file(name, given.out)
    path = given.out / str(stored)
    if not path.exists() and not (name == "policy" and log.setting("policy_text")):
        raise Refused(
            f"There is nothing at {path}, which the last run used for --{name}. "
            f"Give another, or --{name} {FORGET}."
        )
    return path


def require_folders(compared: Sequence[Path]) -> None:
    for path in compared:
        if str(path) != FORGET and not path.exists():
            raise Refused(f"--compare {path}: there is no such folder or file.")


def _compared(given: Options, log: DecisionLog) -> list[Path]:
    """Those that are given replace those that were remembered."""
    require_folders(given.compare)
    if given.compare:
        return [path for path in given.compare if str(path) != FORGET]
    stored = [given.out / str(each) for each in log.setting("compare") or []]
    if gone := [path for path in stored if not path.exists()]:
        raise Refused(
            f"There is nothing at {gone[0]}, which the last run used for --compare. "
            f"Give the folders again, or --compare {FORGET}."
        )
    return stored


def _usual_file(name: str, out: Path) -> Path | None:
    path = out / USUAL_FILES.get(name, "")
    return path if path.is_file() else None


def _unused(name: str, options: Options) -> list[str]:
    """Files in the folder that look as if they were meant to be used, and are not."""
    usual, used, notices = USUAL_FILES[name], getattr(options, name), []
    for path in sorted(options.out.iterdir()):
        spelling = path.name.casefold()
        if spelling.split(".")[0] != name or spelling.endswith(("~", ".bak")) or not path.is_file():
            continue
        if used and used.exists() and path.samefile(used):
            continue
        if spelling.startswith(usual) and not (used or _usual_file(name, options.out)):
            raise Refused(
                f"{path} is not read under that name. Call it {usual}, give it with --{name}, or "
                f"move it out of the folder."
            )
        instead = f", but {used} was" if used else ""
        notices.append(f"{path.name} was not used{instead}. To use it, give --{name} {path}.")
    return notices


def _stored(name: str, options: Options) -> str | None:
    path: Path | None = getattr(options, name)
    if path is None:  # if the usual file is there, it was dropped, and must stay so
        return FORGET if _usual_file(name, options.out) else None
    return _place(path, options.out)


def _place(path: Path, out: Path) -> str:
    """What is inside the folder goes by its place there, so that it moves with the folder."""
    whole, folder = path.parent.resolve() / path.name, out.resolve()
    return (whole.relative_to(folder) if whole.is_relative_to(folder) else whole).as_posix()


def author() -> str:
    """Who the log names for what a run decides."""
    try:
        return f"{RUN}, run by {getpass.getuser()}"
    except (KeyError, OSError):  # as in a container whose user has no name
        return RUN
