"""Following one call through the student's own lines, for the trace under a failing call."""

import reprlib
import sys
from collections.abc import Callable, Collection
from dis import opname
from types import FrameType
from typing import Any

import numpy as np

from autograder.sandbox import wire

MAX_STEPS = 100
MAX_LINES = 2000  # past these the call goes on unwatched, as watching slows it
DATA = (int, float, complex, str, list, tuple, dict, set, np.ndarray, np.generic, type(None))


class Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxlist, self.maxtuple, self.maxstring = 3, 8, 8, 40

    def repr1(self, value: Any, level: int) -> str:
        if isinstance(value, np.ndarray) and value.size > 12:
            return f"<array of shape {value.shape}>"
        if isinstance(value, np.ndarray | np.generic):
            return self.repr1(value.tolist(), level)
        if isinstance(value, float):
            return repr(float(f"{value:.4g}"))
        if isinstance(value, dict) and level > 0:  # of any kind, and in its own order
            pairs = zip(value.items(), range(self.maxdict), strict=False)
            shown = [": ".join(self.repr1(each, level - 1) for each in pair) for pair, _ in pairs]
            return "{" + ", ".join(shown + ["..."] * (len(value) > self.maxdict)) + "}"
        return super().repr1(value, level)


class Tracer:
    """It watches the functions of one file, but for those that are `skipped`."""

    def __init__(self, path: str, skipped: Collection[str]) -> None:
        self.path, self.skipped, self.brief = path, skipped, Brief().repr
        self.steps: list[tuple[int, dict[str, str]]] = []
        self.lines: list[int] = []
        self.changed_argument = 0

    def call(self, function: Callable[..., Any], arguments: list[Any]) -> Any:
        before = list(map(wire.encode, arguments))
        sys.settrace(self.enter)
        try:
            return function(*arguments)
        finally:
            sys.settrace(None)
            changes = (n for n, old in enumerate(before) if wire.encode(arguments[n]) != old)
            self.changed_argument = next(changes, -1) + 1

    def enter(self, frame: FrameType, event: str, _: Any) -> Any:
        code = frame.f_code
        is_own = code.co_filename == self.path and code.co_name.isidentifier()
        if not is_own or code.co_qualname in self.skipped:
            return None
        known, changed, is_raising = self.variables(frame), dict[str, str](), False

        def follow(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal known, changed, is_raising
            if len(self.steps) <= MAX_STEPS:
                now = self.variables(frame)
                changed.update({name: now[name] for name in now if known.get(name) != now[name]})
                known = now
                if event == "line":
                    self.steps.append((frame.f_lineno, changed := {}))
                elif event == "return" and not is_raising:
                    has_ended = opname[code.co_code[frame.f_lasti]].startswith("RETURN")
                    changed["returns" if has_ended else "yields"] = f" {self.brief(value)}"
                is_raising = event == "exception"
            self.lines.append(frame.f_lineno)
            if len(self.lines) > MAX_LINES:
                sys.settrace(None)
            return follow

        return follow

    def variables(self, frame: FrameType) -> dict[str, str]:
        names = list(frame.f_locals.items()) if len(self.steps) <= MAX_STEPS else []
        attributes = getattr(dict(names).get("self"), "__dict__", {})
        names += ((f"self.{name}", value) for name, value in attributes.items())
        return {name: f"={self.brief(value)}" for name, value in names if isinstance(value, DATA)}

    def report(self) -> dict[str, Any]:
        return {
            "steps": self.steps if len(self.steps) <= MAX_STEPS else [],
            "lines": sorted(set(self.lines)) if len(self.lines) <= MAX_LINES else [],
            "changed_argument": self.changed_argument,
        }
