"""Does what a running notebook asks for. Each request and each reply is a line of JSON."""

import json
import os
import re
import shlex
import tempfile
from base64 import b64encode

from autograder.answers.entries import read_answers
from autograder.errors import GraderFault, Refused
from autograder.grading.grader import Grader
from autograder.kit import checking, packing
from autograder.kit.display import AS_MARKED, Outputs, explain, remark, show_checks
from autograder.kit.environment import KIT
from autograder.kit.outputs import modified, run_scripts
from autograder.kit.storing import StoredCell
from autograder.reports.prose import prose
from autograder.result import Row, Status
from autograder.sandbox.launcher import Launcher
from autograder.submission.notebooks import place_of
from autograder.submission.slots import slots_of
from autograder.text import shorten

MAX_PRINTED = 200_000
# Python's own words.
NAME_ERROR = re.compile(r"name '(\w+)' is not defined")
PYTHONS_PLACE = re.compile(r'File "[^"\n]*?(\w+\.py)", line (\d+)')


class Requests:
    def __init__(self, grader: Grader) -> None:
        self.grader, self.assignment = grader, grader.assignment
        self.manifest = self.assignment.manifest
        self.stored_by: dict[str, str] = {}  # the ID of the cell, by header, in this sitting

    def stored(self, header: str) -> StoredCell:
        slots = slots_of(self.manifest)
        if (header := " ".join(header.split())) not in slots:
            advice = " A method goes in the cell of its class." * bool(self.manifest.classes)
            raise Refused(f"The kit has no cell {header}. It has: {', '.join(slots)}.{advice}")
        return StoredCell(KIT, self.assignment, slots[header])

    def store(self, header: str, body: str, cell_id: str) -> Outputs:
        cell = self.stored(header)
        # To undo an edit is fine in the cell that made it.
        may_go_back = self.stored_by.get(cell.label) == cell_id
        # VS Code gives an address that changes from day to day, and not the ID in the file.
        cell.store(body, may_go_back, "" if ":" in cell_id else cell_id)
        self.stored_by[cell.label] = cell_id
        if cell.is_blank:
            advice = " Write in this cell, on a line with no > before it." * (not cell.current)
            yield {"text/plain": f"Nothing is written here yet.{advice}"}
            return
        advice = " Make your objects again: those from before keep the old methods."
        is_class = cell.slot.name in self.manifest.classes
        yield {"text/plain": f"Stored in {cell.slot.file}.{advice * is_class}"}
        readings = read_answers(f"\n{cell.current}" * bool(cell.slot.keys), self.manifest.answers)
        for key, each in readings.items():
            read = {"text/plain": f"{key} is read as {each.shown}"}
            yield remark(each.complaint) if each.complaint else read
        if cell.slot.keys and not readings:
            yield remark(f'No answer was read. Type each like this: `{cell.slot.keys[0]} = "…"`')
        if cell.slot.kind == "written":
            yield {"text/plain": cell.current, "text/html": AS_MARKED % prose(cell.current)}

    def restore(self, line: str) -> Outputs:
        self.stored_by.clear()  # or a cell that still has the other version would undo this
        words = line.replace("%%", "").split()
        words = words if words[:1] in (["code"], ["answers"], ["written"]) else ["code", *words]
        number = int(words.pop()) if len(words) == 3 and words[2].isdecimal() else None
        yield {"text/plain": self.stored(f"%%{' '.join(words)}").restore(number)}

    def check(self, line: str, in_kernel: list[str]) -> Outputs:
        names = re.findall(r"[^\s,()'\"]+", line.partition("#")[0])
        result = checking.check(self.grader, KIT, names, in_cells=True)
        for row in (row for row in result.rows if row.target in self.manifest.module_of):
            self.speak_of_cells(row, in_kernel)
        return show_checks(result, bool(names))

    def speak_of_cells(self, row: Row, in_kernel: list[str]) -> None:
        header = f"%%code {row.target.partition('.')[0]}"
        if row.status is Status.NOT_STARTED and self.stored(header).is_blank:
            row.message = f"Write it in the cell {header}, and run that cell."
        missing = NAME_ERROR.search(row.message)
        if missing and (name := missing[1]) in in_kernel:
            home = self.manifest.defined_in.get(name, "").removesuffix(".py")
            remedy = f"`from {home} import {name}`" if home else "its import or its definition"
            row.hint = (
                f"`{name}` comes from a cell that is not stored with {row.target}. "
                f"Put {remedy} into the cell {header}, below that line, and run the cell."
            )

    def experiment(self, line: str) -> Outputs:
        try:
            before, command = modified(KIT), shlex.split(line, comments=True)
        except ValueError as error:
            raise Refused(f"Cannot read that line: {error}.") from None
        with tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace") as printed:
            run_scripts(KIT, self.assignment, command, printed)
            printed.seek(0)
            text = shorten(printed.read(2 * MAX_PRINTED).strip(), MAX_PRINTED)
        yield {"text/plain": PYTHONS_PLACE.sub(self.in_cell, text)}
        for _, path in sorted(modified(KIT) - before):
            if path.suffix == ".png":
                yield {"text/plain": path.name, "image/png": b64encode(path.read_bytes()).decode()}

    def in_cell(self, place: re.Match[str]) -> str:
        if place[1] not in self.manifest.modules:
            return place[0]
        return place_of(place[1], (KIT / place[1]).read_bytes(), int(place[2]))

    def pack(self, line: str) -> Outputs:
        report, to_mend = packing.pack(Grader(self.grader.launcher, self.assignment), KIT, True)
        yield {"text/plain": report}
        if to_mend:
            yield remark(to_mend)


def main(launcher: Launcher) -> int:
    asked, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # So that no script reads a request, and no print is taken for a reply.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.environ.pop("FORCE_COLOR", None)  # which the kernel sets
    requests = Requests(Grader(launcher, checking.open_assignment(KIT), pictures=True))
    for command, *arguments in map(json.loads, asked):
        try:
            reply = True, list(getattr(requests, command)(*arguments))
        except (Refused, GraderFault, OSError) as error:
            reply = False, [remark(explain(error))]
        print(json.dumps(reply), file=replies, flush=True)
    return 0
