"""Writing files so that a kill at any moment leaves the old one or the new one."""

import hashlib
import io
import os
import re
import stat
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

# What Windows allows in no name, and the names that it keeps for devices, whatever their ending.
FORBIDDEN, DEVICES = r'[<>:"\\|?*\x00-\x1f]', r"con|prn|aux|nul|con(in|out)\$|(com|lpt)[\d¹²³]"
# It also drops a final dot or space, and a whole path has 260 characters at most.
NOT_ON_WINDOWS = re.compile(rf"(?i){FORBIDDEN}|(^|/)({DEVICES}) *([./]|$)|[. ](/|$)|^.{{160}}")


def short_digest(content: bytes) -> str:
    """Stored formats hold these, so its length stays."""
    return hashlib.sha256(content).hexdigest()[:16]


def write_atomically(path: Path, content: str | bytes) -> None:
    raw = content.encode() if isinstance(content, str) else content
    if path.is_symlink() or (path.exists() and not path.is_file()):
        path.write_bytes(raw)  # /dev/stdout must be written to, and never replaced
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(raw)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write `files`, keyed by relative path, under `folder`."""
    for parent in {os.path.dirname(name) for name in files}:
        os.makedirs(os.path.join(folder, parent), exist_ok=True)
    for name, content in files.items():
        with open(os.path.join(folder, name), "wb") as file:
            file.write(content)


def make_zip(files: Mapping[str, bytes] | Iterable[tuple[str, bytes]], prefix: str = "") -> bytes:
    """The same files give the same bytes, and a script can be run once it is unpacked.

    Files that come as pairs are held one at a time.
    """
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()) if isinstance(files, Mapping) else files:
            entry = zipfile.ZipInfo(prefix + name)
            mode = 0o755 if content.startswith(b"#!") else 0o644
            entry.create_system, entry.external_attr = 3, (stat.S_IFREG | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
