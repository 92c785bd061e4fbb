"""Rewriting an earlier version's cache and log as today's log and attempts."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from autograder.classroom.batch.record import check_score, digests_of
from autograder.classroom.database import Damaged, explained
from autograder.classroom.dates import lms_time
from autograder.classroom.gradebook import GRADEBOOK, Figures, Ledger
from autograder.classroom.marking.mark_files import BACKUPS, back_up
from autograder.classroom.model import decisions as kinds
from autograder.classroom.model import log as logs
from autograder.classroom.model.archive import ATTACHMENTS, Archive
from autograder.classroom.model.decisions import Attempt, Decision, Setting
from autograder.classroom.model.standing import Standing
from autograder.classroom.model.store import KEPT, STATE_FILE
from autograder.classroom.model.summaries import Details, Outcome, Summary
from autograder.classroom.names import Student, file_stem, short_hash
from autograder.errors import Refused

UNFINISHED, OLD_UPLOADS = "migrating", "inherited_uploads"  # settings
UNSEEN = "unknown"  # what a decision is about, if the old cache is gone
UNREAD = (Outcome.REFUSED, Outcome.FAULT)
Json = dict[str, Any]


@dataclass
class OldClass:
    """What the cache of an earlier version holds."""

    facts: Json = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    standings: dict[str, Standing] = field(default_factory=dict)  # only to tell what was seen
    texts: dict[str, dict[str, str]] = field(default_factory=dict)  # each one's modules and files
    released: set[tuple[str, str]] = field(default_factory=set)  # students and their holds


def upgrade(folder: Path, afresh: bool) -> None:
    """The old files go to backups/. If this is cut short, it can simply be done again."""
    log_file, cache = folder / logs.LOG_FILE, folder / STATE_FILE
    log_version, cache_version = _version(log_file), 0
    with suppress(Damaged):
        cache_version = _version(cache)
    has_old_cache = 0 < cache_version <= 3
    needs_no_log = cache_version == 1 or (has_old_cache and afresh)
    if not (log_version == 1 or (log_version == 0 and needs_no_log)):
        return
    try:
        old = _read_cache(folder) if has_old_cache else OldClass()
    except (Damaged, ValueError, LookupError, TypeError) as error:
        advice = "Put back a copy, or delete it and give the download."
        raise Refused(f"{cache} is damaged, and holds the old results. {advice}") from error
    rows = _select(log_file, "SELECT * FROM actions ORDER BY id") if log_version else []
    tags = {None, *(short_hash(f"{id} {at}", 6) for id, at, *_ in rows)}
    if not afresh and (old.facts.get("last_tag") not in tags or (folder / logs.WITNESS).exists()):
        raise Refused(f"{log_file} is an older copy: it lacks decisions. {logs.IF_LOST}")
    try:
        undone = {row[4] for row in rows}
        kept = (each for row in rows if row[0] not in undone for each in json.loads(row[5]))
        old.released = {(e["student"], e["hold"]) for e in kept if e["kind"] == "release"}
        actions = [(*row[:5], list(_converted(json.loads(row[5]), old))) for row in rows]
    except (ValueError, LookupError, TypeError) as error:
        raise Damaged(f"{log_file} is damaged. {logs.IF_LOST}") from error
    totals = {id: each["total"] for id, each in old.facts.get("standings", {}).items()}
    ticked = list(_ticked(old.facts.get("snapshot", {}), old))
    old.decisions.append(Setting(option=UNFINISHED, value={"totals": totals, "ticked": ticked}))
    now, what = datetime.now(UTC).isoformat(), "Took over the results of an earlier version"
    actions.append((len(rows) + 1, now, logs.RUN, what, None, old.decisions))
    if (folder / GRADEBOOK).is_file():  # for the totals as they were, and anything typed into it
        back_up(folder, GRADEBOOK, (folder / GRADEBOOK).read_bytes())
    if old.facts:
        _write_ledger(folder, old.facts)
    _replace_log(log_file, actions)
    for path in folder.glob(f"{STATE_FILE}*"):
        set_aside(path)


def set_aside(path: Path) -> None:
    (backups := path.parent / BACKUPS).mkdir(exist_ok=True)
    path.replace(backups / f"old-{datetime.now():%Y%m%d-%H%M%S}-{path.name.lstrip('.')}")


def _select(path: Path, statement: str) -> list[Any]:
    with explained(path, logs.IF_LOST), closing(sqlite3.connect(path)) as db:
        return db.execute(statement).fetchall()


def _version(path: Path) -> int:
    return _select(path, "PRAGMA user_version")[0][0] if path.exists() else 0


def _replace_log(path: Path, actions: list[tuple[Any, ...]]) -> None:
    """Each action keeps its ID and time, by which the codes in the sheets name it."""
    new, link = path.with_name(f".{path.name}.partial"), ""
    new.unlink(missing_ok=True)
    with explained(new, ""), closing(sqlite3.connect(new)) as db, db:
        db.executescript(f"{logs.SCHEMA}; PRAGMA user_version = {logs.VERSIONS[-1]}")
        for *values, decisions in actions:
            values.append(kinds.codec().dump_json(decisions).decode())
            link = logs.chained(link, values)
            db.execute("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?)", [*values, link])
    if path.exists():
        (path.parent / BACKUPS).mkdir(exist_ok=True)
        (path.parent / BACKUPS / f"old-{path.name}").write_bytes(path.read_bytes())
    new.replace(path)


def _write_ledger(folder: Path, facts: Json) -> None:
    """Of the files that may be removed. Students' documents are not, as there is no other copy.

    Nor are the upload files of 0.3.0, which kept no route to the LMS by which to make them again.
    """
    files = [name for name in facts.get("files", []) if not name.startswith(ATTACHMENTS)]
    files = [name for name in files if "snapshot" in facts or "/" in name]
    figures = TypeAdapter(dict[str, Figures]).validate_python(facts.get("standings", {}))
    Ledger(files=files, figures=figures).write(folder)


def _read_cache(folder: Path) -> OldClass:
    path = folder / STATE_FILE
    stored = _select(path, "SELECT * FROM facts")
    old = OldClass({name: json.loads(value) for name, value in stored})
    records = {key: rest for key, *rest in _select(path, "SELECT * FROM records")}
    snapshot, uploads, digests = old.facts.get("snapshot", {}), {}, {}
    if not snapshot:
        old.decisions += _settings_of_0_3(folder, old.facts)
    for each in snapshot.get("students") or _students_of_0_3(folder, old.facts):
        id, (summary, details) = each["id"], records.get(each["key"], (None, ""))
        result = json.loads(summary) if summary else each["summary"]
        uploads[id] = _inherit(folder, old, each, result, details)
        digests[uploads[id]] = each.get("upload", "")
    if uploads:
        lms = {"system": snapshot.get("system", ""), "route": snapshot.get("route", {})}
        old.decisions.append(kinds.Delivery(number=1, source="", uploads=uploads, **lms))
    old.decisions.append(Setting(option=OLD_UPLOADS, value=digests))
    old.decisions.append(Setting(option="last_download", value=1 if uploads else 0))
    return old


def _inherit(folder: Path, old: OldClass, listed: Json, stored: Json, details: str) -> str:
    """Gives the ID of the student's attempt, if they have one."""
    id, team = listed["id"], listed.get("team", "")
    known = {"full_name": listed["name"], "aliases": listed.get("aliases", ()), "team": team}
    old.decisions.append(kinds.KnownStudent(student=id, **known))
    old.standings[id] = Standing(Student(id, id), None, Summary(outcome=Outcome.ABSENT))
    if stored["outcome"] == Outcome.ABSENT:
        return ""
    stored.setdefault("fingerprints", {"outputs": stored.get("outputs", {})})
    summary = Summary.model_validate(stored)
    name = short_hash(repr(["inherited", team, "" if team else id, listed.get("upload")]), 12)
    given = {key: listed[key] for key in ("submitted", "late", "notes", "flags") if key in listed}
    attempt = Attempt(student=id, id=name, download=1, team=team, is_inherited=True, **given)
    if summary.has_score:
        result = Details.model_validate_json(details)
        summary.checks = [check_score(row) for row in result.result.rows]
        summary.digests = digests_of(summary, result)
        parts = {"summary": summary.model_dump_json(), "details": result.model_dump_json()}
        key = KEPT + Archive(folder).keep({part: text.encode() for part, text in parts.items()})
        kept = kinds.Published(student=id, attempt=name, key=key, outline="", is_fixed=True)
        old.decisions.append(kept)
        old.texts[id] = result.excerpts | result.sources
    else:
        attempt = attempt.but(unread=summary.outcome, cause=summary.cause)
    old.decisions.append(attempt)
    answers = {f"Q{id}": each.digest for id, each in summary.write_ups.answers.items()}
    old.standings[id] = Standing(Student(id, id), attempt, summary, answers=answers)
    return name


