"""The schemas of `assignment.toml` and `rubric.toml`, and saying where a slip in such a file is."""

import builtins
import fnmatch
import re
import sys
import tomllib
from collections.abc import Mapping
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from autograder.errors import BrokenAssignment
from autograder.text import decode, shorten

ANSWERS_FILE = "answers.toml"
FLAG_FILE = "FLAG.txt"
DEFAULT_EDITION = "default"
EVERYWHERE = "*"
PLAINER = {
    "extra_forbidden": "no such key belongs here. Check its spelling, and the heading above it",
    "missing": "this key is missing",
    "float_type": "this has to be a number, without quotes",
}
Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


Points = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]  # true is not 1


class Limits(Strict):
    call_seconds: PositiveFloat = 10
    seconds_for: dict[str, PositiveFloat] = {}  # for functions that need another limit
    script_seconds: PositiveFloat = 60
    total_seconds: PositiveFloat = 300
    memory_mb: PositiveInt = 512
    processes: PositiveInt = 16
    reply_mb: PositiveInt = 16
    scratch_mb: PositiveInt = 64
    submission_mb: PositiveInt = 100
    submission_files: PositiveInt = 2000


class Problem(Strict):
    number: int
    title: str
    points: float = 0  # autograded and written together; worked out if it is left out


class Written(Strict):
    id: str  # as the handout numbers it: "1a", "3.4"
    problem: int
    points: Points  # 0 drops it
    prompt: str
    # The student's own work that a marker sees beside the answer: a function (its figure), a key
    # of answers.toml or a script's file. `*` matches anything, as in "p3a_*".
    shows: list[str] = []


def _spelt_out(pattern: Any) -> Any:
    """As in a shell, `v{0,1}{W,S}` stands for v0W, v0S, v1W and v1S. A list is left as it is."""
    if not isinstance(pattern, str):
        return pattern
    if not re.fullmatch(r"([^{},]|\{[^{}]*\})+", pattern):
        raise ValueError(f"in {pattern!r}, put each set of options in braces, as in v{{0,1}}")
    options = (map(str.strip, piece.split(",")) for piece in re.split("[{}]", pattern))
    return list(map("".join, product(*options)))


def _by_key(answers: dict[str, "Answer"]) -> dict[str, "Answer"]:
    spelt = [(key, answer) for keys, answer in answers.items() for key in _spelt_out(keys)]
    require_distinct([key for key, _ in spelt], "two answers have the key")
    return dict(spelt)


def require_distinct(names: list[str], complaint: str) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{complaint} {repeated[0]}")


class Answer(Strict):
    ask: str
    choices: Annotated[list[str], BeforeValidator(_spelt_out)] = []
    symbols: dict[str, tuple[float, float]] = {}  # of a formula, each with its least and most
    whole: list[str] = []  # the symbols that are whole numbers
    variables: list[str] = []  # of a formula in their probabilities, such as P(a) P(b | a)
    within: float = 0  # for a number that varies from run to run: the share by which it may be off
    written: str = ""  # the written question whose final answer it is. It may then be left blank

    @property
    def question(self) -> str:
        """As the handout numbers it. `ask` starts with it, as in "1a. The probability"."""
        return self.ask.partition(". ")[0]

    @property
    def is_formula(self) -> bool:
        """If it is not, and there are no choices, it is a number."""
        return bool(self.symbols or self.variables)

    @model_validator(mode="after")
    def _symbols_are_sound(self) -> Self:
        for name in [*self.symbols, *self.variables]:
            if not name.isidentifier():
                raise ValueError(f"{name} is not a name like p or theta_1")
        for name in [*self.symbols, *self.whole]:
            if name not in self.symbols or self.symbols[name][0] >= self.symbols[name][1]:
                raise ValueError(f"symbols needs {name} = [least, most]")
        return self


class Data(Strict):
    description: str = "no data"  # of the shipped files
    practice: bool = False  # whether they stand in for a set that cannot be shipped
    files: list[str] = []  # another data set has to hold all of these,
    optional: list[str] = []  # and may replace these


def _as_pip_spells_it(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name.strip()):
        raise ValueError(f"{name!r} is not one name like scipy. Versions go in constraints.txt")
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


Library = Annotated[str, AfterValidator(_as_pip_spells_it)]


def _by_target(names: Any) -> Any:
    return names if isinstance(names, dict) else {EVERYWHERE: names}


