"""Shutting a freshly forked child in, by the strongest means that the machine has. Linux only."""

import contextlib
import ctypes
import os
import pwd
import resource
import shutil
import signal
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import psutil

from autograder.errors import Refused
from autograder.sandbox.readable import (
    import_folders,
    library_paths,
    readable_roots,
    without_private,
)

LIBC = ctypes.CDLL(None, use_errno=True)
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION = 0x20080522
SIGNAL_SCOPE_ABI = 6
CHILD_USER_IDS = range(50_000, 60_000)  # within the 65,536 that a container maps
WORLD_WRITABLE = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


class Unconfined:
    name = "none"

    def allow(self, libraries: Sequence[str]) -> None:
        """From now on children may read these, in place of any that were allowed before."""

    def enter(self, folder: Path, private: list[Path]) -> None:
        pass

    def clean_up_after(self, pid: int) -> None:
        pass


class Landlocked(Unconfined):
    """Two layers, both of which must allow an access. The large one is built only once."""

    name = "landlock"

    def __init__(self, private: list[Path], scratch_root: Path) -> None:
        import py_landlock as landlock
        from py_landlock.abi import get_supported_fs, get_supported_scope

        from autograder.sandbox.syscalls import Filter

        abi = landlock.get_abi_version()
        self.handled, self.scopes = get_supported_fs(abi), get_supported_scope(abi)
        self.filter = Filter(signals_are_scoped=abi >= SIGNAL_SCOPE_ABI)
        self.private, self.scratch_root = private, scratch_root
        self.whole_roots, self.shared_layer = self.layers(())

    def allow(self, libraries: Sequence[str]) -> None:
        earlier = self.shared_layer
        self.whole_roots, self.shared_layer = self.layers(libraries)
        os.close(earlier)

    def layers(self, libraries: Sequence[str]) -> tuple[list[tuple[str, int]], Any]:
        from py_landlock import AccessFs

        roots = readable_roots(libraries)
        listings = [(str(path), int(AccessFs.READ_DIR)) for path in import_folders(libraries)]
        pieces = self.rules_to_read(without_private(roots, self.private)) + listings
        return self.rules_to_read(roots) + listings, self.ruleset(pieces, self.scratch_root)

    @staticmethod
    def rules_to_read(paths: list[Path]) -> list[tuple[str, int]]:
        from py_landlock import AccessFs

        read = AccessFs.READ_FILE | AccessFs.EXECUTE
        rules = [(str(p), int(read | AccessFs.READ_DIR if p.is_dir() else read)) for p in paths]
        return [*rules, (os.devnull, AccessFs.READ_FILE | AccessFs.WRITE_FILE)]

    def ruleset(self, rules: list[tuple[str, int]], scratch: Path) -> Any:
        import py_landlock as landlock

        access = landlock.AccessFs
        in_scratch = self.handled & ~(access.MAKE_CHAR | access.MAKE_BLOCK | access.MAKE_SOCK)
        ruleset = landlock.create_ruleset(landlock.RulesetAttr(self.handled, 0, self.scopes))
        for path, allowed in (*rules, (str(scratch), in_scratch)):
            descriptor = os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed, descriptor))
            os.close(descriptor)
        return ruleset

    def enter(self, folder: Path, private: list[Path]) -> None:
        from py_landlock import restrict_self

        layers = self.shared_layer, self.ruleset(self.whole_roots, folder)
        _prctl(PR_SET_NO_NEW_PRIVS, 1)
        for layer in layers:
            restrict_self(layer, None)
            os.close(layer)
        no_capabilities = (ctypes.c_uint32 * 6)()
        if LIBC.capset((ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), no_capabilities):
            raise OSError(ctypes.get_errno(), "cannot drop capabilities")
        _finish(self.filter)


class OwnUser(Unconfined):
    """For root without Landlock. File permissions do the hiding, so they are checked first."""

    name = "own user"

    def __init__(self, private: list[Path], scratch_root: Path) -> None:
        from autograder.sandbox.syscalls import Filter

        self.filter = Filter(signals_are_scoped=True)
        self.private = private
        self.libraries = library_paths()
        self.taken = {entry.pw_uid for entry in pwd.getpwall()}

    def allow(self, libraries: Sequence[str]) -> None:
        self.libraries = library_paths(libraries)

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
        for path in (*self.libraries, folder):
            if not os.access(path, os.R_OK):
                raise Refused(
                    f"This machine has no Landlock, so student code must run as another user, "
                    f"and other users cannot read {path}. Use a Python and a temporary folder "
                    f"outside a private home folder, or add --trust if you trust the code."
                )
        _refuse_if_exposed([*self.private, *private])
        _finish(self.filter)

    def clean_up_after(self, pid: int) -> None:
        user = self.user_of(pid)
        for folder in filter(Path.is_dir, map(Path, WORLD_WRITABLE)):
            for path in folder.iterdir():
                with contextlib.suppress(OSError):
                    if path.lstat().st_uid == user:
                        is_folder = path.is_dir() and not path.is_symlink()
                        shutil.rmtree(path) if is_folder else path.unlink()


def _refuse_if_exposed(private: Collection[Path]) -> None:
    exposed = [str(p) for p in private if os.access(p, os.R_OK) or os.access(p, os.X_OK)]
    if exposed:
        raise Refused(
            f"This machine has no Landlock, so student code must run as another user, and other "
            f"users can read {', '.join(exposed)}. Run `chmod o-rwx` on the folders that hold the "
            f"course and the submissions, or add --trust if you trust the code."
        )


def _prctl(option: int, *values: int) -> None:
    if LIBC.prctl(option, *map(ctypes.c_ulong, (*values, 0, 0, 0, 0)[:4])):
        raise OSError(ctypes.get_errno(), f"prctl({option}) failed")


def _finish(syscall_filter: Any) -> None:
    _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    _prctl(PR_SET_NO_NEW_PRIVS, 1)
    _prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(syscall_filter))


def adopt_orphans() -> None:
    _prctl(PR_SET_CHILD_SUBREAPER, 1)


def strongest(
    private: list[Path], scratch_root: Path, landlock: bool, own_user: bool
) -> Unconfined:
    # The libraries report an absent kernel feature or libseccomp in many ways.
    if landlock:
        with contextlib.suppress(Exception):
            return Landlocked(private, scratch_root)
    if own_user and os.geteuid() == 0:
        with contextlib.suppress(Exception):
            return OwnUser(private, scratch_root)
    return Unconfined()


def apply_limits(limits: dict[str, Any]) -> None:
    in_use = psutil.Process().memory_info().vms
    for kind, wanted in (
        (resource.RLIMIT_AS, in_use + limits["memory_mb"] * 2**20),
        (resource.RLIMIT_FSIZE, limits["scratch_mb"] * 2**20),
        (resource.RLIMIT_NOFILE, 128),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))
    # Where the machine itself runs short, the kernel should end the child and not the grader.
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "wb", buffering=0) as file:
        file.write(b"1000")