def _ticked(snapshot: Json, old: OldClass) -> Iterator[tuple[str, str]]:
    """The students and questions whose final answers met every criterion of that time."""
    for question, marking in snapshot.get("rubric", {}).get("questions", {}).items():
        tied = [each["answers"] for each in marking["criteria"] if each["points"] > 0]
        for id, standing in old.standings.items() if tied and all(tied) else ():
            answer = standing.summary.write_ups.answers.get(question)
            right = {key for key, f in (answer.finals if answer else {}).items() if f.is_right}
            if all(map(right.issuperset, tied)):
                yield id, f"Q{question}"


def _converted(decisions: list[Json], old: OldClass) -> Iterator[Decision]:
    """0.4.0 applied each decision to the student's latest work, so that is what it is about."""
    for each in decisions:
        student, kind = each["student"], each["kind"]
        standing = old.standings.get(student)
        if kind == "override":
            yield from _overrides(each, standing, old)
        elif kind == "bonus":
            yield kinds.Bonus(**each, id=short_hash(each["reason"], 8))
        elif kind == "release":
            holds = standing.summary.holds if standing else []
            is_all = each["hold"] in holds and all((student, h) in old.released for h in holds)
            about = standing.attempt_id if standing and is_all else UNSEEN
            yield kinds.Release(student=student, about=about)
        else:
            yield from kinds.codec().validate_python([each])


