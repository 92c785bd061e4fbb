"""A run's options, and those that a class's folder remembers for the next run."""

import getpass
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.classroom.marking.decisions import Setting
from autograder.classroom.marking.log import DecisionLog
from autograder.errors import Refused
from autograder.text import decode

FORGET = "none"
USUAL_FILES = {"roster": "roster.csv", "groups": "groups.csv", "policy": "policy.toml"}
PATHS = (*USUAL_FILES, "course", "data")


@dataclass
class Options:
    name: str
    download: Path
    out: Path
    jobs: int = 1
    cluster: str | None = None
    data: Path | None = None
    course: Path | None = None
    roster: Path | None = None
    groups: Path | None = None
    policy: Path | None = None
    column: str | None = None
    trust: bool = False
    published: bool | None = None  # None for as it was
    regrade: bool = False


@dataclass
class Settings:
    options: Options  # with what was left out filled in from earlier runs
    policy_text: str
    notices: list[str]

    def changes(self, log: DecisionLog) -> list[Setting]:
        options = self.options
        values: dict[str, Any] = {
            name: _stored(getattr(options, name), options.out) for name in PATHS
        }
        values |= {"assignment": options.name, "column": options.column}
        values |= {"policy_text": self.policy_text or None}
        if options.published is not None:
            values["published"] = options.published
        new = {name: value for name, value in values.items() if value != log.setting(name)}
        return [Setting(option=name, value=value) for name, value in new.items()]


def settle(given: Options, log: DecisionLog) -> Settings:
    """A rerun that leaves out --policy must not quietly lift every penalty, and so for the rest."""
    out = given.out
    if (earlier := log.setting("assignment")) not in (None, given.name):
        raise Refused(f"{out} holds the results of {earlier}. Give another --out.")
    paths: dict[str, Any] = {name: _path(name, given, log) for name in PATHS}
    column = given.column or log.setting("column")
    options = replace(given, **paths, column=None if column == FORGET else column)
    notices = [text for name in USUAL_FILES for text in _passed_over(name, paths[name], given)]
    return Settings(options, decode(options.policy.read_bytes()) if options.policy else "", notices)


def _path(name: str, given: Options, log: DecisionLog) -> Path | None:
    typed: Path | None = getattr(given, name)
    if str(typed) == FORGET:
        return None
    if typed:
        if name in USUAL_FILES and not typed.is_file():
            raise Refused(f"There is no {name} file at {typed}.")
        return typed
    if stored := log.setting(name):
        path = given.out / str(stored)
        if not path.exists():
            raise Refused(
                f"There is nothing at {path}, which the last run used for --{name}. "
                f"Give another, or --{name} {FORGET}."
            )
        return path
    usual = given.out / USUAL_FILES[name] if name in USUAL_FILES else None
    return usual if usual and usual.is_file() else None


def _passed_over(name: str, used: Path | None, given: Options) -> list[str]:
    """Files in the folder that look as if they were meant to be used, and are not."""
    usual = USUAL_FILES[name]
    notices = []
    for path in sorted(given.out.iterdir()):
        is_like = path.name.casefold().split(".")[0] == name and path.is_file()
        if not is_like or path.name.endswith(("~", ".bak")) or (used and path.samefile(used)):
            continue
        if not used and str(getattr(given, name)) != FORGET:
            raise Refused(
                f"{path} is not read under that name. Call it {usual}, give it with --{name}, or "
                f"move it out of the folder."
            )
        instead = f"this class's {name} file is {used}" if used else f"--{name} is {FORGET}"
        notices.append(f"{path.name} was not used, as {instead}. To use it, give --{name} {path}.")
    return notices


def _stored(path: Path | None, out: Path) -> str | None:
    """What is inside the folder goes by its place there, so that it moves with the folder."""
    if path is None:
        return None
    whole, folder = path.parent.resolve() / path.name, out.resolve()
    return (whole.relative_to(folder) if whole.is_relative_to(folder) else whole).as_posix()


def author() -> str:
    """Who the log names for what a run decides."""
    try:
        return f"autograder class, run by {getpass.getuser()}"
    except (KeyError, OSError):  # as in a container whose user has no name
        return "autograder class"
