"""The parts of the machine that a child may read: Python, its libraries and system programs."""

import importlib.util
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.sandbox.child.libraries import LIBRARIES

SYSTEM = (
    *("/usr/bin", "/bin", "/usr/share/fonts", "/usr/share/zoneinfo"),
    *("/etc/ld.so.cache", "/dev/urandom", "/dev/zero"),
)
PACKAGE_FOLDERS = ("site-packages", "dist-packages")


def library_paths(added: Sequence[str] = ()) -> list[Path]:
    """The standard library and the packages that student code may import."""
    paths = [Path(sysconfig.get_path("stdlib"))]
    for spec in filter(None, map(importlib.util.find_spec, (*LIBRARIES, *added))):
        paths += map(Path, spec.submodule_search_locations or [str(spec.origin)])
    bundled = {libs for path in paths for libs in path.parent.glob(f"{path.name}.libs")}
    bundled |= {
        libs for path in paths if path.name == "PIL" for libs in path.parent.glob("pillow.libs")
    }
    return [path.resolve() for path in (*paths, *bundled)]


def import_folders(added: Sequence[str] = ()) -> set[Path]:
    """A Python that student code starts has to list these, to find the libraries in them."""
    stdlib, *packages = library_paths(added)
    return {stdlib, *(path.parent for path in packages)}


def readable_roots(added: Sequence[str] = ()) -> list[Path]:
    maps = Path("/proc/self/maps").read_text().splitlines()
    shared_objects = {Path(line.split(maxsplit=5)[-1]) for line in maps if ".so" in line}
    folders = {path.parent for path in shared_objects if path.parent.name not in PACKAGE_FOLDERS}
    interpreter = Path(sys.executable), Path(sys.prefix, "pyvenv.cfg")
    wanted = {*library_paths(added), *folders, *map(Path, SYSTEM), *interpreter}
    return sorted({path.resolve() for path in wanted if path.exists()})


def without_private(roots: list[Path], private: list[Path]) -> list[Path]:
    """Landlock only grants, so a folder with something private in it is granted piece by piece."""
    # An installed copy of the course may lie in any Python's packages.
    packages = [
        found
        for root in roots
        for name in PACKAGE_FOLDERS
        for found in (root / name, *root.glob(f"python*/{name}"))
        if found.is_dir()
    ]
    return sorted({part for root in roots for part in _without(root, [*private, *packages])})


def _without(path: Path, excluded: list[Path]) -> Iterator[Path]:
    below = [other for other in excluded if other.is_relative_to(path)]
    if not below:
        yield path
    elif path not in below:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _without(child, below)
