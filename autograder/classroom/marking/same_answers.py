"""Telling when an answer or a function is one that staff have seen, though its digest is another.

Decisions are stored by the digest. It changes when the grader reads the same files in another way,
and when a document is saved again. An `Alias` then lets the answer go by the digest that it had.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autograder.classroom.model import decisions as kinds
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Alias, Attempt, Mark, Published
from autograder.classroom.model.log import RUN
from autograder.classroom.model.standing import known_as
from autograder.classroom.model.summaries import Summary, WrittenAnswer
from autograder.classroom.writeups.markdown import NOTICE
from autograder.classroom.writeups.previews import Previews
from autograder.reports.prose import as_typed
from autograder.text import counted

Keys = Mapping[str, Mapping[str, str]]  # of results, by student and attempt


@dataclass
class Version:
    """One student's answer to one question, in one result."""

    digest: str  # by which decisions know it
    answer: WrittenAnswer
    texts: Mapping[str, str]  # of the write-ups that it shows whole

    @property
    def typed(self) -> list[str]:
        answer = self.answer
        texts = [answer.text] if answer.text or answer.is_blank else []
        texts = texts or [self.texts[name] for name in answer.whole]
        texts += (f"{key} = {final.typed}" for key, final in answer.finals.items())
        return " ".join(texts).split()

    def words(self, previews: Previews) -> list[str]:
        """All that a marker reads. A page or a picture is one word, which changes as it does."""
        words = self.typed
        for link in self.answer.documents:
            preview = previews.of(link)
            for block in preview.blocks:
                words += (word for word in as_typed(block.text).split() if word.strip("`"))
                words += [f"[image:{block.jpeg[:8]}]"] * bool(block.jpeg)
            if preview.problem or preview.is_cut or any(NOTICE in b.text for b in preview.blocks):
                words.append(f"[file:{link.file[:8]}]")
        return words


def versions_of(cohort: Cohort, student: str, question: str) -> list[Version]:
    """In each of the student's attempts, as it was published and as it is read today."""
    kept = (each.key for each in cohort.log.decided(Published, student))
    summaries = map(cohort.result, [*kept, *cohort.snapshot.keys.get(student, {}).values()])
    return [_version(cohort, student, question, each) for each in summaries if each.has_score]


def _version(cohort: Cohort, student: str, question: str, summary: Summary) -> Version:
    answer = summary.write_ups.answers[cohort.paper.written[question].id]
    digest = known_as(cohort.log, [student], question, answer.digest)
    return Version(digest, answer, summary.write_ups.texts)


def recognise_files_read_anew(cohort: Cohort, former: Keys) -> None:
    """`former` has the keys of the last run's results."""
    aliases = (a for id in cohort.students for a in _read_anew(cohort, id, former.get(id, {})))
    _record(cohort, list(aliases))


def _read_anew(cohort: Cohort, student: str, former: Mapping[str, str]) -> Iterator[Alias]:
    log, keys = cohort.log, cohort.snapshot.keys.get(student, {})
    attempts = [each for each in keys if keys[each] != former.get(each)]
    attempts = [each for each in attempts if cohort.result(keys[each]).has_score]
    decided, counting = _decided(cohort, student), cohort.standing(student).attempt_id
    names: dict[tuple[str, str], list[str]] = {}  # what each of today's answers was known as
    for attempt in sorted(attempts, key=lambda each: each != counting):
        kept = (each.key for each in log.decided(Published, student) if each.attempt == attempt)
        earlier = [s for s in map(cohort.result, [*kept, former.get(attempt, "")]) if s.has_score]
        today = cohort.result(keys[attempt])
        for name in today.digests.keys() & today.scores.keys():
            olds = (known_as(log, [student], name, s.digests.get(name, "")) for s in earlier)
            names.setdefault((name, today.digests[name]), []).extend(filter(None, olds))
        for question in cohort.paper.written:
            new = _version(cohort, student, question, today)
            found = names.setdefault((question, new.answer.digest), [])
            for old in (_version(cohort, student, question, each) for each in earlier):
                was_hidden = old.answer.is_blank and not new.answer.is_blank
                if not was_hidden and new.answer.finals.keys() <= old.answer.finals.keys():
                    found.append(old.digest)
            if not earlier and len(log.last_of_each(Attempt, student)) == 1:
                found += _marked_on_site(cohort, student, attempt, question)
    for (question, answer), found in names.items():
        now = known_as(log, [student], question, answer)
        best = max([*found, now], key=lambda digest: decided.get((question, digest), -1))
        if best != now and (question in cohort.paper.written or (question, best) in decided):
            yield Alias(student=student, question=question, answer=answer, known_as=best)


def _marked_on_site(cohort: Cohort, student: str, attempt: str, question: str) -> list[str]:
    """With the cache gone, such a mark, unlike a sheet's, is known to be of the only attempt."""
    arrival = cohort.log.history(Attempt, student, attempt)[0]
    return [
        each.decision.answer
        for each in cohort.log.in_force(Mark, student)
        if each.decision.question == question and each.order > arrival.order
        if isinstance(each.action.decisions[0], Mark) and not each.action.who.startswith(RUN)
        if not each.decision.pending
    ]


def recognise_documents_saved_again(cohort: Cohort, previews: Previews) -> None:
    """Documents are opened only where nothing else differs from an answer that has its mark."""
    aliases = []
    for each in (each.regraded or each for each in cohort.standings()):
        student, answers = each.student.id, each.summary.write_ups.answers.values()
        if not (cohort.register.attempts(student)[1:] and any(a.documents for a in answers)):
            continue
        decided = _decided(cohort, student)
        for question in {question for question, _ in decided} & cohort.paper.written.keys():
            versions = versions_of(cohort, student, question)
            marked = [old for old in versions if (question, old.digest) in decided]
            aliases += [
                Alias(
                    student=student,
                    question=question,
                    answer=new.answer.digest,
                    known_as=old.digest,
                )
                for new in versions
                if (question, new.digest) not in decided and new.answer.documents
                for old in marked
                if old.typed == new.typed and old.words(previews) == new.words(previews)
            ]
    _record(cohort, aliases)


def _decided(cohort: Cohort, student: str) -> dict[tuple[str, str], int]:
    """By question and digest, the place in the log of the last mark or judgement."""
    of_work = kinds.Remark, kinds.PartCredit, kinds.Override
    judged = (e for kind in of_work for e in cohort.log.in_force(kind, student))
    places = {(e.decision.question, e.decision.about): e.order for e in judged}
    marks = cohort.log.in_force(Mark, student)
    return places | {(e.decision.question, e.decision.answer): e.order for e in marks}


def _record(cohort: Cohort, aliases: list[Alias]) -> None:
    if aliases:
        cohort.log.record(RUN, f"Found {counted(len(aliases), 'answer')} to be as before", aliases)
