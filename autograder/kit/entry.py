"""Where `grade.py` begins: in this Python if it has the kit's packages, or else in `.venv`."""

import sys

from autograder.kit.environment import KIT, is_ready, run_in_own


def start() -> int:
    try:
        if not is_ready():
            return run_in_own([str(KIT / "grade.py"), *sys.argv[1:]])
        from autograder.kit.commands import main

        return main()
    except KeyboardInterrupt:
        return 130
