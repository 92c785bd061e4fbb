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
from autograder.sandbox.values import File, Handle, Instance, Opaque, attributes_of, with_pandas

MAX_KEPT_BYTES = 4 * 2**20
REPORT_SECONDS = 0.01
BATCH = 64  # the items of an iterator that travel together
STATIC = (staticmethod, classmethod)

Function = Callable[..., Any]
States = list[tuple[str, dict[str, bytes]]]  # each object's class, and its packed attributes


class Objects:
    """Those of one call. Each child has its own classes, so an object travels as a number, and
    its attributes apart. Both sides then keep a list's or a tree's links as they were.
    """

    def __init__(self, *own: Any) -> None:
        self.met, self.numbers = list(own), {id(each): 0 for each in own}

    def refer(self, value: Any) -> Any:
        if id(value) not in self.numbers:
            if not is_own(value):
                return Opaque.of(value)
            self.add(value)
        return Instance("", {"number": self.numbers[id(value)]})

    def add(self, value: Any) -> None:
        self.numbers[id(value)] = len(self.met)
        self.met.append(value)

    def states(self) -> States:
        return [
            (type(one).__name__, {n: self.pack(v) for n, v in attributes_of(one).items()})
            for one in self.met  # which grows meanwhile
        ]

    def pack(self, value: Any) -> bytes:
        return wire.encode(value, self.refer)

    def update(self, states: States, adapt: Function) -> None:
        names = [name for name, _ in states[len(self.met) :]]
        kinds = {name: _class_named(name) or type(name, (), {}) for name in set(names)}
        for name in names:
            self.add(object.__new__(kinds[name]))
        # The last first, as it may be the key of a dict in an earlier one.
        for each, (_, attributes) in reversed(list(zip(self.met, states, strict=False))):
            for name, packed in attributes.items():
                new = adapt(wire.decode(packed, self.revive))
                if adapt is _in_other_types:
                    new = _in_type_of(attributes_of(each).get(name), new)
                with contextlib.suppress(AttributeError):  # this class works that one out
                    object.__setattr__(each, name, new)

    def revive(self, value: Any) -> Any:
        is_object = isinstance(value, Instance)
        return self.met[value.attributes["number"]] if is_object else with_pandas(value)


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
                setattr(owner, name, self.forward(name))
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
        is_here = inspect.isfunction(original) and original.__globals__ is vars(owner)
        if original and is_here and not original.__closure__:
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
            def also() -> None:  # the student's own may set attributes that only they use
                with contextlib.suppress(Exception):
                    original(own, *given, **options)

            return self.forward(name, None, signature, (own,), also, *given, **options)

        function = partial(self.forward, name, None, signature, (), None)
        return method if is_method else staticmethod(function) if "." in name else function

    def forward(
        self,
        name: str,
        handle: Handle | None = None,
        signature: inspect.Signature | None = None,
        own: tuple[Any, ...] = (),
        also: Function | None = None,
        /,
        *given: Any,
        **options: Any,
    ) -> Any:
        """Call the part `name` in the other child, or the `handle` that it returned.

        A method has its `own` object. What that child does to any object is done here too.
        """
        objects, adapt = Objects(*own), _in_other_types if self.in_other_types else wire.as_it_is
        with self.one_at_a_time, self.overhead:
            # Names and defaults are the student's own; only positions mean anything elsewhere.
            with contextlib.suppress(TypeError):
                if signature and (options or len(own + given) < len(signature.parameters)):
                    bound = signature.bind(*own, *given, **options)
                    bound.apply_defaults()
                    given = bound.args[len(own) :]
            packed = objects.pack(list(map(_carry_file, given)))
            answer = self.answer_to(name, handle, wire.encode([packed, objects.states()]))
            if "value" not in answer:
                raised = filter(None, map(_class_named, answer["raised"]))
                error = next((each for each in raised if issubclass(each, Exception)), ValueError)
                raise error(f"{name} fails with these arguments. {answer['reason']}")
            sys.stdout.write(answer["printed"])
            kind, packed, changed = wire.decode(answer["value"])
        if also and self.in_other_types:
            also()
        with self.overhead:
            objects.update(changed, adapt)
            value = wire.decode(packed, objects.revive)
        if kind == "stream":
            first, more = value
            batches = takewhile(bool, (self.forward(name, more) for _ in count()))
            return chain(first, chain.from_iterable(batches))
        if kind == "function":
            return partial(self.forward, name, value, None, (), None)
        return iter(value) if kind == "items" else adapt(value)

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


