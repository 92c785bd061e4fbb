"""Getting one file, from its own address or from a mirror."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import requests
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from autograder.course.datasets import MAX_FILE_MB
from autograder.errors import Refused

TIMEOUT_SECONDS = 30
CHUNK_BYTES = 2**14


def file_name(address: str) -> str:
    return urlsplit(address).path.rpartition("/")[2]


def is_on_the_web(address: str) -> bool:
    return re.match(r"https?://[^/]", address, re.IGNORECASE) is not None


def mirrored(address: str, mirror: str | None) -> str:
    """A mirror is a web address or a folder that holds each file under its own name."""
    if mirror is None:
        return address
    if is_on_the_web(mirror):
        return f"{mirror.rstrip('/')}/{file_name(address)}"
    return str(Path(mirror, file_name(address)))


def without_password(address: str) -> str:
    return re.sub("(?<=://)[^/]*@", "", address)


def fetch(address: str, console: Console) -> bytes:
    shown = without_password(address)
    if not is_on_the_web(address):
        if not Path(address).is_file():
            raise Refused(f"There is no file {shown}.")
        _require_small(Path(address).stat().st_size, shown)
        return Path(address).read_bytes()
    columns = TextColumn("  {task.description}", markup=False), BarColumn(), DownloadColumn()
    content = bytearray()
    with Progress(*columns, console=console) as progress:
        task = progress.add_task(file_name(shown), total=None)
        try:
            with requests.get(address, stream=True, timeout=TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                announced = int(response.headers.get("Content-Length", 0))
                for chunk in response.iter_content(CHUNK_BYTES):
                    content += chunk
                    _require_small(size := max(announced, len(content)), shown)
                    progress.update(task, completed=len(content), total=size)
        except (OSError, ValueError) as error:  # which cover all the errors of `requests`
            progress.remove_task(task)
            raise Refused(_explain(error, shown, len(content))) from error
    return bytes(content)


def _require_small(size: int, shown: str) -> None:
    if size > MAX_FILE_MB * 2**20:
        raise Refused(f"{shown} is larger than the limit for a data file, {MAX_FILE_MB} MB.")


def _explain(error: BaseException, shown: str, arrived: int) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"The server answered {response.status_code} {response.reason} for {shown}."
    if arrived:
        return f"The connection to {shown} broke off after {arrived:,} bytes."
    while error.__context__:
        error = error.__context__
    cause = without_password(str(getattr(error, "strerror", None) or error))
    return f"Could not reach {shown} ({cause}). Is the network down?"
