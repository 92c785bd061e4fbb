"""Starting children: forked by the warden on Linux, and as new interpreters elsewhere.

This imports only the standard library, so that the warden can warm up while the grader does.
"""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from autograder.errors import GraderFault
from autograder.files import write_tree
from autograder.sandbox.pipes import Pipes, PolledPipes, ThreadedPipes
from autograder.sandbox.usage import scratch_exceeds

# These only take a means of confinement away, which leaves a refusal and never a weaker run.
NO_LANDLOCK = "AUTOGRADER_NO_LANDLOCK"
NO_FORK = "AUTOGRADER_NO_FORK"
INHERITED = (
    *("PATH", "HOME", "LD_LIBRARY_PATH", "MPLCONFIGDIR", "XDG_CACHE_HOME", "PYTHONUSERBASE"),
    *("SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "WINDIR", "TEMP"),
)
FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "Agg",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}


@dataclass
class Process:
    pipes: Pipes
    # Ends it and removes its folder. If asked to explain, waits and returns why it ended.
    end: Callable[[bool], str]
    is_overfull: Callable[[], bool] = lambda: False  # whether it has written past its limit


class Launcher:
    """`private` are the paths that no child may read. `trusted` code may run unconfined."""

    def __init__(self, private: Sequence[Path] = (), trusted: bool = False) -> None:
        self.trusted, self.plotting = trusted, False
        self.root = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self.warden: subprocess.Popen[bytes] | None = None
        if sys.platform == "linux" and not os.environ.get(NO_FORK):
            self.root.chmod(0o711)  # a child with its own user ID has to pass through
            self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self.warden = _python(
                    ["autograder.sandbox.warden", str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                    cwd="/",
                )
            settings = {
                "root": str(self.root),
                "private": [str(path.resolve()) for path in private],
                "landlock": not os.environ.get(NO_LANDLOCK),
                "user": not trusted,
            }
            self.control.send(json.dumps(settings).encode())

    @cached_property
    def confinement(self) -> str:
        """ "landlock", "own user" or "none"."""
        return self.hear() if self.warden else "none"

    def expect(self, sources: Iterable[bytes]) -> None:
        """Have matplotlib loaded for the children, if any of this Python source names it."""
        if self.warden and not self.plotting and _draws(sources):
            self.plotting = True
            self.control.send(json.dumps({"do": "load plotting"}).encode())

    def hear(self) -> str:
        with contextlib.suppress(OSError):
            if answer := self.control.recv(2**16):
                return answer.decode()
        raise GraderFault("The process that starts student code has stopped.")

    def start(
        self, files: Mapping[str, bytes], limits: Mapping[str, Any], private: Sequence[Path]
    ) -> Process:
        folder = tempfile.mkdtemp(dir=self.root)
        write_tree(Path(folder), files)
        sources = [content for name, content in files.items() if name.endswith(".py")]
        if self.warden is None:
            return _start_interpreter(folder, ["plotting"] if _draws(sources) else [])
        self.expect(sources)
        assert self.confinement  # the warden's first message, which has to be read before others
        size, untouched = sum(map(len, files.values())), os.stat(folder).st_mtime_ns
        (their_in, requests), (replies, their_out) = os.pipe(), os.pipe()
        order = {
            "do": "start",
            "folder": folder,
            "limits": limits,
            "bytes": size,
            "private": [str(path.resolve()) for path in private],
        }
        try:
            socket.send_fds(self.control, [json.dumps(order).encode()], [their_in, their_out])
        finally:
            os.close(their_in)
            os.close(their_out)

        def end(explain: bool) -> str:
            order = {"do": "explain" if explain else "end", "folder": folder}
            self.control.send(json.dumps(order).encode())
            return self.hear() if explain else ""

        def is_overfull() -> bool:
            # The warden enforces the limit. This finds whose fault it is, so it may be quick.
            with contextlib.suppress(OSError):
                if os.stat(folder).st_mtime_ns != untouched:
                    return scratch_exceeds(folder, size, limits)
            return False

        return Process(PolledPipes(requests, replies), end, is_overfull)

    def close(self) -> None:
        if self.warden:
            self.control.close()
            self.warden.wait()
        shutil.rmtree(self.root, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _draws(sources: Iterable[bytes]) -> bool:
    return any(b"matplotlib" in source or b"pylab" in source for source in sources)


def _python(module: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | FIXED
    environment["PYTHONPATH"] = str(Path(__file__).resolve().parents[2])
    return subprocess.Popen([sys.executable, "-P", "-m", *module], env=environment, **options)


def _start_interpreter(folder: str, arguments: list[str]) -> Process:
    child = _python(
        ["autograder.sandbox.worker", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=folder,
    )
    assert child.stdin and child.stdout

    def end(explain: bool) -> str:
        if explain:  # it has closed its end, and is about to report its status
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(0.5)
        child.kill()
        status = child.wait()
        shutil.rmtree(folder, ignore_errors=True)
        return f"exit {status}" if status >= 0 else f"signal {-status}"

    return Process(ThreadedPipes(child.stdin, child.stdout), end)
