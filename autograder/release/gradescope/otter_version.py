"""The one version of Otter that the plugin is written for."""

import shlex
import sys
from importlib import metadata

from autograder.errors import Refused

VERSION = "7.0.0"


def require_otter() -> None:
    found = next((each.version for each in metadata.distributions(name="otter-grader")), "none")
    if found != VERSION:
        raise Refused(
            f"This needs Otter {VERSION}, and {found} is installed. Install it with:\n"
            f'  {shlex.quote(sys.executable)} -m pip install "otter-grader[grading]=={VERSION}"'
        )