class Manifest(Strict):
    title: str
    order: int  # place in the teaching order
    points: float = 0  # worked out if it is left out
    problems: list[Problem]
    modules: dict[str, list[str]]  # file to hand in -> its graded functions, methods and variables
    builds_on: dict[str, list[str]] = {}  # function or script -> graded functions it may call
    steps_to: dict[str, str] = {}  # a function that may be left out -> the one that it helps with
    provided: list[str] = []  # finished modules that students are given
    libraries: list[Library] = []  # that students may import, beside numpy and matplotlib
    # Modules and builtins, by function or class. A plain list is for EVERYWHERE.
    forbid: Annotated[dict[str, list[str]], BeforeValidator(_by_target)] = {}
    scripts: list[str] = []  # command lines, less `python`, that run the whole assignment
    outputs: list[str] = []  # files that the scripts make and that students hand in
    makes: list[str] = []  # the scripts' other files, such as figures: none is a write-up
    flag: bool = False  # whether FLAG.txt is asked for
    data: Data = Data()
    answers: Annotated[dict[str, Answer], AfterValidator(_by_key)] = {}
    written: list[Written] = []
    limits: Limits = Limits()
    # Other points for a function, for output files or for such as "Answer 1a". 0 drops it.
    worth: dict[str, Points] = {}
    examples: dict[str, str] = {}  # values that public checks expect, and that parameters change
    # The engine fills in the rest, which a kit could not work out for itself.
    edition: str = DEFAULT_EDITION
    check_points: dict[str, float] = {}  # of the checks that `worth` has changed, by name
    hidden_points: dict[int, dict[str, float]] = {}  # by problem and target
    dropped_checks: list[str] = []
    finished: list[str] = []  # the dropped functions, which students are given

    @property
    def states_total(self) -> bool:
        return "points" in self.model_fields_set

    @model_validator(mode="after")
    def _names_are_sound(self) -> Self:
        # With a cycle, two functions could each earn marks by calling the other.
        unknown = set(TopologicalSorter(self.builds_on).static_order()) - set(self.module_of)
        unknown -= set(self.modules) & set(self.builds_on)
        if unknown:
            raise ValueError(f"builds_on names {min(unknown)}, which is not under [modules]")
        for step, goal in self.steps_to.items():
            if step not in self.parts_of(goal):
                raise ValueError(f"steps_to needs {goal} to build on {step}, under [builds_on]")
        if taken := [file for file in self.modules if file[:-3] in sys.stdlib_module_names]:
            raise ValueError(f"{taken[0]} is the name of a module of Python's own. Rename it")
        require_distinct([item.id for item in self.written], "two written questions have the id")
        names = [*self.module_of, *self.answers, *self.outputs, *self.makes]
        for item in self.written:
            for pattern in item.shows:
                if not fnmatch.filter(names, pattern):
                    raise ValueError(
                        f"{item.id} shows {pattern}, which is no function, answer or output"
                    )
        return self

    @model_validator(mode="after")
    def _forbids_what_there_is(self) -> Self:
        """A misspelt name would forbid nothing. A library may be imported by any name."""
        known = {"", "numpy", "matplotlib", *sys.stdlib_module_names, *vars(builtins)}
        targets = [*self.module_of, *self.finished]
        for target, names in self.forbid.items():
            if target not in (EVERYWHERE, *targets, *(t.partition(".")[0] for t in targets)):
                raise ValueError(f"forbid names {target}, which is not under [modules]")
            for name in names:
                first, dot, _ = name.partition(".")
                is_known = (first in known or self.libraries) and not (
                    dot and first in vars(builtins)
                )
                if not (is_known and re.fullmatch(r"\.\w+|\w+(\.\w+)*", name)):
                    raise ValueError(
                        f"forbid has {name!r}, which is no module or builtin. Write such as "
                        f'"numpy", "numpy.linalg.solve", "sorted", or ".sort" for a method'
                    )
        return self

    def forbidden_in(self, target: str) -> list[str]:
        keys = (EVERYWHERE, target.partition(".")[0], target) if target in self.module_of else ()
        return [*dict.fromkeys(name for key in keys for name in self.forbid.get(key, []))]

    def parts_of(self, function: str) -> list[str]:
        """Every function that `function` builds on, directly or not."""
        return self._parts.get(function, [])

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        parts: dict[str, list[str]] = {}
        for name in TopologicalSorter(self._direct_parts).static_order():
            direct = self._direct_parts.get(name, [])
            parts[name] = sorted({*direct, *(part for each in direct for part in parts[each])})
        return parts

    @cached_property
    def _direct_parts(self) -> dict[str, list[str]]:
        """Every method also builds on its class's constructor."""
        direct = dict(self.builds_on)
        for name in self.module_of:
            if name != (first := f"{name.partition('.')[0]}.__init__") and first in self.module_of:
                direct[name] = [*direct.get(name, []), first]
        return direct

    @cached_property
    def defined_in(self) -> dict[str, str]:
        """The file of each graded function, class and variable. A class stands for its methods."""
        return {name.partition(".")[0]: file for name, file in self.module_of.items()}

    @property
    def classes(self) -> set[str]:
        return self.defined_in.keys() - self.module_of.keys()

    def defined_by(self, module: str) -> list[str]:
        return [name for name, file in self.defined_in.items() if file == module]

    def target_written(self, code: str) -> str:
        """What a handout means by such as `HMM(states)` or `HMM.viterbi(sequence)`."""
        name = re.split(r"[^\w.]", code)[0]
        return first if (first := f"{name}.__init__") in self.module_of else name

    @cached_property
    def module_of(self) -> dict[str, str]:
        return {name: file for file, names in self.modules.items() for name in names}

    @property
    def importable(self) -> str:
        """In the words of the handout's rules, and of the message to those who break them."""
        names = dict.fromkeys(["numpy", "matplotlib", *self.libraries])
        allowed = [name for name in names if name not in self.forbid.get(EVERYWHERE, [])]
        return f"{', '.join([*allowed, 'the standard library'])} and your own files"

    @property
    def required_answers(self) -> list[str]:
        """The others are the final answers of written questions, and may be left blank."""
        return [key for key, answer in self.answers.items() if not answer.written]

    @property
    def write_ups(self) -> dict[int, str]:
        """Problem number -> the name of its write-up's template."""
        return {item.problem: f"README.problem{item.problem}.txt" for item in self.written}

    @property
    def hand_in(self) -> list[str]:
        return [
            *self.modules,
            *self.outputs,
            *([ANSWERS_FILE] if self.answers else []),
            *self.write_ups.values(),
            *([FLAG_FILE] if self.flag else []),
        ]

    @property
    def autograded_points(self) -> float:
        return self.points - sum(item.points for item in self.written)


