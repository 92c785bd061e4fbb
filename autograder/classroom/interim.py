"""Joins the graded class to the upload files, until those take it directly."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from autograder.classroom.graded import GradedClass
from autograder.classroom.lms import exports
from autograder.classroom.lms.download import Download
from autograder.classroom.lms.roster import Roster
from autograder.classroom.marking.standing import Standing
from autograder.classroom.sheets import Sheet


def _assignment(room: GradedClass) -> Any:
    known = {key: getattr(room.snapshot, key) for key in ("name", "manifest", "rubric", "mistakes")}
    return SimpleNamespace(**known, data=SimpleNamespace(in_use=room.data))


def hand_back(room: GradedClass, standings: Sequence[Standing]) -> exports.Upload | None:
    route, roster = room.snapshot.route, None
    download = Download(room.system, route["title"], [room.students[s] for s in route["members"]])
    if route["roster"]:
        label, system, sheet = route["roster"]
        roster = Roster(label, system, Sheet(**sheet), [])
        for student, row in route["rows"].items():
            room.students[student].roster_row = row
    return exports.lms_upload(_assignment(room), download, roster, standings, route["column"])
