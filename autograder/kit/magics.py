"""`%check`, `%%experiment`, `%%written` and `%pack`, in the kernel of a kit's notebook.

The kernel runs the student's code, so the checks run elsewhere: in service.py's process.
"""

import contextlib
import importlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from itertools import dropwhile
from pathlib import Path
from typing import Any

from autograder.kit.environment import GRADER, KIT, NOTEBOOK_PACKAGES, install_missing, manifest
from autograder.kit.scripts import unwritten
from autograder.sandbox.launcher import EXTRA_PACKAGES

_session: "Session | None" = None


def start(shell: Any) -> None:
    """What the notebook's first cell calls. To run that cell again forgets nothing."""
    global _session
    if trouble := install_missing():
        raise SystemExit(f"The set-up failed. {trouble} Then run this cell again.")
    os.chdir(KIT)
    # Last, so that the student's cells keep the host's own numpy and matplotlib.
    sys.path += [path for path in (str(KIT), str(NOTEBOOK_PACKAGES)) if path not in sys.path]
    importlib.invalidate_caches()
    _session = _session or Session(shell)
    print(f"Ready. Your files are in {KIT}")


class Session:
    def __init__(self, shell: Any) -> None:
        self.shell, self.service = shell, Service()
        # The fields of a cells.Run, for each time that a cell was run.
        self.runs: list[dict[str, Any]] = [
            {"source": source, "count": count, "time": time.time()}
            for count, source in enumerate(shell.history_manager.input_hist_raw)
        ]
        shell.events.register("pre_run_cell", self.before_cell)
        shell.events.register("post_run_cell", self.after_cell)
        for magic in (self.check, self.pack):
            shell.register_magic_function(magic, "line")
        for cell_magic in (self.experiment, self.written):
            shell.register_magic_function(cell_magic, "cell")

    def before_cell(self, cell: Any) -> None:
        if cell.store_history:  # what an editor runs behind the scenes is not stored
            run = {"source": cell.raw_cell, "count": len(self.shell.history_manager.input_hist_raw)}
            self.runs.append(run | {"time": time.time(), "id": getattr(cell, "cell_id", None)})

    def after_cell(self, result: Any) -> None:
        """A trial that had to be interrupted would hold up every later check."""
        is_interrupted = isinstance(result.error_in_exec, KeyboardInterrupt)
        if is_interrupted and "def " not in self.runs[-1]["source"]:
            self.runs.pop()

    def check(self, line: str) -> None:
        """`%check NAME ...` checks these functions or files as last run, and `%check` all."""
        names = line.partition("#")[0].replace(",", " ").split()
        self.show(self.service.ask(command="check", names=names, runs=self.runs))

    def pack(self, line: str) -> None:
        """`%pack` makes the zip to hand in, and says what is missing."""
        self.show(self.service.ask(command="pack", names=[], runs=self.runs))

    def written(self, line: str, cell: str) -> None:
        """`%%written ID` holds the answer to a written question, in Markdown."""
        answer = "\n".join(dropwhile(lambda each: each[:1] in ">", cell.splitlines())).strip()
        if line.strip().endswith(".txt"):
            self.show({"text/plain": answer})
        else:
            answer = (
                answer or "*No answer yet. Write it in this cell, on a line with no > before it.*"
            )
            self.show({"text/markdown": answer, "text/plain": answer})

    def experiment(self, line: str, cell: str) -> None:
        """`%%experiment FILE ARGUMENTS` runs the cell as that script, and shows what it draws."""
        __tracebackhide__ = True
        for function in _graded_functions() - self.shell.user_ns.keys():  # its cell is yet to run
            exec(f"def {function}(*_, **__): raise NotImplementedError", self.shell.user_ns)
        before, arguments = _pictures(), sys.argv
        sys.argv = shlex.split(line)
        source = self.shell.transform_cell(f"# {line}\n{cell}")  # keeps the cell's line numbers
        try:
            name = self.shell.compile.cache(source, self.runs[-1]["count"])
            exec(compile(source, name, "exec"), self.shell.user_ns)
        except NotImplementedError as error:
            print(f"{unwritten(error)} Write it, run its cell, and run this one again.")
        except SystemExit as stop:
            if isinstance(stop.code, str):
                print(stop.code)
        finally:
            sys.argv = arguments
        saved = sorted(_pictures() - before)
        if saved and (pyplot := sys.modules.get("matplotlib.pyplot")):
            pyplot.close("all")  # or the notebook would show each of them twice
        for _, path in saved:
            self.show({"image/png": path.read_bytes(), "text/plain": path.name})

    def show(self, by_media_type: dict[str, Any]) -> None:
        sys.stdout.flush()
        self.shell.display_pub.publish(by_media_type)


def _graded_functions() -> set[str]:
    return {function for functions in manifest()["modules"].values() for function in functions}


def _pictures() -> set[tuple[int, Path]]:
    return {(path.stat().st_mtime_ns, path) for path in Path().glob("*.png")}


class Service:
    """The kernel's end of service.py. That process stays, so that a second check is quick."""

    def __init__(self) -> None:
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = self.start()

    def start(self) -> "subprocess.Popen[bytes]":
        self.errors.seek(0)
        self.errors.truncate()
        variables = {
            "PYTHONPATH": os.pathsep.join([str(GRADER), str(NOTEBOOK_PACKAGES)]),
            EXTRA_PACKAGES: str(NOTEBOOK_PACKAGES),
            "OPENBLAS_NUM_THREADS": "1",
        }
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder.kit.service"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            env=os.environ | variables,
        )

    def stop(self) -> None:
        """With its children, one of which may be in an endless loop."""
        import psutil  # only here, as the first cell may have had to install it

        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self.process.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    child.terminate()
        self.process.kill()
        self.process.wait()

    def ask(self, **request: Any) -> dict[str, Any]:
        if self.process.poll() is not None:  # an interrupt of the kernel reaches it too
            self.process = self.start()
        assert self.process.stdin and self.process.stdout
        reply = b""
        try:
            with contextlib.suppress(OSError):
                self.process.stdin.write(json.dumps(request).encode() + b"\n")
                self.process.stdin.flush()
                reply = self.process.stdout.readline()
        finally:
            if not reply:  # a late reply must not be taken for the next one's
                self.stop()
        if reply:
            return dict(json.loads(reply))
        self.errors.seek(0)
        cause = self.errors.read().decode(errors="replace")
        return {"text/plain": f"The checks stopped. If that recurs, tell the staff.\n{cause}"}
