"""Students whose function fails in the same way, to be reviewed together."""

import re
from dataclasses import dataclass

from flask import Blueprint, abort, request, url_for
from werkzeug.wrappers import Response

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import PartCredit, Remark
from autograder.classroom.model.summaries import CheckScore, Details
from autograder.classroom.names import short_hash
from autograder.classroom.site.live.site import live, see, typed_number
from autograder.course.manifest import Manifest
from autograder.errors import Refused
from autograder.loading.functions import functions_in
from autograder.result import Row, Status

routes = Blueprint("failures", __name__)


@dataclass
class FailingGroup:
    id: str
    question: str  # a function, an output file or the typed answers
    failed: list[CheckScore]
    score: float
    authors: list[str]

    def description(self, cohort: Cohort) -> str:
        first = self.failed[0]
        if first.unloadable or first.timed_out:
            return "The module does not load." if first.unloadable else "It runs out of time."
        made = cohort.summary(self.authors[0]).mistakes
        hints = (
            each.hint
            for each in cohort.paper.mistakes
            if each.name in made and each.target == self.question
        )
        return next(hints, "") or f"Fails: {'; '.join(check.title for check in self.failed)}."

    def version(self, cohort: Cohort) -> str:
        """It changes when any member hands in other work."""
        return short_hash(repr([cohort.standing(author).key for author in self.authors]), 12)

    def last_credit(self, cohort: Cohort) -> tuple[list[str], float | None, str]:
        """The students, points and comment that were saved last. At first it is for all."""
        entries = [
            entry
            for standing in map(cohort.standing, self.authors)
            for entry in cohort.log.in_force(Remark, standing.student.id)
            if entry.decision in standing.remarks and entry.decision.question == self.question
        ]
        if not entries:
            return self.authors, None, ""
        last = max(entries, key=lambda each: each.order)
        points = (each.points for each in last.action.decisions if isinstance(each, PartCredit))
        students = [each.decision.student for each in entries if each.action is last.action]
        return students, next(points, None), last.decision.text

    def reviewed(self, cohort: Cohort) -> int:
        """How many of them staff have given credit, a comment or an override."""
        return sum(
            self.question in {c.question for c in s.changes} | {r.question for r in s.remarks}
            for s in map(cohort.standing, self.authors)
        )


def failing_groups(cohort: Cohort) -> dict[str, FailingGroup]:
    """By ID, with the largest first. A group of students who handed in together counts once."""
    groups: dict[str, FailingGroup] = {}
    for student in cohort.students:
        summary = cohort.summary(student)
        if not summary.has_score or cohort.team(student)[0] != student:
            continue
        failed: dict[str, list[CheckScore]] = {}
        for check in summary.checks:
            if check.status is Status.FAILED and check.target in summary.scores:
                failed.setdefault(check.target, []).append(check)
        for target, checks in failed.items():
            score = summary.scores[target]
            id = short_hash(repr([target, score, [(c.title, c.failure) for c in checks]]), 16)
            group = groups.setdefault(id, FailingGroup(id, target, checks, score, []))
            group.authors.append(student)
    return dict(sorted(groups.items(), key=lambda item: (-len(item[1].authors), item[0])))


def source_of(group: FailingGroup, details: Details, manifest: Manifest) -> list[tuple[int, str]]:
    """The numbered lines of the function and its helpers, or else of the whole file."""
    file = manifest.module_of.get(group.question, group.question)
    text = {**details.excerpts, **details.sources}.get(file, "").rstrip()
    lines = list(enumerate(text.split("\n"), start=1)) if text else []
    functions = functions_in(text)
    if group.question not in functions or any(check.unloadable for check in group.failed):
        return lines
    names, shown = [group.question], []
    for name in names:
        body = lines[functions[name].first_line - 1 : functions[name].last_line]
        shown += body
        words = {word for _, line in body for word in re.findall(r"\w+", line)}
        used = words & functions.keys()
        used |= {f"{name.partition('.')[0]}.{word}" for word in words} & functions.keys()
        names += sorted(used - {*names, *manifest.module_of, *manifest.defined_in})
    return shown


@routes.get("/failures")
def failures() -> str:
    return live.page("live/failures.html", groups=list(live.site.kept(failing_groups).values()))


@routes.get("/failures/<id>")
def group_page(id: str) -> str:
    cohort, group, sources, failed = live.cohort, _group(id), [], list[Row]()
    for author in group.authors:
        if details := cohort.details(author):
            lines = source_of(group, details, cohort.paper.manifest)
            sources.append((cohort.standing(author), lines))
            rows = (row for row in details.result.rows if row.target == group.question)
            failed = failed or [row for row in rows if row.status is Status.FAILED]
    with cohort.lock:
        rival = live.site.queues.open(live.marker, id)
    return live.page("live/group.html", group=group, sources=sources, failed=failed, rival=rival)


@routes.post("/failures/<id>")
def credit(id: str) -> Response:
    group, form = _group(id), request.form
    chosen = sorted(set(group.authors) & set(form.getlist("student")))
    if form["seen"] != group.version(live.cohort):
        raise Refused("Newer work has been graded. Reload the page to read it.")
    points = typed_number(form["points"], "Credit") if form["points"].strip() else None
    if points is not None and points < group.score:
        raise Refused(f"Credit cannot be less than the {group.score:g} that the checks gave.")
    live.did(live.staff.credit(chosen, group.question, points, form["comment"]))
    return next_group(id)


@routes.get("/failures/<id>/next")
def next_group(id: str) -> Response:
    groups = list(live.site.kept(failing_groups).values())
    with live.cohort.lock:
        for group in groups[groups.index(_group(id)) + 1 :]:
            if not (group.reviewed(live.cohort) or live.site.queues.rival(live.marker, group.id)):
                return see(url_for(".group_page", id=group.id))
    return see(url_for(".failures"))


def _group(id: str) -> FailingGroup:
    return live.site.kept(failing_groups).get(id) or abort(404)
