"""The list of a kit's files as they were released, which tells them from anyone's work."""

import hashlib
import io
import json
import stat
import zipfile
from collections.abc import Mapping

RECORD = ".grader/kit.json"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def make_record(files: Mapping[str, bytes]) -> bytes:
    digests = {name: digest(files[name]) for name in sorted(files)}
    return (json.dumps({"format_version": 1, "files": digests}, indent=1) + "\n").encode()


def as_released(files: Mapping[str, bytes], record: bytes) -> set[str]:
    """The files that nobody has changed or added. A damaged record vouches for none."""
    try:
        digests = dict(json.loads(record)["files"])
    except (ValueError, KeyError, TypeError):
        return set()
    return {RECORD, *(name for name in files if digests.get(name) == digest(files[name]))}


def make_zip(files: Mapping[str, bytes], prefix: str = "") -> bytes:
    """The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(prefix + name)
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
