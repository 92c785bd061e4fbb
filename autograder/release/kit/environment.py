"""Getting a Python that has the kit's packages. This imports only the standard library."""

import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

GRADER = Path(__file__).resolve().parents[3]
KIT = GRADER.parent
REQUIREMENTS, CONSTRAINTS = GRADER / "requirements.txt", GRADER / "constraints.txt"
VENV = KIT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
INSTALLED = VENV / "kit-constraints.txt"  # written last, so a set-up that was cut short is redone


def start() -> int:
    try:
        if not is_ready():
            return run_in_own([str(KIT / "grade.py"), *sys.argv[1:]])
        from autograder.release.kit.commands import main

        return main()
    except KeyboardInterrupt:
        return 130


def is_ready() -> bool:
    """Whether this Python is the kit's own, or has the same versions of its packages."""
    pins = {line.partition(";")[0].strip() for line in CONSTRAINTS.read_text("utf-8").splitlines()}
    try:
        found = {f"{n}=={metadata.version(n)}" for n in REQUIREMENTS.read_text("utf-8").split()}
    except metadata.PackageNotFoundError:
        if _is_own():
            INSTALLED.unlink(missing_ok=True)
        return False
    return found <= pins or (_is_own() and _is_set_up())


def run_in_own(arguments: list[str]) -> int:
    """Run `python ARGUMENTS` in the kit's own environment, which is set up first if need be."""
    if not _is_set_up() and (trouble := _set_up()):
        print(f"\nThe set-up failed. {trouble} Then run this again.", file=sys.stderr)
        return 2
    return subprocess.call([str(PYTHON), "-P", *arguments])


def _is_own() -> bool:
    return Path(sys.prefix).resolve() == VENV.resolve()


def _is_set_up() -> bool:
    done = PYTHON.exists() and INSTALLED.exists()
    return done and INSTALLED.read_bytes() == CONSTRAINTS.read_bytes()


def _set_up() -> str | None:
    print("Setting up .venv. This needs the internet and takes a minute, once.", file=sys.stderr)
    pip = [str(PYTHON), "-P", "-m", "pip", "--disable-pip-version-check"]
    if not PYTHON.exists() or subprocess.run([*pip, "--version"], capture_output=True).returncode:
        if os.path.lexists(PYTHON) and not PYTHON.exists():
            return "The Python that made .venv is gone. Delete the folder .venv."
        if subprocess.call([sys.executable, "-P", "-m", "venv", str(VENV)]):
            return (
                "If there is a folder .venv, delete it. On Debian or Ubuntu, install python3-venv."
            )
    wanted = ["-r", str(REQUIREMENTS), "-c", str(CONSTRAINTS)]
    if subprocess.call([*pip, "install", "--quiet", "--only-binary=:all:", *wanted]):
        return (
            "Check your internet connection. If pip found no matching version, your Python may be "
            "newer than the packages: delete the folder .venv, and use Python 3.11 to 3.13."
        )
    INSTALLED.write_bytes(CONSTRAINTS.read_bytes())
    return None
