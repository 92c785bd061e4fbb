"""Stand-ins: functions that take the place of a part, and have another child answer its calls.

This is how a student's function can run with the reference's parts, or the reference with the
student's, although the two never share a process.
"""

import ast
import builtins
import contextlib
import importlib
import inspect
import os
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain, count, islice, takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.values import File, Handle, Opaque

MAX_KEPT_BYTES = 4 * 2**20
REPORT_SECONDS = 0.01
BATCH = 64  # the items of an iterator that travel together
STATIC = (staticmethod, classmethod)
ITSELF = object()  # for a method that returns its object

Function = Callable[..., Any]


class Forwarder:
    """Puts the stand-ins in place, and sends their calls to the grader."""

    def __init__(
        self, ask_grader: Callable[..., Any], overhead: contextlib.AbstractContextManager[None]
    ) -> None:
        self.ask_grader, self.overhead = ask_grader, overhead
        self.owners: dict[str, str] = {}  # each part, with the name of the module that defines it
        self.variables: list[str] = []  # all that are graded
        self.replaced: set[tuple[str, ModuleType]] = set()
        self.in_other_types = False
        self.folder = os.getcwd()
        self.last_library = next(reversed(sys.modules.values()))
        self.one_at_a_time = threading.RLock()
        self.kept: dict[tuple[str, Handle | None, bytes], dict[str, Any]] = {}
        self.room, self.last_asked = MAX_KEPT_BYTES, 0.0

    def replace_for(self, caller: ModuleType) -> None:
        for name, owner in self.owners.items():
            self.replace(name, sys.modules.get(owner, caller))
            # A module that is made from a notebook has its own copy of another module's parts.
            if inspect.isfunction(getattr(caller, name, None)):
                self.replace(name, caller)

    def replace_in(self, module: ModuleType, only: set[str] | None = None) -> None:
        """For one that is loading, or loads only when a function is called and imports it."""
        for name, owner in self.owners.items():
            if owner == module.__name__ and (only is None or name.partition(".")[0] in only):
                self.replace(name, module)

    def replace_in_script(self, script: ModuleType, tree: ast.Module) -> None:
        """A script calls its functions as soon as it has defined them, so they are decorated."""
        elsewhere = {n: m for n, m in self.owners.items() if m != Path(str(script.__file__)).stem}
        for module in elsewhere.values():
            with contextlib.suppress(Exception):
                importlib.import_module(module)
        for name, module in elsewhere.items():
            self.replace(name, sys.modules.get(module, script))
        vars(script)["__stand_in__"] = lambda name: partial(self.stand_in, name)
        bodies = {
            f"{each.name}.": each.body for each in tree.body if isinstance(each, ast.ClassDef)
        }
        for prefix, body in {"": tree.body, **bodies}.items():
            for node in body:
                if isinstance(node, ast.FunctionDef) and prefix + node.name in self.owners:
                    decorator = ast.parse(f"__stand_in__({prefix + node.name!r})", mode="eval")
                    ast.increment_lineno(decorator, node.lineno - 1)
                    node.decorator_list = [decorator.body, *node.decorator_list * bool(prefix)]

    def replace(self, name: str, owner: ModuleType) -> None:
        """In the module that defines the part, and in all that have imported it by name."""
        if name in self.variables:
            with contextlib.suppress(Exception):  # the other child has no such variable
                setattr(owner, name, self.value_of(name, None, None))
            return
        if (name, owner) in self.replaced:
            return
        self.replaced.add((name, owner))
        made_by, _, method = name.partition(".")
        original = getattr(owner, made_by, None)
        if method:
            if isinstance(original, type):
                member = inspect.getattr_static(original, method, None)
                setattr(original, method, self.stand_in(name, member))
            return
        setattr(owner, name, stand_in := self.stand_in(name, original))
        is_own = inspect.isfunction(original) and original.__globals__ is vars(owner)
        if original and is_own and not original.__closure__:
            # In place, for the sake of whatever holds it: np.vectorize, a default value, a table.
            original.__code__ = _calls_stand_in.__code__
            original.__defaults__, original.__kwdefaults__ = None, {"_stand_in": stand_in}
        newer = takewhile(lambda m: m is not self.last_library, reversed(sys.modules.values()))
        for names in [getattr(module, "__dict__", {}) for module in newer] if original else []:
            if str(names.get("__file__")).startswith(self.folder):
                names.update({key: stand_in for key in names if names[key] is original})

    def stand_in(self, name: str, original: Any) -> Any:
        if getter := _getter(original):
            return property(self.stand_in(name, getter))
        is_method = "." in name and not isinstance(original, STATIC)
        signature = None
        with contextlib.suppress(TypeError, ValueError):
            signature = inspect.signature(
                original.__get__(None, object) if isinstance(original, STATIC) else original
            )

        def method(own: Any, /, *given: Any, **options: Any) -> Any:
            """It passes on the object's attributes, and sets those that the other child has set."""
            value, changed = self.forward(
                name, None, signature, (_attributes(own), *given), options
            )
            if self.in_other_types:  # the student's own may also set attributes that only they use
                with contextlib.suppress(Exception):
                    original(own, *given, **options)
            _set(own, changed, lambda each: each)
            return own if value is ITSELF else value

        function = partial(self.value_of, name, None, signature)
        return method if is_method else staticmethod(function) if "." in name else function

    def value_of(
        self, name: str, handle: Handle | None, signature: Any, /, *given: Any, **options: Any
    ) -> Any:
        return self.forward(name, handle, signature, given, options)[0]

    def forward(
        self,
        name: str,
        handle: Handle | None,
        signature: inspect.Signature | None,
        arguments: tuple[Any, ...],
        options: dict[str, Any],
    ) -> tuple[Any, dict[str, Any]]:
        """Call the part `name` in the other child, or the `handle` that it returned.

        Gives the value, and the attributes that a method has changed.
        """
        with self.one_at_a_time, self.overhead:
            # Names and defaults are the student's own; only positions mean anything elsewhere.
            with contextlib.suppress(TypeError):
                if signature and (options or len(arguments) < len(signature.parameters)):
                    bound = signature.bind(*arguments, **options)
                    bound.apply_defaults()
                    arguments = bound.args
            answer = self.answer_to(name, handle, wire.encode(list(map(_carry_file, arguments))))
            if "value" not in answer:
                raised = filter(None, map(_class_named, answer["raised"]))
                error = next((each for each in raised if issubclass(each, Exception)), ValueError)
                raise error(f"{name} fails with these arguments. {answer['reason']}")
            sys.stdout.write(answer["printed"])
            kind, value, rest = wire.decode(answer["value"], as_pandas=True)
        adapt = _in_other_types if self.in_other_types else lambda each: each
        changed = {key: adapt(each) for key, each in rest.items()}
        if kind == "items":
            first, more = value
            batches = (
                takewhile(bool, (self.value_of(name, more, None) for _ in count())) if more else []
            )
            return chain(first, chain.from_iterable(batches)), changed
        if isinstance(value, Handle):
            return partial(self.value_of, name, value, None), changed
        return ITSELF if kind == "itself" else adapt(_rebuilt(value, adapt)), changed

    def answer_to(self, part: str, handle: Handle | None, arguments: bytes) -> dict[str, Any]:
        """Now and then it asks in any case, as the grader has to hear of the overhead."""
        key = part, handle, arguments
        if key in self.kept and time.process_time() - self.last_asked < REPORT_SECONDS:
            return self.kept[key]
        answer: dict[str, Any] = self.ask_grader(part=part, handle=handle, arguments=arguments)
        self.last_asked = time.process_time()
        if answer["repeatable"] and key not in self.kept and self.room > 0:
            self.kept[key] = answer
            self.room -= len(arguments) + len(answer["value"]) + len(answer["printed"]) + 500
        return answer


