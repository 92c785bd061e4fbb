"""Checks your work. `python grade.py --help` lists the rest."""

import os
import sys

# `otter check grade.py` runs this text with no file name, and then the checks in tests/.
if __name__ == "__main__" and "__file__" in globals():
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.stderr.write("This needs Python 3.11 or newer: https://www.python.org/downloads/\n")
        sys.exit(2)
    # In place of this folder, where a file of yours named random.py would hide Python's own.
    grader = os.path.join(os.path.dirname(os.path.abspath(__file__)), ".grader")
    sys.path[: 0 if sys.flags.safe_path else 1] = [grader]
    if not os.path.isdir(grader):
        sys.stderr.write("The hidden folder .grader is missing. Unzip the whole kit again.\n")
        sys.exit(2)

    from autograder.kit.environment import start

    sys.exit(start())
