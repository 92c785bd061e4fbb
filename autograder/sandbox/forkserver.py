"""The process that forks each child, enforces its limits, and clears up after it. Linux only.

It is a new interpreter that has only ever loaded libraries and this package, so a child inherits
nothing hidden. When the grader goes, however it goes, the fork server ends every child.
"""

import contextlib
import gc
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from autograder.errors import Refused
from autograder.sandbox.child.imports import forget_libraries, load_libraries, preload
from autograder.sandbox.child.worker import preload_plotting, serve
from autograder.sandbox.launcher import FIXED_ENVIRONMENT, Scratch
from autograder.sandbox.limits import ProcessGroup, apply_limits, enforce_limits, prctl

if TYPE_CHECKING:
    from autograder.sandbox.confinement import Landlocked, OwnUser

PR_SET_CHILD_SUBREAPER = 36  # so that it adopts what a child leaves behind
WATCH_SECONDS = 0.02


class ForkServer:
    """An order names one of the methods from `load_plotting` to `end`, and gives its arguments."""

    def __init__(self, control: socket.socket, root: str, private: list[str], means: list[str]):
        """`means` names the kinds of confinement that may be tried, the strongest first."""
        self.control, self.root, self.private = control, Path(root), list(map(Path, private))
        self.groups: dict[str, ProcessGroup] = {}  # by scratch folder
        self.libraries: list[str] = []  # that the last child was allowed
        self.loaded: set[str] = set()  # that any has been
        self.confinement: Landlocked | OwnUser | None = None
        for name in means:
            # The libraries report an absent kernel feature or libseccomp in many ways.
            with contextlib.suppress(Exception):
                from autograder.sandbox.confinement import MEANS

                self.confinement = self.confinement or MEANS[name](self.private, self.root, [])

    def serve(self) -> None:
        self.control.send((self.confinement.name if self.confinement else "none").encode())
        last_watched = time.monotonic()
        while True:
            if select.select([self.control], [], [], WATCH_SECONDS if self.groups else None)[0]:
                message, descriptors, _, _ = socket.recv_fds(self.control, 2**16, 2)
                if not message:
                    return
                order = json.loads(message)
                getattr(self, order.pop("do"))(*descriptors, **order)
            if time.monotonic() - last_watched >= WATCH_SECONDS:
                enforce_limits(self.groups.values())
                last_watched = time.monotonic()

    load_plotting = staticmethod(preload_plotting)

    def start(self, requests: int, replies: int, **order: Any) -> None:
        scratch = Scratch(**order["scratch"])
        with contextlib.suppress(Refused):  # the child tries again, and tells the grader
            self.allow(order["libraries"])
        gc.freeze()  # or each child's first collection would copy every page
        if (pid := os.fork()) == 0:
            try:
                serve(requests, replies, order["libraries"], partial(self.shut_in, order))
            finally:
                os._exit(1)
        with contextlib.suppress(OSError):
            os.setpgid(pid, pid)
        os.close(requests)
        os.close(replies)
        shared_bytes = psutil.Process().memory_info().rss
        self.groups[scratch.folder] = ProcessGroup(pid, scratch, order["limits"], shared_bytes)

    def end(self, folder: str) -> None:
        group = self.groups.pop(folder)
        # The leader is reaped only after this kill, so its number cannot have gone to another.
        group.kill()
        cause = group.cause or group.ending(wait=True)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.waitpid(-group.pid, 0)
        if self.confinement:
            self.confinement.clean_up_after(group.pid)
        _remove_tree(folder)
        with contextlib.suppress(ConnectionError):  # the grader may have gone
            self.control.send(cause.encode())

    def allow(self, libraries: list[str]) -> None:
        """From now on children may read these, in place of any that were allowed before."""
        if libraries != self.libraries:
            self.loaded.update(libraries)
            load_libraries(libraries, with_parts=True)
            if self.confinement:
                self.confinement = type(self.confinement)(self.private, self.root, libraries)
            self.libraries = libraries

    def shut_in(self, order: dict[str, Any]) -> None:
        """In the child."""
        self.control.close()
        self.groups.clear()
        os.setpgid(0, 0)
        self.allow(order["libraries"])
        os.chdir(folder := order["scratch"]["folder"])
        os.environ.clear()
        for name, value in FIXED_ENVIRONMENT.items():
            os.putenv(name, value)  # only for a Python that student code starts
        tempfile.tempdir = folder
        os.utime = _pretend_to_set_times  # type: ignore[assignment]
        apply_limits(order["limits"])
        if self.confinement:
            self.confinement.enter(Path(folder), list(map(Path, order["private"])))
        order.clear()
        forget_libraries(self.loaded - set(self.libraries))


def _pretend_to_set_times(path: str, *times: object, **options: object) -> None:
    """A confined child may set no file's times, but code such as `os.utime(path)` should run."""
    os.stat(path)


def _remove_tree(folder: str) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # a child can make folders too deep or too closed for Python
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, check=False)


if __name__ == "__main__":
    control = socket.socket(fileno=int(sys.argv[1]))
    preload()
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    server = ForkServer(control, **json.loads(control.recv(2**16)))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(ConnectionError, KeyboardInterrupt):
            server.serve()
    finally:
        control.shutdown(socket.SHUT_RDWR)  # what it would say now is no answer to any order
        for left in list(server.groups):
            server.end(left)
        _remove_tree(str(server.root))
    os._exit(0)
