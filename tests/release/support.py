import os
import subprocess
import sys


def run(folder, *command, **variables):
    environment = os.environ | variables
    return subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )


def python(folder, *arguments, **variables):
    return run(folder, sys.executable, *arguments, **variables)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def append(path, text):
    path.write_text(f"{path.read_text()}\n{text}\n")


def marks(results):
    """The visible rows of a results.json, less their messages."""
    rows = [row for row in results["tests"] if row["visibility"] == "visible"]
    return [(row["name"], row["score"], row["max_score"], row["status"]) for row in rows]
