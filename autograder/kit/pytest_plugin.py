"""Plain `pytest` in a kit: the checks in checks/, on the work beside them."""

import pytest

from autograder.errors import GraderFault, Refused
from autograder.evidence.reference import ReferenceValues
from autograder.grading import plugin
from autograder.grading.judging import Judging
from autograder.kit.course import open_assignment, open_work
from autograder.kit.environment import KIT
from autograder.kit.packing import gather
from autograder.sandbox.launcher import Launcher


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    config.add_cleanup((launcher := Launcher(trusted=True)).close)
    try:
        assignment = open_assignment(KIT)
        submission = open_work(KIT, assignment, gather(KIT, assignment))
    except (Refused, GraderFault) as error:
        plugin.stop(error)
    config.stash[plugin.JUDGING] = Judging(launcher, ReferenceValues(assignment), submission)
    config.add_cleanup(config.stash[plugin.JUDGING].close)
