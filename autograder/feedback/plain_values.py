"""Values as JSON that a person, and the scan for leaks, can read."""

from typing import Any

import numpy as np

from autograder.evidence.reference import Raised, Unknown
from autograder.sandbox.values import File


def to_plain(value: Any) -> Any:
    """Every object in the JSON names a kind of value."""
    match value:
        case np.generic():
            return to_plain(value.item())
        case None | int() | float() | str():
            return value
        case complex():
            return {"complex": [value.real, value.imag]}
        case list():
            return list(map(to_plain, value))
        case tuple():
            return {"tuple": list(map(to_plain, value))}
        case set() | frozenset():
            return {"set": sorted(map(to_plain, value), key=repr)}
        case dict():
            return {"dict": [[to_plain(key), to_plain(item)] for key, item in value.items()]}
        case np.ndarray():
            return {"array": [to_plain(value.ravel().tolist()), value.dtype.str, list(value.shape)]}
        case File():
            return {"file": [value.name, value.content]}
    return {"raised" if value is Raised else "unknown": []}


def from_plain(plain: Any) -> Any:
    if isinstance(plain, list):
        return list(map(from_plain, plain))
    if not isinstance(plain, dict):
        return plain
    [(kind, inside)] = plain.items()
    items = from_plain(inside)
    match kind:
        case "complex":
            return complex(*items)
        case "tuple":
            return tuple(items)
        case "set":
            return frozenset(items)
        case "dict":
            return dict(items)
        case "array":
            return np.array(items[0], items[1]).reshape(items[2])
        case "file":
            return File(*items)
    return Raised if kind == "raised" else Unknown
