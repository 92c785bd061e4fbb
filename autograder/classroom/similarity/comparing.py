"""The similarity step of a run: the class, the reference, and the folders of --compare."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.results import Fingerprints, Texts
from autograder.classroom.model.store import Store
from autograder.classroom.names import digest
from autograder.classroom.similarity.blocks import matching_blocks
from autograder.classroom.similarity.fingerprints import fingerprints_of, given_sources, own_prose
from autograder.classroom.similarity.leads import Author, Lead, LeadKind, Medium, Similarity
from autograder.classroom.similarity.outside import OutsideReader
from autograder.classroom.similarity.search import find_leads
from autograder.course.assignment import Assignment
from autograder.loading.functions import skim
from autograder.text import counted, decode, printable

REFERENCE = "The reference and the model answers"
STORED = TypeAdapter(Similarity)


def compare_class(
    assignment: Assignment,
    cohort: Cohort,
    folders: Sequence[Path],
    skipped: Collection[Path],
    salt: str,
) -> Similarity:
    """`salt` changes whenever stored fingerprints would."""
    store, works = cohort.store, {}
    for each in cohort.standings():
        id, work = each.student.id, each.regraded or each
        if work.summary.has_score and cohort.team(id)[0] == id:  # a group is one author
            works[Author(each.student.label, work.key, id)] = work.summary.fingerprints
    reader, counts = OutsideReader(assignment, skipped), {}
    for label, folder in _labelled(folders).items():
        before = len(works)
        for name, files in reader.works(folder, label):
            key = digest(salt, files)
            if not (prints := store.outside_prints(key)) and (texts := reader.texts(name, files)):
                prints = _keep(assignment, texts, key, store)
            if prints:
                works[Author(name, key)] = prints
        counts[label] = len(works) - before
    texts = reference_texts(assignment)
    key = digest(salt + texts.model_dump_json(), {})
    reference = {
        Author(REFERENCE, key): store.outside_prints(key) or _keep(assignment, texts, key, store)
    }
    found = find_leads(works, reference)
    for lead in found.leads:
        if lead.kind is LeadKind.LIBRARY:
            lead.defines = _defined(lead, store, given_sources(assignment))
    found.folders, found.unread = counts, reader.unread
    found.outside_keys = [author.key for author in (*works, *reference) if not author.student]
    store.remember("similarity", STORED.dump_python(found, mode="json"))
    return found


def last_comparison(cohort: Cohort) -> Similarity:
    """Less the leads of those who have left the class since."""
    found = STORED.validate_python(cohort.store.recall("similarity", {}))
    found.leads = [each for each in found.leads if set(each.students) <= cohort.students.keys()]
    return found


def notices_of(found: Similarity) -> list[str]:
    texts = [
        f"--compare {label}: no Python file, notebook or text was found in it."
        for label, count in found.folders.items()
        if not count
    ]
    if found.unread:
        files = counted(len(found.unread), "file")
        texts.append(f"--compare: {files} could not be read. The similarity page says why.")
    return texts


def texts_of(author: Author, store: Store) -> Texts:
    if not author.student:
        return store.outside_texts(author.key)
    details, summary = store.details(author.key), store.summary(author.key)
    if not (details and summary):  # a run has just replaced it
        return Texts()
    return Texts(code=details.sources, prose=own_prose(summary.write_ups))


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


def _keep(assignment: Assignment, texts: Texts, key: str, store: Store) -> Fingerprints:
    prints = fingerprints_of(assignment, texts)
    store.put_outside(key, prints, texts)
    return prints


def _defined(lead: Lead, store: Store, given: tuple[str, ...]) -> list[str]:
    """The functions and classes in which the first two holders match."""
    names: list[str] = []
    match = lead.matches[0]
    for part in (each for each in match.parts if each.medium is Medium.CODE):
        first = texts_of(lead.first, store).code[part.first]
        blocks = matching_blocks(first, texts_of(match.author, store).code[part.second], given)
        matched = {at + 1 for own, _ in blocks for at in own}
        for each in skim(first):
            if not matched.isdisjoint(range(each.first_line + 1, each.last_line + 1)):
                names.append(each.name)
    return list(dict.fromkeys(names))
