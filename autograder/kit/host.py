"""The packages of a notebook's own Python, such as Colab's, which the kit never changes.

What it lacks goes into a folder of the kit. This imports only the standard library.
"""

import re
import sys
from importlib import metadata

from autograder.kit.environment import REQUIREMENTS, VENV, install, manifest, pins

PACKAGES = VENV / f"notebook-{sys.implementation.cache_tag}"
# Of any other package, the pinned major version will do.
OLDEST = {"matplotlib": (3, 10), "pydantic": (2, 9), "rich": (13,)}


def install_missing() -> str | None:
    """If that fails, gives the reason."""
    if not (names := missing()):
        return None
    print(f"Installing {', '.join(names)} for the kit. This needs the internet, once.", flush=True)
    return install(sys.executable, ["--target", str(PACKAGES), "--upgrade", *names])


def missing() -> list[str]:
    """The packages that the checks need, and that are absent or too old for them."""
    libraries = manifest().get("libraries", [])

    def will_do(name: str) -> bool:
        pinned = list(map(_numbers, pins(name)))
        if name in libraries:  # another version could give other results than the grader's
            return _installed(name) in pinned
        return _installed(name) >= OLDEST.get(name, max(pinned, default=(0,))[:1])

    return [name for name in REQUIREMENTS.read_text("utf-8").split() if not will_do(name)]


def _installed(name: str) -> tuple[int, ...]:
    found = metadata.distributions(name=name, path=[str(PACKAGES), *sys.path])
    return next((_numbers(each.version) for each in found), ())


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
