"""Matching what was handed in to what was asked for: by name, or else by what a file holds."""

import io
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.answers.entries import Reading, read_answers
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.manifest import ANSWERS_FILE, FLAG_FILE, Manifest
from autograder.errors import Refused
from autograder.result import Note
from autograder.submission.archives import is_archive
from autograder.submission.contents import (
    imported_names,
    is_blank,
    is_unstarted,
    mended_sources,
    parts_asked,
    parts_done,
    text_of,
)
from autograder.submission.from_notebooks import Notebooks, rank
from autograder.submission.naming import (
    is_named,
    kind_of,
    listed,
    mentions,
    module_name,
    nearness,
    write_up_names,
)
from autograder.submission.notebooks import (
    Cell,
    UnreadableNotebook,
    is_notebook,
    places_in_notebook,
    read_cells,
)
from autograder.submission.reading import Allowance, Files, read_archive, read_upload
from autograder.submission.slots import slots_of
from autograder.submission.unread import OUTPUT_KINDS, Gaps

KIT_FILES = ("grade.py", "conftest.py", "public.py", "handout.html", "handout.md", "handout.pdf")
ZIP_ENDING = "-submission.zip"  # of what a kit packs
MAX_ARCHIVES = 10  # opened in one upload, since even what is skipped takes time to unpack
MAX_NOTEBOOKS = MAX_HOLDS = 10
NEAR = 4  # the letters that a file's name must share with an output's, to be taken for it
EVERY_ASSIGNMENT = "all"


@dataclass
class Submission:
    files: Files
    found: dict[str, str] = field(default_factory=dict)  # name asked for -> path handed in
    ambiguous: dict[str, list[str]] = field(default_factory=dict)
    write_ups: dict[int, list[str]] = field(default_factory=dict)  # all but untouched templates
    notes: list[Note] = field(default_factory=list)
    origin: Path | None = None
    answers: dict[str, Reading] = field(default_factory=dict)  # those that are filled in
    # Why the total waits for staff: an answer is unclear, or an unread file might hold work.
    holds: list[str] = field(default_factory=list)

    def content(self, name: str) -> bytes | None:
        return self.files[self.found[name]] if name in self.found else None

    @property
    def used(self) -> Files:
        return {name: self.files[path] for name, path in self.found.items()}

    def answered(self, manifest: Manifest) -> set[str]:
        """The written questions with an answer. A document of the student's own may have any."""
        slots = slots_of(manifest)
        return {
            item.id
            for item in manifest.written
            for path in self.write_ups[item.problem]
            if f"## {item.id} (" not in (text := text_of(self.files[path]))
            or slots[f"%%written {item.id}"].read(text)
        }


def open_submission(assignment: Assignment, path: Path | Files) -> Submission:
    """Archives among the files are opened only while something is missing."""
    allowance = Allowance(assignment.manifest.limits)
    files = read_upload(path, allowance)
    for name in [name for name in files if name.endswith(ZIP_ENDING)]:
        if str(PurePosixPath(name).with_name("grade.py")) in files:
            del files[name]  # in a kit, the zip is older than the files beside it
    submission = locate(assignment, files)
    refusals: dict[str, Refused] = {}
    left = MAX_ARCHIVES
    while archives := [name for name in files if is_archive(name) and name not in refusals][:left]:
        if _is_complete(assignment, submission):
            break
        left -= len(archives)
        for name in archives:
            try:
                inner = read_archive(io.BytesIO(files[name]), name, allowance)
            except Refused as refusal:
                refusals[name] = refusal
            else:
                del files[name]
                files |= {f"{name}/{path}": content for path, content in inner.items()}
        submission = locate(assignment, files)
    if refusals and submission.found.keys().isdisjoint(assignment.manifest.modules):
        raise next(iter(refusals.values()))
    submission.notes += [Note(text=f"Left unopened: {refusal}") for refusal in refusals.values()]
    submission.origin = path if isinstance(path, Path) else None
    return submission


