"""Shutting a freshly forked child in, by one of the two means that Linux has."""

import contextlib
import ctypes
import importlib.util
import os
import pwd
import shutil
import signal
import sys
import sysconfig
import weakref
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_scope

from autograder.errors import Refused
from autograder.sandbox.child.imports import LIBRARIES
from autograder.sandbox.limits import LIBC, prctl
from autograder.sandbox.syscalls import Filter

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION = 0x20080522
SIGNAL_SCOPE_ABI = 6
CHILD_USER_IDS = range(50_000, 60_000)  # within the 65,536 that a container maps
WORLD_WRITABLE = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")
SYSTEM = (
    *("/usr/bin", "/bin", "/usr/share/fonts", "/usr/share/zoneinfo"),
    *("/etc/ld.so.cache", "/dev/urandom", "/dev/zero"),
)
PACKAGE_FOLDERS = ("site-packages", "dist-packages")


class Landlocked:
    """Two layers, both of which must allow an access. The large one is built only once."""

    name = "landlock"

    def __init__(self, private: list[Path], scratch_root: Path, libraries: Sequence[str]) -> None:
        self.abi = landlock.get_abi_version()
        self.filter = Filter(signals_are_scoped=self.abi >= SIGNAL_SCOPE_ABI)
        stdlib, *packages = _library_paths(libraries)
        roots = _readable_roots([stdlib, *packages])
        # A Python that student code starts has to list these, to find the libraries in them.
        listed = dict.fromkeys([stdlib, *(path.parent for path in packages)], AccessFs.READ_DIR)
        self.whole_roots = [*_rules_to_read(roots), *listed.items()]
        pieces = [*_rules_to_read(without_private(roots, private)), *listed.items()]
        self.shared_layer = self.layer(pieces, scratch_root)
        weakref.finalize(self, os.close, self.shared_layer)

    def layer(self, rules: list[tuple[Path, AccessFs]], scratch: Path) -> landlock.RulesetFd:
        handled, scopes = get_supported_fs(self.abi), get_supported_scope(self.abi)
        in_scratch = handled & ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.MAKE_SOCK)
        null = Path(os.devnull), AccessFs.READ_FILE | AccessFs.WRITE_FILE
        ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled, 0, scopes))
        for path, allowed in (*rules, null, (scratch, in_scratch)):
            descriptor = os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed, descriptor))
            os.close(descriptor)
        return ruleset

    def enter(self, folder: Path, private: list[Path]) -> None:
        prctl(PR_SET_NO_NEW_PRIVS, 1)
        for layer in (self.layer(self.whole_roots, folder), self.shared_layer):
            landlock.restrict_self(layer, None)
            os.close(layer)
        header, no_capabilities = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION), (ctypes.c_uint32 * 6)()
        if LIBC.capset(header, no_capabilities):
            raise OSError(ctypes.get_errno(), "cannot drop capabilities")
        _finish(self.filter)

    def clean_up_after(self, pid: int) -> None:
        """It could write nowhere but in its folder."""


class OwnUser:
    """For root without Landlock. File permissions do the hiding, so they are checked first."""

    name = "own user"

    def __init__(self, private: list[Path], scratch_root: Path, libraries: Sequence[str]) -> None:
        if os.geteuid() != 0:
            raise PermissionError
        self.filter = Filter(signals_are_scoped=True)
        self.private, self.libraries = private, _library_paths(libraries)
        self.taken = {entry.pw_uid for entry in pwd.getpwall()}

    def user_of(self, pid: int) -> int:
        ids = CHILD_USER_IDS
        return next(u for u in range(ids[pid % len(ids)], 65_000) if u not in self.taken)

    def enter(self, folder: Path, private: list[Path]) -> None:
        user = self.user_of(os.getpid())
        for path in (folder, *folder.rglob("*")):
            os.chown(path, user, user)
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
        because = "This machine has no Landlock, so student code must run as another user, and"
        if closed := [path for path in (*self.libraries, folder) if not os.access(path, os.R_OK)]:
            raise Refused(
                f"{because} other users cannot read {closed[0]}. Use a Python and a temporary "
                f"folder outside a private home folder, or add --trust if you trust the code."
            )
        hidden = map(str, [*self.private, *private])
        if exposed := [p for p in hidden if os.access(p, os.R_OK) or os.access(p, os.X_OK)]:
            raise Refused(
                f"{because} other users can read {', '.join(exposed)}. Run `chmod o-rwx` on the "
                f"folders that hold the course and the submissions, or add --trust if you trust "
                f"the code."
            )
        _finish(self.filter)

    def clean_up_after(self, pid: int) -> None:
        user = self.user_of(pid)
        for folder in filter(Path.is_dir, map(Path, WORLD_WRITABLE)):
            for path in folder.iterdir():
                with contextlib.suppress(OSError):
                    if path.lstat().st_uid == user:
                        is_folder = path.is_dir() and not path.is_symlink()
                        shutil.rmtree(path) if is_folder else path.unlink()


MEANS: dict[str, type[Landlocked | OwnUser]] = {each.name: each for each in (Landlocked, OwnUser)}


def _finish(syscall_filter: Filter) -> None:
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(syscall_filter))


def _library_paths(added: Sequence[str]) -> list[Path]:
    """The standard library, and then the packages that student code may import."""
    paths = [Path(sysconfig.get_path("stdlib"))]
    for spec in filter(None, map(importlib.util.find_spec, (*LIBRARIES, *added))):
        paths += map(Path, spec.submodule_search_locations or [str(spec.origin)])
    bundled = [p.with_name(f"{'pillow' if p.name == 'PIL' else p.name}.libs") for p in paths]
    return [path.resolve() for path in (*paths, *filter(Path.exists, bundled))]


def _readable_roots(libraries: list[Path]) -> list[Path]:
    """Python, its libraries and system programs."""
    maps = Path("/proc/self/maps").read_text().splitlines()
    shared_objects = {Path(line.split(maxsplit=5)[-1]) for line in maps if ".so" in line}
    folders = {path.parent for path in shared_objects if path.parent.name not in PACKAGE_FOLDERS}
    interpreter = Path(sys.executable), Path(sys.prefix, "pyvenv.cfg")
    wanted = {*libraries, *folders, *map(Path, SYSTEM), *interpreter}
    return sorted({path.resolve() for path in wanted if path.exists()})


def _rules_to_read(paths: Iterable[Path]) -> Iterator[tuple[Path, AccessFs]]:
    read = AccessFs.READ_FILE | AccessFs.EXECUTE
    return ((path, read | AccessFs.READ_DIR if path.is_dir() else read) for path in paths)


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
