"""The magics of a kit's notebook, in its kernel.

The kernel runs the student's code, so all else happens elsewhere: in service.py's process.
"""

import ast
import contextlib
import importlib
import json
import os
import subprocess
import sys
import tempfile
from functools import cache, partial
from typing import Any

from autograder.kit import environment
from autograder.kit.environment import GRADER, HISTORY, KIT, NOTEBOOK_PACKAGES
from autograder.loading.functions import functions_in
from autograder.loading.statements import read_statements
from autograder.sandbox.launcher import EXTRA_PACKAGES

SERVE = "from autograder.kit.environment import run; run('service')"
# For JupyterLab: cells wrap, and one under a written question is not coloured as Python.
STYLE = """<style>
.jp-CodeCell .cm-content { white-space: pre-wrap; overflow-wrap: anywhere; flex-shrink: 1 }
.jp-MarkdownCell:has(.written-question) + .jp-CodeCell .cm-line span { all: unset }
</style>"""


def start(shell: Any) -> None:
    """What the notebook's first cell calls."""
    if trouble := environment.install_missing():
        raise SystemExit(f"The set-up failed. {trouble} Then run this cell again.")
    os.chdir(KIT)
    # Last, so that the student's cells keep the host's own numpy and matplotlib.
    sys.path += [path for path in (str(KIT), str(NOTEBOOK_PACKAGES)) if path not in sys.path]
    importlib.invalidate_caches()
    _session(shell).load()
    shell.display_pub.publish({"text/html": STYLE})
    print(f"Ready. Your work is stored in {KIT}")
    if not any(KIT.glob(f"{HISTORY}/cells/*/1")):
        print("No cell is stored there yet. If this notebook has work already, run all its cells.")


class Session:
    def __init__(self, shell: Any) -> None:
        self.shell, self.service = shell, Service()
        self.modules: dict[str, list[str]] = environment.manifest()["modules"]
        self.cell_id = ""  # of the one that is running, if the editor tells
        shell.events.register("pre_run_cell", self.before_cell)
        for name in ("check", "experiment", "pack", "restore"):
            shell.register_magic_function(partial(self.command, name), "line", name)
        for name in ("code", "answers", "written"):
            shell.register_magic_function(partial(self.store, name), "cell", name)

    def load(self) -> None:
        """Gives the student's own cells the functions as they are stored."""
        for file in (file for file in self.modules if (KIT / file).exists()):
            text = (KIT / file).read_text("utf-8-sig", "replace")
            for each in read_statements(text, file):
                # Of a script's own part, nothing is run; and the checks tell of what fails.
                if isinstance(each, ast.stmt) and not isinstance(each, ast.If | ast.Expr):
                    with contextlib.suppress(Exception):
                        exec(compile(ast.Module([each], []), file, "exec"), self.shell.user_ns)

    def before_cell(self, cell: Any) -> None:
        self.cell_id = getattr(cell, "cell_id", None) or ""
        for file in self.modules:  # so that an import finds what is stored now
            sys.modules.pop(file.removesuffix(".py"), None)
        # What `code` and editors run behind the scenes is not in the history.
        if cell.store_history and not cell.raw_cell.lstrip().startswith("%%code"):
            graded = {name.partition(".")[0] for names in self.modules.values() for name in names}
            for name in sorted(functions_in(cell.raw_cell).keys() & graded):
                print(f"This {name} is not stored, as the cell does not start with %%code {name}")

    def store(self, kind: str, line: str, cell: str) -> None:
        if not self.ask("store", header := f"%%{kind} {line}", cell, self.cell_id):
            self.load()
        elif kind == "code":
            self.shell.run_cell(f"# {header}\n{cell}")  # keeps the cell's line numbers

    def command(self, name: str, line: str) -> None:
        self.ask(name, line, *([list(self.shell.user_ns)] if name == "check" else []))
        if name == "restore":
            self.load()

    def ask(self, *request: Any) -> bool:
        """Shows the reply, and gives whether the request was granted."""
        try:
            is_granted, outputs = self.service.ask(request)
        except KeyboardInterrupt:
            from IPython.core.error import UsageError

            raise UsageError("Interrupted.") from None  # which has no traceback
        for output in outputs:
            self.shell.display_pub.publish(output)
        return bool(is_granted)


_session = cache(Session)  # to run the first cell again forgets nothing


class Service:
    """The kernel's end of service.py. That process stays, so that a second check is quick."""

    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        variables = {
            "PYTHONPATH": os.pathsep.join([str(GRADER), str(NOTEBOOK_PACKAGES)]),
            EXTRA_PACKAGES: str(NOTEBOOK_PACKAGES),
            "MPLBACKEND": "agg",
        }
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", SERVE],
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

    def ask(self, request: Any) -> Any:
        if self.process.poll() is not None:  # an interrupt of the kernel reaches it too
            self.start()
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
            return json.loads(reply)
        self.errors.seek(0)
        cause = self.errors.read().decode(errors="replace")
        return False, [{"text/plain": f"The kit stopped. If that recurs, tell the staff.\n{cause}"}]
