"""The similarity step of a run: the class, the reference, and the folders of --compare."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.store import Store
from autograder.classroom.model.summaries import Details, Fingerprints, Record, Summary, Texts
from autograder.classroom.names import digest
from autograder.classroom.settings import Options
from autograder.classroom.similarity.fingerprints import fingerprints_of, own_prose
from autograder.classroom.similarity.leads import Author, Lead, LeadKind, Medium, Similarity
from autograder.classroom.similarity.outside import OutsideReader
from autograder.classroom.similarity.passages import matching_blocks
from autograder.classroom.similarity.search import Works, find_leads
from autograder.course.assignment import Assignment
from autograder.loading.functions import skim
from autograder.text import counted, decode, printable

REFERENCE = "The reference and the model answers"
CLOSE_PAIRS_LISTED = 500
STORED = TypeAdapter(Similarity)


def compare_class(assignment: Assignment, cohort: Cohort, options: Options, salt: str) -> list[str]:
    """Gives the keys of the works from outside the class. `salt` changes as fingerprints do."""
    store, reader = cohort.store, OutsideReader(assignment, [options.out, options.download])
    works, found = dict[Author, Fingerprints](), Similarity()

    def prints_of(label: str, key: str, read: Callable[[], Texts | None]) -> Works:
        if not (kept := store.summary(key)) and (texts := read()):
            kept = Summary(fingerprints=fingerprints_of(assignment, texts))
            store.put(key, Record(kept, texts.model_dump_json()))
        return {Author(label, key): kept.fingerprints} if kept else {}

    for each in cohort.standings():
        id, work = each.student.id, each.regraded or each
        if work.summary.has_score and cohort.team(id)[0] == id:  # a group is one author
            works[Author(each.student.label, work.key, id)] = work.summary.fingerprints
    for label, folder in _labelled(options.compare).items():
        before = len(works)
        for name, files in reader.works(folder, label):
            works |= prints_of(name, digest(salt, files), partial(reader.texts, name, files))
        found.folders[label] = len(works) - before
    staffs = reference_texts(assignment)
    reference = prints_of(REFERENCE, digest(salt + staffs.model_dump_json(), {}), lambda: staffs)
    leads = find_leads(works, reference)
    pairs = [lead for lead in leads if lead.kind is LeadKind.CLOSE]
    found.leads = [e for e in leads if e.kind is not LeadKind.CLOSE] + pairs[:CLOSE_PAIRS_LISTED]
    found.pairs_left_out, found.unread = len(leads) - len(found.leads), reader.unread
    for lead in (each for each in leads if each.kind is LeadKind.LIBRARY):
        lead.defines = list(dict.fromkeys(_defined(lead, store, cohort.paper.given_sources)))
    store.remember("similarity", STORED.dump_python(found, mode="json"))
    cohort.snapshot.notices += _notices(found)
    return [author.key for author in (*works, *reference) if not author.student]


def last_comparison(cohort: Cohort) -> Similarity:
    """Less the leads of those who have left the class since."""
    found = STORED.validate_python(cohort.store.recall("similarity", {}))
    found.leads = [each for each in found.leads if set(each.students) <= cohort.students.keys()]
    return found


def _notices(found: Similarity) -> Iterator[str]:
    for label, count in found.folders.items():
        if not count:
            yield f"--compare {label}: no Python file, notebook or text was found in it."
    if found.unread:
        files = counted(len(found.unread), "file")
        yield f"--compare: {files} could not be read. The similarity page says why."


def texts_of(author: Author, store: Store) -> Texts:
    summary, details = store.summary(author.key), store.part(author.key, "details")
    if not (summary and details):  # a run has just replaced it
        return Texts()
    if not author.student:
        return Texts.model_validate_json(details)
    code = Details.model_validate_json(details).sources
    return Texts(code=code, prose=own_prose(summary.write_ups))


def _labelled(folders: Sequence[Path]) -> Mapping[str, Path]:
    """By name, with as many of the folders above as it takes to tell them apart."""
    paths = list(dict.fromkeys(folder.resolve() for folder in folders))
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    return {printable("/".join(path.parts[-depth:])): path for path in paths}


def reference_texts(assignment: Assignment) -> Texts:
    files, questions = assignment.solution.files, assignment.solution.rubric.questions
    return Texts(
        code={name: decode(files[name]) for name in assignment.manifest.modules},
        prose={f"Q{id}": marking.model_answer for id, marking in questions.items()},
    )


def _defined(lead: Lead, store: Store, given: tuple[str, ...]) -> Iterator[str]:
    """The functions and classes in which the first two holders match."""
    first, second = (texts_of(author, store).code for author in lead.authors[:2])
    for part in (each for each in lead.matches[0].parts if each.medium is Medium.CODE):
        blocks = matching_blocks(first[part.first], second[part.second], given)
        matched = {at + 1 for own, _ in blocks for at in own}
        for each in skim(first[part.first]):
            if not matched.isdisjoint(range(each.first_line + 1, each.last_line + 1)):
                yield each.name