def _in_type_of(old: Any, new: Any) -> Any:
    """The student's other methods expect an attribute as their own code has set it."""
    make: Any = {np.ndarray: np.array, list: list, tuple: tuple}.get(type(old))
    return make(new) if make and isinstance(new, str | list | tuple) else new


def _getter(member: Any) -> Any:
    return member.func if isinstance(member, cached_property) else getattr(member, "fget", None)


def _is_handed_in(module: object) -> bool:
    return str(getattr(module, "__dict__", {}).get("__file__")).startswith(os.getcwd())


def is_own(value: Any) -> bool:
    """Whether it is of a class of the assignment's or the student's."""
    return _is_handed_in(sys.modules.get(type(value).__module__))


def _class_named(name: str) -> type | None:
    modules = [*filter(_is_handed_in, list(sys.modules.values())), builtins]
    return next((kind for m in modules if isinstance(kind := vars(m).get(name), type)), None)


def _carry_file(value: Any) -> Any:
    """The other child has another folder, so a file's content has to travel."""
    is_path = isinstance(value, str) or hasattr(value, "__fspath__")
    if is_path and len(str(value)) < 200 and os.path.isfile(value):
        return File(os.path.basename(value), Path(value).read_text("utf-8"))
    return value


def answer_as_part(found: Any, method: str, packed: bytes, hold: Function) -> Any:
    """In the child that answers. Gives the value's kind, the value, and the changes to objects.

    The caller may have passed lists for arrays, which is likely if this code uses numpy.
    """
    ways = [_as_array, wire.as_it_is]
    module = sys.modules.get(getattr(found, "__module__", ""))
    if not any(each is np for each in getattr(module, "__dict__", {}).values()):
        ways.reverse()
    with contextlib.suppress(AttributeError, TypeError, ValueError):
        return _answer(found, method, packed, hold, ways[0])
    return _answer(found, method, packed, hold, ways[1])


def _answer(found: Any, method: str, packed: bytes, hold: Function, adapt: Function) -> Any:
    member = inspect.getattr_static(found, method) if method else found
    own = [object.__new__(found)] if method and not isinstance(member, STATIC) else []
    function = _getter(member) or (getattr(found, method) if method else found)
    function = function if callable(function) else lambda: found  # a variable
    (arguments, states), objects = wire.decode(packed), Objects(*own)
    objects.update(states, adapt)
    given, takes = own + wire.decode(arguments, objects.revive), inspect.getfullargspec(function)
    values = list(map(adapt, given if takes.varargs else given[: len(takes.args)]))  # no extra ones
    before = dict(enumerate(attributes for _, attributes in objects.states()))
    with contextlib.ExitStack() as folders:
        for index, value in enumerate(values):
            if isinstance(value, File):  # kept apart, or it could replace one of this child's
                folder = folders.enter_context(tempfile.TemporaryDirectory(dir="."))
                path = os.path.join(folder, os.path.basename(value.name))
                values[index] = File(path, value.content).save()
        kind, value = "value", function(*values)
        if id(value) in objects.numbers:
            value = objects.refer(value)
        elif isinstance(items := value, Iterator):  # it may be endless
            kind, value = "items", list(islice(items, BATCH))
            if len(value) == BATCH:
                kind, value = "stream", (value, hold(lambda: list(islice(items, BATCH))))
        elif callable(value):
            kind, value = "function", hold(value)
    packed = objects.pack(value)
    changed = [
        (name, dict(each for each in now.items() if each not in before.get(at, {}).items()))
        for at, (name, now) in enumerate(objects.states())
    ]
    return kind, packed, changed


def _as_array(value: Any) -> Any:
    first = value
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if isinstance(value, list | tuple) and isinstance(first, int | float | np.ndarray):
        with contextlib.suppress(ValueError):
            return np.array(value)
    return value
