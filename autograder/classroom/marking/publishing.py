"""Publishing results, and keeping them from falling until staff accept a regrade."""

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Decision, Published, Setting
from autograder.classroom.model.log import RUN, Action
from autograder.classroom.model.standing import Standing
from autograder.errors import Refused
from autograder.text import counted


def publish(cohort: Cohort, who: str, published: bool) -> Action:
    """The results are kept by whoever next writes the files, before any of those shows them."""
    if published == cohort.published:
        raise Refused(f"The results are {'already' if published else 'not'} published.")
    what = "Published the results" if published else "Took back the publication"
    return cohort.log.record(who, what, [Setting(option="published", value=published)])


def keep_published(cohort: Cohort) -> None:
    """Also for work that has come since the publication, and results that have risen."""
    kept = []
    for each in cohort.standings() if cohort.published else ():
        if each.summary.has_score and not each.is_as_published:
            old = cohort.log.current(Published, each.student.id, each.attempt_id)
            if not old or old.outline != each.summary.outline:
                kept.append(_published(cohort, each))
    if kept:
        cohort.log.record(RUN, f"Kept {counted(len(kept), 'published result')}", kept)


def can_be_regraded(cohort: Cohort) -> list[Standing]:
    """Those whose published result counts, and whom today's checks give another."""
    return [s for s in cohort.standings() if s.regraded and s.regraded.summary.has_score]


def accept_regrade(cohort: Cohort, who: str) -> Action:
    """Let today's results count in place of the published ones, even where they are lower."""
    standings, decisions = can_be_regraded(cohort), list[Decision]()
    for each in standings:
        regraded = cohort.snapshot.keys[each.student.id]
        old = cohort.log.decided(Published, each.student.id)
        decisions += [one.but(lifted=True) for one in old if one.attempt in regraded]
        if cohort.published and each.regraded and not each.regraded.is_as_published:
            decisions.append(_published(cohort, each.regraded))
    if not decisions:
        raise Refused("There is nothing to accept: today's checks give nobody another score.")
    what = f"Accepted today's results for {counted(len(standings), 'student')}"
    return cohort.log.record(who, what, decisions)


def _published(cohort: Cohort, standing: Standing) -> Published:
    key, outline = cohort.store.keep_for_good(standing.key), standing.summary.outline
    return Published(
        student=standing.student.id, attempt=standing.attempt_id, key=key, outline=outline
    )
