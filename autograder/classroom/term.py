"""`autograder term`: several graded classes side by side, with a row for each student."""

import os
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from pydantic import Field

from autograder.classroom.database import disk_errors
from autograder.classroom.gradebook import GRADEBOOK
from autograder.classroom.lms.moodle import Moodle
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Extension
from autograder.classroom.model.log import LOG_FILE
from autograder.classroom.model.policy import Percent, read_rules
from autograder.classroom.names import Student, letters, loose, spellings
from autograder.classroom.outputs import REPORTS, route_of, write_outputs
from autograder.classroom.run import open_class
from autograder.classroom.sheets import Cell, render
from autograder.classroom.site import pages
from autograder.classroom.slip_days import Seat
from autograder.course.manifest import Strict
from autograder.errors import Refused
from autograder.files import write_atomically
from autograder.submission.naming import listed
from autograder.text import counted, decode

AUTHOR, POLICY, CLASSES = "autograder term", "policy.toml", ".classes"
FALL = 20  # in percentage points, below the student's own earlier work


class TermRules(Strict):
    format_version: Literal[1] = 1
    slip_days: Annotated[int, Field(ge=0, le=366, strict=True)] = 0
    behind_percent: Percent = 60


class Transcript:
    """One student's term, once slip days are spent. Where they have no seat, work is missing."""

    def __init__(self, own: dict[str, Seat], columns: Iterable[str]) -> None:
        self.student = next(iter(own.values())).standing.student
        self.seats = {title: own.get(title) for title in columns}  # in the order of the deadlines
        seats = list(filter(None, self.seats.values()))
        self.missing = [title for title, seat in self.seats.items() if not seat or seat.is_missing]
        self.final = [(seat.total, seat.out_of) for seat in seats if seat.total is not None]
        total, most = self.so_far = sum(t for t, _ in self.final), sum(m for _, m in self.final)
        self.percent = round(100 * total / most, 1) if most else None
        self.is_final = all(
            s and (s.is_excused or s.total is not None) for s in self.seats.values()
        )
        self.days = sum(seat.days for seat in seats)

    def concerns(self, rules: TermRules) -> list[str]:
        found = [f"Missing {listed(self.missing)}."] if self.missing else []
        if self.percent is not None and self.percent < rules.behind_percent:
            found.append(f"Has {self.percent:g}% so far.")
        shares = [100 * total / most for total, most in self.final if most]
        if shares[1:] and shares[-1] <= (earlier := statistics.fmean(shares[:-1])) - FALL:
            found.append(f"Fell from {earlier:.0f}% to {shares[-1]:.0f}%.")
        return found


@dataclass
class TermBook:
    out: Path
    rules: TermRules
    columns: dict[str, list[Cohort]]  # several, where sections have a folder each
    transcripts: list[Transcript]
    notices: list[str]

    @cached_property
    def behind(self) -> list[Transcript]:
        """Those with the most missing come first, and then those with the least so far."""
        found = (each for each in self.transcripts if each.concerns(self.rules))
        return sorted(found, key=lambda each: (-len(each.missing), each.percent or 0))

    def link(self, cohort: Cohort, student: Student | None = None) -> str:
        page = f"{REPORTS}/{student.stem}.html" if student else pages.CLASS_PAGE
        return quote(Path(os.path.relpath(cohort.folder / page, self.out.resolve())).as_posix())


def run_term(
    folders: list[Path], out: Path, policy: Path | None = None, jobs: int = 1, trust: bool = False
) -> list[str]:
    """Gives what to tell staff. With no policy, the classes are only read."""
    if out.is_file() or (out / LOG_FILE).exists():
        raise Refused(f"--out must be a folder of the term's own, and {out} is not.")
    policy = policy or (out / POLICY if (out / POLICY).exists() else None)
    text = decode(policy.read_bytes()) if policy else ""
    rules = read_rules(TermRules, policy.name if policy else "", text)
    with disk_errors(out), ExitStack() as opened:
        paths = dict.fromkeys(folder.resolve() for folder in folders)
        cohorts = [opened.enter_context(open_class(path, jobs, trust)) for path in paths]
        cohorts.sort(key=_order)
        (columns, rows), notices = _side_by_side(cohorts), list[str]()
        out.mkdir(0o700, parents=True, exist_ok=True)
        if policy:
            _require_all_that_spent(out, list(paths), rules)
            notices += _spend(rules.slip_days, rows, cohorts)
        everyone = [Transcript(own, columns) for own in rows]
        everyone.sort(key=lambda each: (letters(each.student.name), each.student.id))
        term = TermBook(out, rules, columns, everyone, notices)
        page = pages.render("term.html", cohorts[0], "", term=term)
        write_atomically(out / pages.CLASS_PAGE, page)
        write_atomically(out / GRADEBOOK, _gradebook(term))  # last, as Excel may hold it
    return [
        f"{counted(len(everyone), 'student')} and {counted(len(columns), 'assignment')}. "
        f"{counted(sum(each.is_final for each in everyone), 'total')} final. "
        f"{len(term.behind)} missing work or behind.",
        *notices,
        f"Term page: {out / pages.CLASS_PAGE}",
        f"Gradebook: {out / GRADEBOOK}",
    ]