class Criterion(Strict):
    points: PositiveFloat
    text: str  # students read it in their reports
    note: str = ""  # for markers alone
    answers: list[str] = []  # keys of answers.toml: it is ticked for staff if all are right


class Marking(Strict):
    criteria: list[Criterion]
    model_answer: str


class Rubric(Strict):
    questions: dict[str, Marking] = {}  # by the id of a written question


def read_toml(path: Path, model: type[Model]) -> Model:
    try:
        text = decode(path.read_bytes())
        table = tomllib.loads(text)
        return model.model_validate(table)
    except OSError as error:
        raise BrokenAssignment(f"{path}: {error}") from error
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
        quoted = f", in “{shorten(line, 120)}”" if line else ""
        raise BrokenAssignment(f"{path}: {error}{quoted}") from error
    except ValidationError as error:
        causes = (_in_words(each, table) for each in error.errors())
        raise BrokenAssignment(f"{path}: {'; '.join(causes)}") from error


def _in_words(error: Mapping[str, Any], entry: Any) -> str:
    """An entry of a list goes by its id or name, as nobody counts [[written]] tables from 0."""
    steps = []
    for step in error["loc"]:
        if isinstance(step, int) and isinstance(entry, list) and step < len(entry):
            entry = entry[step]
            named = isinstance(entry, dict) and entry.get("id", entry.get("name"))
            steps.append(f" {named or f'number {step + 1}'}")
        else:
            entry = entry.get(step) if isinstance(entry, dict) else None
            steps.append(f", {step}")
    cause = PLAINER.get(error["type"], error["msg"].removeprefix("Value error, "))
    if error["type"] == "float_type" and isinstance(entry, dict):
        cause = "a name with a dot in it needs quotes"
    return f"{''.join(steps).removeprefix(', ')}: {cause}" if steps else cause