def _is_complete(assignment: Assignment, submission: Submission) -> bool:
    has_write_ups = all(submission.write_ups.values())
    has_flag = FLAG_FILE in submission.found or not assignment.manifest.flag
    return has_write_ups and has_flag and not Gaps(assignment, submission.used, {}).lacking


def locate(assignment: Assignment, files: Files) -> Submission:
    if not any(".ipynb" in path.lower() for path in files):  # one may have been renamed
        files = {f"{p}.ipynb" if is_notebook(p, c) else p: c for p, c in files.items()}
    mended, notes = mended_sources(files)
    manifest, submission = assignment.manifest, Submission(files := files | mended, notes=notes)
    cells: dict[str, list[Cell]] = {}  # of the notebooks that can be read, the likeliest first
    paths = [path for path, content in files.items() if is_notebook(path) and content.strip()]
    for path in sorted(paths, key=lambda path: (rank(assignment, path), path))[:MAX_NOTEBOOKS]:
        try:
            cells[path] = read_cells(path, files[path])
        except UnreadableNotebook as error:
            notes.append(Note(text=f"{path} was not read. {error}"))
    (notebooks := Notebooks(assignment, files, cells)).add_other_files()
    own = _find_files(assignment, submission)
    for name in manifest.modules if notebooks.cells else ():
        if name not in submission.ambiguous:
            paths = notebooks.add_module(name, submission.found.pop(name, None))
            if len(paths) > 1:
                submission.ambiguous[name] = paths
            elif paths:
                submission.found[name] = paths[0]
    notes += [Note(text=text) for text in notebooks.notes]
    typed = text_of(submission.content(ANSWERS_FILE) or b"")
    submission.answers = read_answers(typed, manifest.answers, places_in_notebook(typed))

    tied = {path for paths in submission.ambiguous.values() for path in paths}
    graded = {*submission.used.values(), b""}
    holds = [
        f"{listed(paths)} could each be {name}, so none was graded."
        for name, paths in submission.ambiguous.items()
        if name != FLAG_FILE
    ]
    holds += dict.fromkeys(notebooks.holds)
    spare = {path: files[path] for path in own - tied if files[path] not in graded}
    if spare or cells:
        gaps = Gaps(assignment, submission.used, spare)
        holds += gaps.in_files(cells, not all(submission.write_ups.values()))
        holds += gaps.in_cells(
            {p: cells[p] for p in cells if p not in tied}, submission.answered(manifest)
        )
    submission.holds = holds[:MAX_HOLDS] + [
        each.complaint
        for key, each in submission.answers.items()
        if each.cause == "unclear" and key in manifest.required_answers
    ]
    return submission


def _find_files(assignment: Assignment, submission: Submission) -> set[str]:
    """Gives the paths of the student's own files, write-ups aside."""
    manifest, files = assignment.manifest, submission.files
    for number, template in manifest.write_ups.items():
        given = {path for name in write_up_names(template) for path in _named(name, files)}
        blank = assignment.blanks[template]
        submission.write_ups[number] = sorted(p for p in given if not is_blank(files[p], blank))
    wanted = [name for name in manifest.hand_in if name not in manifest.write_ups.values()]
    named = {name: _named(name, files) for name in wanted}
    if manifest.answers and not manifest.required_answers:  # answers.txt may well be a write-up
        named[ANSWERS_FILE] = [path for path in named[ANSWERS_FILE] if kind_of(path) == ".toml"]
    claimed = {path for paths in named.values() for path in paths}
    written = {path for paths in submission.write_ups.values() for path in paths}
    own = {
        path: content
        for path, content in files.items()
        if path not in written and (path in claimed or not _is_given(assignment, path, content))
    }
    others = {path: content for path, content in own.items() if path not in claimed}
    for name, paths in named.items():
        if all(is_unstarted(assignment, name, files[path]) for path in paths):
            if name in manifest.outputs:
                paths = _with_near_name(assignment, name, others) or paths
            else:
                paths = _with_parts(assignment, name, own, claimed) or paths
        _choose(assignment, submission, name, paths)
    return set(own)