def _order(cohort: Cohort) -> tuple[float, float, Path]:
    due = cohort.policy.due
    return due.timestamp() if due else float("inf"), cohort.paper.manifest.order, cohort.folder


def _side_by_side(cohorts: list[Cohort]) -> tuple[dict[str, list[Cohort]], list[dict[str, Seat]]]:
    """The classes of each column, and each student's seats by column."""
    columns: dict[str, list[Cohort]] = {}
    rows: list[dict[str, Seat]] = []
    places: dict[str, set[int]] = {}  # in the rows, by each key of their student
    for cohort in cohorts:
        route = route_of(cohort)
        keys = {id: _keys(s, route.system == Moodle.name) for id, s in cohort.students.items()}
        found, title = _find(keys, places), cohort.paper.name
        if any(title in rows[at] for at in found.values()):  # set twice, as for a resit
            title = f"{title} ({cohort.folder.name}, {len(columns) + 1})"
        columns.setdefault(title, []).append(cohort)
        for id in cohort.students:
            if found.setdefault(id, len(rows)) == len(rows):
                rows.append({})
            rows[found[id]][title] = Seat(cohort, id, id in route.excused)
            for key in set().union(*keys[id]):
                places.setdefault(key, set()).add(found[id])
    return columns, rows


def _keys(student: Student, is_moodle: bool) -> list[set[str]]:
    """What tells a student in another class, the surest first. Moodle renumbers each time."""
    name, labels = min(spellings(student.name), default=""), {student.id, *student.aliases}
    if is_moodle:
        return [{f"{student.id}: {name}"}, {loose(e) for e in labels if "@" in e}, {f": {name}"}]
    return [{f"{student.id}: {name}"}, {f"{student.id}:"}, set(map(loose, labels))]


def _find(keys: dict[str, list[set[str]]], rows: dict[str, set[int]]) -> dict[str, int]:
    """Only where one student fits one row."""
    found: dict[str, int] = {}
    for rank in range(3):
        taken = set(found.values())
        fits = {
            id: {row for key in own[rank] for row in rows.get(key, ())} - taken
            for id, own in keys.items()
            if id not in found
        }
        claims = Counter(row for each in fits.values() for row in each)
        found |= {id: at for id, own in fits.items() for at in own if len(own) == claims[at] == 1}
    return found


def _require_all_that_spent(out: Path, folders: list[Path], rules: TermRules) -> None:
    """The days that were spent in a class that is left out would be spent again."""
    record = out / CLASSES
    earlier = map(Path, record.read_text("utf-8").splitlines()) if record.exists() else ()
    kept = [each for each in earlier if each not in folders and (each / LOG_FILE).exists()]
    for folder in kept if rules.slip_days else ():
        with open_class(folder) as cohort:
            if any(Seat(cohort, student).given for student in cohort.students):
                raise Refused(
                    f"Slip days were spent in {folder}, so give that folder too. To take them "
                    f"back, first run this on it alone, with slip_days = 0."
                )
    write_atomically(record, "".join(f"{folder}\n" for folder in (*kept, *folders)))


def _spend(allowed: int, rows: list[dict[str, Seat]], cohorts: list[Cohort]) -> Iterator[str]:
    """Gives notices."""
    changes: dict[Cohort, list[Extension]] = {cohort: [] for cohort in cohorts}
    for seats in rows:
        left = allowed
        for seat in seats.values():
            left -= (days := seat.days_worth_spending(left))
            if days and seat.extension(days) != seat.given:
                changes[seat.cohort].append(seat.extension(days))
            elif seat.given and not days:
                changes[seat.cohort].append(seat.given.but(lifted=True))
    for cohort, extensions in changes.items():
        if extensions:
            cohort.log.record(AUTHOR, "Spent slip days", extensions)
            whose = counted(len(extensions), "student")
            yield f"The slip days of {whose} changed in {cohort.folder}. Import its grades again."
        write_outputs(cohort)  # even with no change, as a run may have been stopped just here
        if allowed and not cohort.policy.due:
            yield f"{cohort.folder} has no `due`, so no slip days are spent there."


def _gradebook(term: TermBook) -> bytes:
    sums = ("total", "out_of", "final_so_far", "percent_so_far", "slip_days_used", "notes")
    rows: list[list[Cell]] = [["name", "student", *term.columns, *sums]]
    for each in term.transcripts:
        cells = (seat.shown if seat else "missing" for seat in each.seats.values())
        whole = each.so_far if each.is_final else (None, None)
        so_far = each.so_far[0] if each.final else None, each.percent, each.days
        notes = " ".join(each.concerns(term.rules))
        rows.append([each.student.name, each.student.id, *cells, *whole, *so_far, notes])
    return render(rows)
