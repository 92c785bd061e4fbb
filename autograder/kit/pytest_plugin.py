"""Plain `pytest` in a kit: the checks in checks/, on the work beside them."""

import pytest

from autograder.errors import GraderFault, Refused
from autograder.grading import plugin
from autograder.grading.attempt import Attempt
from autograder.grading.reference import ReferenceValues
from autograder.kit.course import for_student, open_assignment
from autograder.kit.environment import KIT
from autograder.kit.packing import gather
from autograder.result import Result
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import open_submission


class KitAttempt(Attempt):
    def result(self) -> Result:
        return for_student(super().result(), KIT, self.assignment)


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    config.add_cleanup((launcher := Launcher(trusted=True)).close)
    try:
        assignment = open_assignment(KIT)
        submission = open_submission(assignment, gather(KIT, assignment))
    except (Refused, GraderFault) as error:
        plugin.stop(config, error)
    config.stash[plugin.ATTEMPT] = KitAttempt(launcher, ReferenceValues(assignment), submission)
    config.add_cleanup(config.stash[plugin.ATTEMPT].close)
