"""The packages that an assignment allows beside numpy and matplotlib, by pip's names for them."""

import re
import shlex
import sys
from collections.abc import Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.errors import BrokenAssignment
from autograder.text import decode


def require_libraries(libraries: Sequence[str], manifest: Path, pins: Path) -> None:
    """Without one, right work would fail. Without its pin, a kit and the grader could differ."""
    try:
        needed = with_dependencies(libraries)
    except metadata.PackageNotFoundError as error:
        command = shlex.join([sys.executable, "-m", "pip", "install", "-c", str(pins), error.name])
        raise BrokenAssignment(
            f"{manifest}: libraries needs {error.name}, which is not installed. Check that this "
            f"is pip's name for it (scikit-learn, not sklearn), and install it:\n  {command}"
        ) from error
    names = re.findall(r"(?m)^([\w.-]+) *==", decode(pins.read_bytes()))
    if loose := sorted(needed.keys() - set(map(canonicalize_name, names))):
        lines = "".join(f"\n  {name}=={needed[name].version}" for name in loose)
        raise BrokenAssignment(
            f"{manifest}: libraries needs {', '.join(loose)}, with no version pinned. So that "
            f"students and staff have the same one, add to {pins}:{lines}"
        )


def with_dependencies(libraries: Sequence[str]) -> dict[str, metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    waiting = list(libraries)
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in found:
            found[name] = metadata.distribution(name)
            for need in map(Requirement, found[name].requires or []):
                if need.marker is None or need.marker.evaluate({"extra": ""}):
                    waiting.append(need.name)
    return found


@cache
def import_names(*libraries: str) -> list[str]:
    """What Python calls them and all that they need: sklearn, joblib and so on."""
    needed = with_dependencies(libraries)
    return sorted(
        name
        for name, owners in metadata.packages_distributions().items()
        if name.isidentifier() and not needed.keys().isdisjoint(map(canonicalize_name, owners))
    )