def _calls_stand_in(*arguments: Any, _stand_in: Function, **options: Any) -> Any:
    return _stand_in(*arguments, **options)


def _in_other_types(value: Any) -> Any:
    """As a student's own part may have had it: lists for arrays, and 0 for a missing count."""
    if isinstance(value, tuple):
        return tuple(map(_in_other_types, value))
    if isinstance(value, dict) and all(isinstance(each, int | float) for each in value.values()):
        return Counter(value)
    return value.tolist() if isinstance(value, np.ndarray) else value


def _getter(member: Any) -> Any:
    return member.func if isinstance(member, cached_property) else getattr(member, "fget", None)


def _is_own(module: object) -> bool:
    return str(getattr(module, "__dict__", {}).get("__file__")).startswith(os.getcwd())


def _attributes(value: Any) -> dict[str, Any]:
    state: Any = object.__getstate__(value) or {}
    return {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else dict(state)  # slots


def _set(value: Any, attributes: dict[str, Any], adapt: Function) -> Any:
    for name, each in attributes.items():
        with contextlib.suppress(AttributeError):  # this class works that one out
            object.__setattr__(value, name, adapt(each))
    return value


def _as_data(value: Any) -> Any:
    """Each child has its own classes, so an object travels as a name and its attributes."""
    is_own = _is_own(sys.modules.get(type(value).__module__))
    is_object = is_own and not isinstance(value, tuple | list | dict | Iterator)
    return (Opaque.of(value), _attributes(value)) if is_object else value


def _rebuilt(value: Any, adapt: Function) -> Any:
    match value:
        case (Opaque(name), dict(attributes)) if kind := _class_named(name):
            return _set(object.__new__(kind), attributes, adapt)
    return value


def _class_named(name: str) -> type | None:
    modules = [*filter(_is_own, list(sys.modules.values())), builtins]
    return next((kind for m in modules if isinstance(kind := vars(m).get(name), type)), None)


def _carry_file(value: Any) -> Any:
    """The other child has another folder, so a file's content has to travel."""
    is_path = isinstance(value, str) or hasattr(value, "__fspath__")
    if is_path and len(str(value)) < 200 and os.path.isfile(value):
        return File(os.path.basename(value), Path(value).read_text("utf-8"))
    return value


def answer_as_part(found: Any, method: str, packed: bytes) -> tuple[Any, ...]:
    """In the child that answers. The caller may have passed extra values, or lists for arrays.

    Gives the kind of the value, the value, and the attributes that a method has changed.
    """
    with contextlib.suppress(AttributeError, TypeError, ValueError):  # this code may want lists
        return _answer(found if callable(found) else lambda: found, method, packed, _as_array)
    return _answer(found, method, packed, lambda each: each)


def _answer(found: Any, method: str, packed: bytes, adapt: Function) -> tuple[Any, ...]:
    member = inspect.getattr_static(found, method) if method else found
    is_method = bool(method) and not isinstance(member, STATIC)
    function = _getter(member) or (getattr(found, method) if method else found)
    given, takes = wire.decode(packed, as_pandas=True), inspect.getfullargspec(function)
    values, own = list(map(adapt, given if takes.varargs else given[: len(takes.args)])), None
    if is_method:
        own = values[0] = _set(object.__new__(found), values[0], adapt)
    before = {key: wire.encode(each) for key, each in _attributes(own).items()}
    with contextlib.ExitStack() as folders:
        for index, value in enumerate(values):
            if isinstance(value, File):  # kept apart, or it could replace one of this child's
                folder = folders.enter_context(tempfile.TemporaryDirectory(dir="."))
                path = os.path.join(folder, os.path.basename(value.name))
                values[index] = File(path, value.content).save()
        kind, value = "value", function(*values)
        if is_method and value is own:
            kind, value = "itself", None
        elif isinstance(items := value, Iterator):  # it may be endless
            first = list(islice(items, BATCH))
            more = first[BATCH - 1 :] and (lambda: list(islice(items, BATCH)))
            kind, value = "items", (first, more)
    changed = {
        k: each for k, each in _attributes(own).items() if wire.encode(each) != before.get(k)
    }
    return kind, _as_data(value), changed


def _as_array(value: Any) -> Any:
    first = value
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if isinstance(value, list | tuple) and isinstance(first, int | float | np.ndarray):
        with contextlib.suppress(ValueError):
            return np.array(value)
    return value
