"""Following an assignment's `download.py`.

That file has `ADDRESSES`, and `prepare(arrived)`. The function gets the bytes of each download by
its file name, and returns the text of each data file by name, or raises ValueError with the cause.
"""

from pathlib import Path

from rich.console import Console

from autograder.course.assignment import Assignment
from autograder.course.downloads import store
from autograder.course.downloads.fetching import fetch, file_name, mirrored, without_password
from autograder.course.modules import Modules
from autograder.errors import GraderFault, Refused

RECIPE = "download.py"


def download(assignment: Assignment, mirror: str | None, again: bool, console: Console) -> bool:
    """Whether anything was fetched. A refusal leaves the assignment's data as they were."""
    folder = assignment.course.downloads / assignment.name
    store.recover(folder)
    # A source may change during a term, and the students' work has to meet the data that they got.
    if folder.exists() and not again:
        if store.is_as_downloaded(folder):
            return False
        raise Refused(
            f"{folder} was changed, or was not made by this command. To replace it, add --again."
        )
    path = assignment.source / RECIPE
    recipe = Modules({RECIPE: path.read_bytes()} | assignment.provided_files).module(path.stem)
    places = {file_name(address): mirrored(address, mirror) for address in recipe.ADDRESSES}
    arrived = {name: fetch(place, console) for name, place in places.items()}
    try:
        texts = recipe.prepare(arrived)
    except ValueError as error:
        raise Refused(f"What arrived is not the expected data: {error}") from error
    _require_the_data_files(assignment, path, set(texts))
    files = {name: text.encode() for name, text in texts.items()}
    store.install(folder, files, {without_password(places[n]): arrived[n] for n in places})
    return True


def _require_the_data_files(assignment: Assignment, recipe: Path, names: set[str]) -> None:
    data = assignment.manifest.data
    if not set(data.files) <= names <= {*data.files, *data.optional}:
        raise GraderFault(
            f"{recipe} makes {sorted(names)}, but assignment.toml lists {data.files} as the data."
        )