def _overrides(each: Json, standing: Standing | None, old: OldClass) -> Iterator[Decision]:
    """An override, credit and a comment had one name, so each of them ended the others."""
    student, question, check, code = itemgetter("student", "question", "check", "code")(each)
    about = standing.about(question, check) if standing else UNSEEN if student else ""
    if code:
        modules = old.facts.get("snapshot", {}).get("manifest", {}).get("modules", {})
        file = next((name for name in modules if question in modules[name]), question)
        about = about if code == short_hash(old.texts.get(student, {}).get(file, ""), 12) else code
    is_lifted, points = each["points"] is None, each["points"] or 0
    on = {"student": student, "question": question, "about": about}
    yield kinds.Override(
        **on, check=check, points=points, reason=each["reason"], lifted=is_lifted or bool(code)
    )
    if student and question and not check:
        yield kinds.PartCredit(**on, points=points, lifted=is_lifted or not code)
        yield kinds.Remark(**on, text=each["reason"], lifted=is_lifted or not code)


def _settings_of_0_3(folder: Path, facts: Json) -> Iterator[Decision]:
    yield Setting(option="assignment", value=facts.get("assignment"))
    for option, value in facts.get("settings", {}).items():
        is_path = value and option != "column"
        yield Setting(option=option, value=_own(folder, value) if is_path else value)
    for student, full_name in facts.get("students", {}).items():
        yield kinds.KnownStudent(student=student, full_name=full_name)


def _own(folder: Path, stored: str) -> str:
    """Paths were stored whole. If the folder was moved or copied, its own file is meant."""
    path = Path(stored)
    if path.is_relative_to(folder.resolve()):
        return path.relative_to(folder.resolve()).as_posix()
    for parent in path.parents:
        inner = path.relative_to(parent)
        if (folder / inner).is_file() and (not parent.exists() or (parent / STATE_FILE).exists()):
            return inner.as_posix()
    return stored


def _students_of_0_3(folder: Path, facts: Json) -> Iterator[Json]:
    """It kept no times of hand-in, but its reports state them."""
    for id, each in facts.get("standings", {}).items():
        report = folder / "reports" / f"{file_stem(id)}.html"
        page = report.read_text("utf-8", "replace") if report.exists() else ""
        said = re.search(r"<p[^>]*>Due \d[^<]*", page)
        lines = said[0] if said else ""
        time = re.search(r"Handed in (\d+ \w+ \d{4}, \d\d:\d\d) (UTC(?:[+-]\d\d:\d\d)?)?", lines)
        submitted = lms_time(time[1]) if time else None  # in the policy's zone, unless it says
        if time and time[2]:
            offset = time[2].removeprefix("UTC") or "Z"
            submitted = lms_time(f"{submitted:%Y-%m-%d %H:%M} {offset}")
        late = "Handed in on time." not in lines if lines and not time else None
        cause = "It could not be read." if each["status"] in UNREAD else ""
        summary = {"outcome": each["status"], "cause": cause}
        yield {**each, "id": id, "summary": summary, "submitted": submitted, "late": late}
