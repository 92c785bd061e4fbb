"""The process that forks each child, enforces its limits, and clears up after it. Linux only.

It is a new interpreter that has only ever loaded libraries and this package, so a child inherits
nothing hidden. When the grader goes, however it goes, the fork server ends every child.
"""

import contextlib
import gc
import json
import os
import select
import signal
import socket
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from autograder.errors import Refused
from autograder.sandbox import confinement, wire
from autograder.sandbox.child.imports import preload
from autograder.sandbox.child.libraries import forget_libraries, load_libraries
from autograder.sandbox.child.pictures import preload_plotting, rehearse_drawing
from autograder.sandbox.child.streams import silence_standard_streams
from autograder.sandbox.child.worker import Worker
from autograder.sandbox.launcher import FIXED_ENVIRONMENT
from autograder.sandbox.scratch import Scratch, remove_tree
from autograder.sandbox.watchdog import ProcessGroup, enforce_limits

WATCH_SECONDS = 0.02


class ForkServer:
    def __init__(self, control: socket.socket, settings: dict[str, Any]) -> None:
        self.control = control
        self.groups: dict[str, ProcessGroup] = {}  # by scratch folder
        self.libraries: list[str] = []  # that the last child was allowed
        self.loaded: set[str] = set()  # that any has been
        private = list(map(Path, settings["private"]))
        self.confinement = confinement.strongest(
            private, Path(settings["root"]), settings["landlock"], settings["user"]
        )

    def serve(self) -> None:
        self.control.send(self.confinement.name.encode())
        last_watched = time.monotonic()
        while True:
            if select.select([self.control], [], [], WATCH_SECONDS if self.groups else None)[0]:
                message, descriptors, _, _ = socket.recv_fds(self.control, 2**16, 2)
                if not message:
                    return
                self.obey(json.loads(message), descriptors)
            if time.monotonic() - last_watched >= WATCH_SECONDS:
                enforce_limits(self.groups.values())
                last_watched = time.monotonic()

    def obey(self, order: dict[str, Any], descriptors: list[int]) -> None:
        match order["do"]:
            case "load plotting":
                preload_plotting()
            case "rehearse drawing":
                rehearse_drawing()
            case "start":
                self.start(order, descriptors)
            case "end":
                self.control.send(self.end(order["folder"]).encode())

    def start(self, order: dict[str, Any], descriptors: list[int]) -> None:
        scratch = Scratch(**order["scratch"])
        try:
            self.allow(order["libraries"])
        except Refused as refusal:
            order["refused"] = refusal
        gc.freeze()  # or each child's first collection would copy every page
        if (pid := os.fork()) == 0:
            try:
                self.become_child(scratch.folder, order, *descriptors)
            finally:
                os._exit(1)
        with contextlib.suppress(OSError):
            os.setpgid(pid, pid)
        for descriptor in descriptors:
            os.close(descriptor)
        shared_bytes = psutil.Process().memory_info().rss
        self.groups[scratch.folder] = ProcessGroup(pid, scratch, order["limits"], shared_bytes)

    def allow(self, libraries: list[str]) -> None:
        if libraries != self.libraries:
            self.loaded.update(libraries)
            load_libraries(libraries, with_parts=True)
            self.confinement.allow(libraries)
            self.libraries = libraries

    def become_child(self, folder: str, order: dict[str, Any], requests: int, replies: int) -> None:
        self.control.close()
        self.groups.clear()
        os.setpgid(0, 0)
        silence_standard_streams()
        os.chdir(folder)
        os.environ.clear()
        for name, value in FIXED_ENVIRONMENT.items():
            os.putenv(name, value)  # only for a Python that student code starts
        tempfile.tempdir = folder
        os.utime = _pretend_to_set_times  # type: ignore[assignment]
        channel = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
        try:
            if "refused" in order:
                raise order["refused"]
            confinement.apply_limits(order["limits"])
            self.confinement.enter(Path(folder), list(map(Path, order["private"])))
        except Refused as refusal:
            wire.send(channel[1], wire.encode({"refused": str(refusal)}))
        except Exception as error:
            cause = f"Student code could not be confined on this machine: {error!r}"
            wire.send(channel[1], wire.encode({"refused": cause}))
        else:
            order.clear()
            forget_libraries(self.loaded - set(self.libraries))
            Worker(*channel, self.libraries).serve()

    def end(self, folder: str) -> str:
        group = self.groups.pop(folder)
        # The leader is reaped only after this kill, so its number cannot have gone to another.
        group.kill()
        cause = group.cause or group.ending(wait=True)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.waitpid(-group.pid, 0)
        self.confinement.clean_up_after(group.pid)
        remove_tree(folder)
        return cause


def _pretend_to_set_times(path: str, *times: object, **options: object) -> None:
    """A confined child may set no file's times, but code such as `os.utime(path)` should run."""
    os.stat(path)


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = json.loads(control.recv(2**16))
    preload()
    confinement.adopt_orphans()
    server = ForkServer(control, settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(ConnectionError, KeyboardInterrupt):
            server.serve()
    finally:
        for folder in list(server.groups):
            server.end(folder)
        remove_tree(settings["root"])
    os._exit(0)


if __name__ == "__main__":
    main()