def _named(name: str, files: Files) -> list[str]:
    return sorted(path for path in files if is_named(path, name))


def _is_given(assignment: Assignment, path: str, content: bytes) -> bool:
    """Whether it came with the kit, and so is none of the student's work."""
    return (
        PurePosixPath(path).parent.name in ("checks", "figures")
        or PurePosixPath(path).name in assignment.data.files
        or any(is_named(path, name) for name in (*assignment.manifest.provided, *KIT_FILES))
        or content in assignment.data.files.values()
        or any(is_blank(content, blank) for blank in assignment.blanks.values())
    )


def _with_parts(assignment: Assignment, name: str, own: Files, claimed: set[str]) -> list[str]:
    """The files that have the most of a module's functions, or of the answers."""
    asked = parts_asked(assignment, name)
    kinds = (".toml", ".txt") if name == ANSWERS_FILE else (".py", ".py.txt")
    counts = {}
    for path, content in own.items():
        if asked and path.lower().endswith(kinds):
            done = len(parts_done(assignment, name, content))
            # Another module may well have one helper of such a name.
            enough = min(2, len(asked)) if path in claimed else 1
            if done >= enough and module_name(name) not in imported_names(content):
                counts[path] = done
    most = max(counts.values(), default=0)
    return sorted(path for path in counts if counts[path] == most)


def _with_near_name(assignment: Assignment, name: str, others: Files) -> list[str]:
    """The files whose names are nearer to this output's than to any other's."""
    rivals = [output for output in assignment.manifest.outputs if output != name]
    return sorted(
        path
        for path in others
        if kind_of(path) in OUTPUT_KINDS
        and not any(mentions(path, module) for module in assignment.manifest.modules)
        and (letters := nearness(path, name)) >= NEAR
        and all(nearness(path, rival) < letters for rival in rivals)
    )


def _choose(assignment: Assignment, submission: Submission, name: str, paths: list[str]) -> None:
    files = submission.files
    ranks = {
        path: (
            is_unstarted(assignment, name, files[path]),
            path.count("/"),
            PurePosixPath(path).name != name,
        )
        for path in paths
    }
    if not ranks:
        return
    first = min(ranks.values())
    best = [path for path in ranks if ranks[path] == first]
    if len({files[path] for path in best}) > 1 and not first[0]:
        submission.ambiguous[name] = best
        return
    submission.found[name] = chosen = best[0]
    depth = chosen.count("/")
    others = [p for p in ranks if p.count("/") <= depth and files[p] != files[chosen]]
    if chosen != name or others:
        ignored = f", and not {' or '.join(others[:3])}" if others else ""
        submission.notes.append(Note(text=f"Used {chosen} as {name}{ignored}."))


def find_works(course: Course, name: str, path: Path) -> dict[str, Path]:
    """What to grade as which assignment. `path` may hold a folder for each, as `solutions` does."""
    names = course.names if name == EVERY_ASSIGNMENT else [name]
    folders = {each: path / each for each in names if (path / each).is_dir()}
    if folders and not any(folder.is_symlink() for folder in folders.values()):
        loose = [entry for entry in path.iterdir() if entry.is_file() and entry.name[0] != "."]
        if name == EVERY_ASSIGNMENT or not loose:
            return folders
    if name != EVERY_ASSIGNMENT:
        return {name: path}
    for each in names:
        assignment = Assignment(course, each)
        telling = {*assignment.manifest.modules, *assignment.manifest.outputs}
        if telling & set(open_submission(assignment, path).found):
            folders[each] = path
    if not folders:
        raise Refused(f"{path} holds no file of any assignment ({', '.join(names)}).")
    return folders
