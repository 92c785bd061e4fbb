"""Every file that was handed in, and every result that was published, kept by its content."""

import hashlib
import json
import zlib
from pathlib import Path

from autograder.errors import Refused
from autograder.files import write_atomically
from autograder.submission.reading import Files

ARCHIVE, ATTACHMENTS = "attempts", "written/files"
FORMAT_VERSION = 1


class Archive:
    """Each file is compressed, under the SHA-256 of its content. Like files are stored once."""

    def __init__(self, folder: Path) -> None:
        self.root = folder / ARCHIVE

    def keep(self, files: Files) -> str:
        """Gives the key by which `files` reads them."""
        listing = {name: self._put(files[name]) for name in sorted(files)}
        return self._put(json.dumps({"format_version": FORMAT_VERSION, "files": listing}).encode())

    def listing(self, key: str) -> dict[str, str]:
        """The digest of each file, by its name."""
        listing: dict[str, str] = json.loads(self._get(key))["files"]
        return listing

    def file(self, key: str, name: str) -> bytes:
        return self._get(self.listing(key)[name])

    def files(self, key: str) -> Files:
        return {name: self._get(digest) for name, digest in self.listing(key).items()}

    def _path(self, digest: str) -> Path:
        return self.root / digest[:2] / digest[2:]

    def _put(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        if not (path := self._path(digest)).exists():
            write_atomically(path, zlib.compress(content, 1))
        return digest

    def _get(self, digest: str) -> bytes:
        path = self._path(digest)
        try:
            content = zlib.decompress(path.read_bytes())
        except (FileNotFoundError, zlib.error):
            content = None
        if content is not None and hashlib.sha256(content).hexdigest() == digest:
            return content
        if path.exists():  # out of the way, so that the download can mend it
            path.replace(path.with_suffix(".damaged"))
        raise Refused(
            f"A file in {ARCHIVE}/ is missing or damaged. Put back a copy of that folder, or give "
            f"the download again."
        )
