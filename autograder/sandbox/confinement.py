"""Shutting a freshly forked child in, by the strongest means that the machine has. Linux only."""

import contextlib
import ctypes
import os
import pwd
import resource
import shutil
import signal
import sysconfig
from collections.abc import Collection
from pathlib import Path
from typing import Any

from autograder.errors import Refused
from autograder.sandbox.readable import library_paths, readable_paths

MB = 2**20
LIBC = ctypes.CDLL(None, use_errno=True)
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
CAPABILITY_VERSION = 0x20080522
SIGNAL_SCOPE_ABI = 6
CHILD_USER_IDS = range(50_000, 60_000)  # within the 65,536 that a container maps
WORLD_WRITABLE = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


class Unconfined:
    name = "none"

    def enter(self, folder: Path, private: list[Path]) -> None:
        pass

    def clean_up_after(self, pid: int) -> None:
        pass


class Landlocked(Unconfined):
    name = "landlock"

    def __init__(self, private: list[Path]) -> None:
        import py_landlock as landlock
        from py_landlock.abi import get_supported_fs, get_supported_scope

        from autograder.sandbox.syscalls import build_filter

        abi, access = landlock.get_abi_version(), landlock.AccessFs
        self.handled, self.scopes = get_supported_fs(abi), get_supported_scope(abi)
        self.filter = build_filter(signals_are_scoped=abi >= SIGNAL_SCOPE_ABI)
        read = access.READ_FILE | access.EXECUTE
        self.rules = [
            (str(path), read | access.READ_DIR if path.is_dir() else read)
            for path in readable_paths(private)
        ]
        self.rules.append((sysconfig.get_path("stdlib"), access.READ_DIR))
        self.rules.append((os.devnull, access.READ_FILE | access.WRITE_FILE))
        self.in_scratch = self.handled & ~(access.MAKE_CHAR | access.MAKE_BLOCK | access.MAKE_SOCK)

    def enter(self, folder: Path, private: list[Path]) -> None:
        import py_landlock as landlock
        from py_landlock.prctl import set_no_new_privs

        ruleset = landlock.create_ruleset(landlock.RulesetAttr(self.handled, 0, self.scopes))
        for path, access in (*self.rules, (str(folder), self.in_scratch)):
            descriptor = os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(access, descriptor))
            os.close(descriptor)
        set_no_new_privs()
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)
        no_capabilities = (ctypes.c_uint32 * 6)()
        if LIBC.capset((ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), no_capabilities):
            raise OSError(ctypes.get_errno(), "cannot drop capabilities")
        _die_with_parent()
        self.filter.load()


class OwnUser(Unconfined):
    """For root without Landlock. File permissions do the hiding, so they are checked first."""

    name = "own user"

    def __init__(self, private: list[Path]) -> None:
        from autograder.sandbox.syscalls import build_filter

        self.filter = build_filter(signals_are_scoped=True)
        self.private = private
        self.libraries = library_paths()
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
        for path in (*self.libraries, folder):
            if not os.access(path, os.R_OK):
                raise Refused(
                    f"This machine has no Landlock, so student code must run as another user, "
                    f"and other users cannot read {path}. Use a Python and a temporary folder "
                    f"outside a private home folder, or add --trust if you trust the code."
                )
        _refuse_if_exposed([*self.private, *private])
        _die_with_parent()
        self.filter.load()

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


def _die_with_parent() -> None:
    LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def adopt_orphans() -> None:
    LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def strongest(private: list[Path], landlock: bool, own_user: bool) -> Unconfined:
    kinds = [Landlocked] * landlock + [OwnUser] * (own_user and os.geteuid() == 0)
    for kind in kinds:
        # The libraries report an absent kernel feature or libseccomp in many ways.
        with contextlib.suppress(Exception):
            return kind(private)
    return Unconfined()


def apply_limits(limits: dict[str, Any]) -> None:
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, wanted in (
        (resource.RLIMIT_AS, in_use + limits["memory_mb"] * MB),
        (resource.RLIMIT_FSIZE, limits["scratch_mb"] * MB),
        (resource.RLIMIT_NOFILE, 128),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))
    # Where the machine itself runs short, the kernel should end the child and not the grader.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
