"""The warm process that forks each child, watches what it takes, and clears up after it.

It is a new interpreter that has only ever loaded numpy, matplotlib and this package, so a child
inherits nothing hidden. When the grader goes, however it goes, the warden ends every child.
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
from pathlib import Path
from typing import Any

from autograder.errors import Refused
from autograder.sandbox import confinement, frames, surroundings, usage, wire
from autograder.sandbox.patrol import Patrol, Ward
from autograder.sandbox.worker import Worker, silence_standard_streams

POLL_SECONDS = 0.02
BUSY = 8  # children started, after which more warming up is likely to pay


class Warden:
    def __init__(self, control: socket.socket, settings: dict[str, Any]) -> None:
        self.control, self.started = control, 0
        self.wards: dict[str, Ward] = {}  # by scratch folder
        self.patrol = Patrol()
        private = list(map(Path, settings["private"]))
        self.confinement = confinement.strongest(
            private, Path(settings["root"]), settings["landlock"], settings["user"]
        )
        self.settle()

    def settle(self) -> None:
        gc.freeze()  # or each child's first collection would copy every page
        self.shared_bytes = usage.resident_bytes(os.getpid())

    def warm_up(self) -> None:
        if "matplotlib.pyplot" in sys.modules:
            surroundings.rehearse_plotting()
        self.settle()

    def serve(self) -> None:
        self.control.send(self.confinement.name.encode())
        last_patrol = time.monotonic()
        while True:
            if select.select([self.control], [], [], POLL_SECONDS if self.wards else None)[0]:
                message, descriptors, _, _ = socket.recv_fds(self.control, 2**16, 2)
                if not message:
                    return
                self.obey(json.loads(message), descriptors)
            if time.monotonic() - last_patrol >= POLL_SECONDS:
                self.patrol.make_round(self.wards.values(), self.shared_bytes)
                last_patrol = time.monotonic()

    def obey(self, order: dict[str, Any], descriptors: list[int]) -> None:
        folder = order.get("folder", "")
        if order["do"] == "load plotting":
            surroundings.preload_plotting()
            self.settle()
        elif order["do"] == "start":
            self.started += 1
            if self.started == BUSY:
                self.warm_up()
            pid = os.fork()
            if pid == 0:
                try:
                    self.become_child(order, *descriptors)
                finally:
                    os._exit(1)
            with contextlib.suppress(OSError):
                os.setpgid(pid, pid)
            self.patrol.notice_fork(pid)
            for descriptor in descriptors:
                os.close(descriptor)
            self.wards[folder] = Ward(pid, folder, order["limits"], order["bytes"])
        elif order["do"] == "explain":
            self.control.send(self.end(folder).encode())
        else:
            self.end(folder)

    def become_child(self, order: dict[str, Any], requests: int, replies: int) -> None:
        self.control.close()
        self.wards.clear()
        os.setpgid(0, 0)
        silence_standard_streams()
        os.chdir(order["folder"])
        os.environ.clear()
        tempfile.tempdir = order["folder"]
        channel = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
        try:
            confinement.apply_limits(order["limits"])
            self.confinement.enter(Path(order["folder"]), list(map(Path, order["private"])))
        except Refused as refusal:
            frames.send(channel[1], wire.encode({"refused": str(refusal)}))
        except Exception as error:
            cause = f"Student code could not be confined on this machine: {error!r}"
            frames.send(channel[1], wire.encode({"refused": cause}))
        else:
            order.clear()
            Worker(*channel).serve()

    def end(self, folder: str) -> str:
        ward = self.wards.pop(folder)
        # The leader is reaped only after this kill, so its number cannot have gone to another.
        ward.kill()
        cause = ward.cause or ward.ending(wait=True)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.waitpid(-ward.pid, 0)
        self.confinement.clean_up_after(ward.pid)
        remove_tree(folder)
        return cause


def remove_tree(folder: str) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # a child can make folders too deep or too closed for Python
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, check=False)


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = json.loads(control.recv(2**16))
    surroundings.preload()
    confinement.adopt_orphans()
    warden = Warden(control, settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(ConnectionError, KeyboardInterrupt):
            warden.serve()
    finally:
        for folder in list(warden.wards):
            warden.end(folder)
        remove_tree(settings["root"])
    os._exit(0)


if __name__ == "__main__":
    main()
