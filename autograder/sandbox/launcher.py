"""Starting children: through the fork server on Linux, and as new interpreters elsewhere.

This imports only the standard library, so that the fork server can load while the grader does.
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
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, Self

from autograder.errors import GraderFault
from autograder.files import write_tree

# These only take a means of confinement away, which leaves a refusal and never a weaker run.
NO_LANDLOCK = "AUTOGRADER_NO_LANDLOCK"
NO_FORK = "AUTOGRADER_NO_FORK"
EXTRA_PACKAGES = "AUTOGRADER_PACKAGES"  # a folder of packages that a kit's notebook has installed
INHERITED_ENVIRONMENT = (
    *("PATH", "HOME", "LD_LIBRARY_PATH", "MPLCONFIGDIR", "XDG_CACHE_HOME", "PYTHONUSERBASE"),
    *("SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "WINDIR", "TEMP"),
)
FIXED_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "Agg",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}


@dataclass
class Scratch:
    """A child's folder, which holds its copy of the submission and all that it writes."""

    folder: str
    max_bytes: int
    max_files: int

    def is_overfull(self) -> bool:
        pending, room, places = [self.folder], self.max_bytes, self.max_files
        while pending and room >= 0 and places >= 0:
            try:
                for entry in os.scandir(pending.pop()):
                    places -= 1
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        room -= entry.stat(follow_symlinks=False).st_size
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # too deep or unreadable: it could hide anything
                return True
        return room < 0 or places < 0


@dataclass
class Started:
    """A child that has been started."""

    requests: IO[bytes]
    replies: IO[bytes]
    end: Callable[[], str]  # ends it, removes its folder, and returns why it ended
    is_overfull: Callable[[], bool] = lambda: False  # whether it has written past its limit


class Launcher:
    """`private` are the paths that no child may read. `trusted` code may run unconfined."""

    def __init__(self, private: Sequence[Path] = (), trusted: bool = False) -> None:
        self.trusted, self.plotting = trusted, False
        self.root = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self.server: subprocess.Popen[bytes] | None = None
        if sys.platform == "linux" and not os.environ.get(NO_FORK):
            self.root.chmod(0o711)  # a child with its own user ID has to pass through
            self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self.server = _python(
                    ["autograder.sandbox.forkserver", str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                    cwd="/",
                )
            is_wanted = {"landlock": not os.environ.get(NO_LANDLOCK), "own user": not trusted}
            means = [name for name in is_wanted if is_wanted[name]]
            self.tell(root=str(self.root), private=_resolved(private), means=means)

    @cached_property
    def confinement(self) -> str:
        """ "landlock", "own user" or "none"."""
        return self.hear() if self.server else "none"

    def expect(self, sources: Iterable[bytes], many_pictures: bool = False) -> None:
        """Have matplotlib loaded for the children, if any of this Python source names it."""
        if self.server and not self.plotting and _draws(sources):
            self.plotting = True
            self.tell(do="load_plotting", rehearse=many_pictures)

    def start(
        self,
        files: Mapping[str, bytes],
        limits: Mapping[str, Any],
        private: Sequence[Path],
        libraries: Sequence[str] = (),
    ) -> Started:
        """`libraries` are the packages that it may import beside numpy and matplotlib."""
        folder = tempfile.mkdtemp(dir=self.root)
        write_tree(Path(folder), files)
        sources = [content for name, content in files.items() if name.endswith(".py")]
        if libraries:  # which may draw without the student's naming matplotlib
            sources.append(b"matplotlib")
        if self.server is None:
            return _start_interpreter(folder, [str(_draws(sources)), *libraries])
        self.expect(sources)
        assert self.confinement  # the server's first message, which has to be read before others
        max_bytes = sum(map(len, files.values())) + limits["scratch_mb"] * 2**20
        scratch = Scratch(folder, max_bytes, 2 * limits["submission_files"])
        (their_in, requests), (replies, their_out) = os.pipe(), os.pipe()
        try:
            order = {"scratch": vars(scratch), "limits": limits, "private": _resolved(private)}
            self.tell([their_in, their_out], do="start", libraries=libraries, **order)
        finally:
            os.close(their_in)
            os.close(their_out)
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        return Started(*streams, partial(self.end, folder), scratch.is_overfull)

    def end(self, folder: str) -> str:
        self.tell(do="end", folder=folder)
        return self.hear()

    def tell(self, descriptors: Sequence[int] = (), /, **order: Any) -> None:
        try:
            socket.send_fds(self.control, [json.dumps(order).encode()], descriptors)
        except OSError as error:
            raise GraderFault("The process that starts student code has stopped.") from error

    def hear(self) -> str:
        with contextlib.suppress(OSError):
            if answer := self.control.recv(2**16):
                return answer.decode()
        raise GraderFault("The process that starts student code has stopped.")

    def close(self) -> None:
        if self.server:
            self.control.close()
            self.server.wait()
        shutil.rmtree(self.root, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _resolved(paths: Sequence[Path]) -> list[str]:
    return [str(path.resolve()) for path in paths]


def _draws(sources: Iterable[bytes]) -> bool:
    return any(b"matplotlib" in source or b"pylab" in source for source in sources)


def _python(module: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    environment = {name: os.environ[name] for name in INHERITED_ENVIRONMENT if name in os.environ}
    folders = [str(Path(__file__).resolve().parents[2]), os.environ.get(EXTRA_PACKAGES)]
    environment |= FIXED_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(filter(None, folders))}
    return subprocess.Popen([sys.executable, "-P", "-m", *module], env=environment, **options)


def _start_interpreter(folder: str, arguments: list[str]) -> Started:
    child = _python(
        ["autograder.sandbox.child.worker", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=folder,
    )
    assert child.stdin and child.stdout

    def end() -> str:
        child.kill()  # which does not change the status of one that is already on its way out
        status = child.wait()
        shutil.rmtree(folder, ignore_errors=True)
        return f"exit {status}" if status >= 0 else f"signal {-status}"

    return Started(child.stdin, child.stdout, end)
