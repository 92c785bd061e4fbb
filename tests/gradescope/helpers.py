"""Zips, and a stand-in for Gradescope's container in a temporary root."""

import json
import os
import shutil
import subprocess
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.files import write_tree

SPY = """
import os

def compute_state_frequencies(*arguments):
    findings = []
    for path in {paths}:
        try:
            os.listdir(path) if os.path.isdir(path) else open(path, "rb").close()
            findings.append("READ")
        except OSError as error:
            findings.append(type(error).__name__)
    raise ValueError("spied: " + " ".join(findings))
"""


def spying(files, paths):
    """A Markov submission that reports on its tries to read `paths`, a Python expression."""
    name = "analyze_sequence.py"
    return files | {name: files[name] + SPY.format(paths=paths).encode()}


def findings(results):
    row = next(row for row in results["tests"] if "ValueError: spied: " in row["output"])
    return row["output"].split("ValueError: spied: ")[1].splitlines()[0].split()


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def shown_to_students(results):
    rows = [row for row in results["tests"] if row["visibility"] == "visible"]
    return json.dumps([results["output"], results["extra_data"], rows])


class Container:
    """The folders as Gradescope lays them out, open to every user as they are there."""

    def __init__(self, root, archive):
        self.root, self.home = root, root / "autograder"
        self.source, self.python = self.home / "source", root / "opt" / "course-python"
        self.upload = root / "tmp" / "autograder.zip"
        self.results = self.home / "results" / "results.json"
        self.environment = os.environ | {"AUTOGRADER_ROOT": str(root)}
        write_tree(root, {"tmp/autograder.zip": archive.read_bytes()})
        write_tree(self.home, {"submission_metadata.json": b"{}"})
        shutil.unpack_archive(self.upload, self.source)
        shutil.copy(self.source / "run_autograder", self.home)
        self.python.parent.mkdir()
        subprocess.run(["chmod", "-R", "a+rX", root], check=True)
        (self.home / "run_autograder").chmod(0o755)

    def set_up(self):
        command = ["bash", self.source / "setup.sh"]
        options = {"capture_output": True, "text": True, "timeout": 900}
        return subprocess.run(command, env=self.environment, **options)

    def grade(self, files, meanwhile=lambda processes: None):
        """Run `run_autograder`. Sets `printed`, and `peak_mb` for its whole process tree."""
        for folder in (self.home / "submission", self.results.parent):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        write_tree(self.home / "submission", files)
        log = self.results.with_name("stdout")
        with log.open("wb") as stream:
            options = {"cwd": self.home, "stdout": stream, "stderr": stream}
            run = psutil.Popen([self.home / "run_autograder"], env=self.environment, **options)
        self.peak_mb = 0
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                processes = [run, *run.children(recursive=True)]
                self.peak_mb = max(self.peak_mb, sum(map(_proportional_mb, processes)))
                meanwhile(processes)
            time.sleep(0.03)
        assert run.returncode == 0
        self.printed = log.read_text()
        return json.loads(self.results.read_text())


def _proportional_mb(process):
    """Pages that forked processes share count once in all, as they do towards a container's cap."""
    with suppress(OSError, IndexError):
        rollup = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
        return int(rollup.split("\nPss:")[1].split()[0]) / 1024
    return 0
