"""Zip and tar archives, as one list of entries. Nothing is unpacked to disk."""

import gzip
import io
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from autograder.errors import Refused

OTHER_KINDS = "rar|7z|zipx|sitx?|cab|arj|lzh|iso|dmg|egg|alz|tzst"
UNOPENED = re.compile(rf"\.({OTHER_KINDS}|zst|lz|lzma|lz4|z)$", re.IGNORECASE)
# A copy of work.tar.gz may be named work.tar (1).gz. A file such as counts.csv.gz is only data.
ARCHIVE = re.compile(
    rf"\.(zip|tar|tgz|tbz2?|txz|{OTHER_KINDS})$"
    r"|(\.tar[^./]*)?(?<!\.(?:csv|tsv|txt|dat|npy|pkl))\.(gz|bz2|xz|zst|lz|lzma|lz4|z)$",
    re.IGNORECASE,
)
MAX_TAR_HEADER_BYTES = 2**16
DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": gzip.open}
DAMAGE: tuple[type[Exception], ...] = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, OSError, EOFError),
    *(ValueError, IndexError, NotImplementedError, RecursionError),
)
with suppress(ImportError):  # a student's Python may have been built without these
    import bz2
    import lzma

    DECOMPRESSORS |= {b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
    DAMAGE += (lzma.LZMAError,)


@dataclass
class Member:
    name: str
    size: int
    read: Callable[[], bytes]
    is_link: bool = False  # then `read` gives its target, as a path from the link's folder


def is_archive(name: str) -> bool:
    """By its name, since a Word file or a workbook is a zip inside."""
    return bool(ARCHIVE.search(name))


@contextmanager
def open_archive(
    stream: IO[bytes], label: str, max_bytes: int, max_entries: int
) -> Iterator[list[Member]]:
    """The bounds are for a tar archive, which has to be unpacked whole even to be listed."""
    try:
        start = stream.read(tarfile.BLOCKSIZE)
        stream.seek(0)
        decompress = next((d for sign, d in DECOMPRESSORS.items() if start.startswith(sign)), None)
        if decompress or (start[257:262] == b"ustar" and not start.startswith(b"PK\x03\x04")):
            bounded = _Bounded(decompress(stream) if decompress else stream, label, max_bytes)
            yield _tar_entries(bounded, label, max_entries)
        elif start.startswith(b"PK") or not UNOPENED.search(label):
            with zipfile.ZipFile(stream) as archive:
                yield [zip_entry(archive, i, i.filename, label) for i in archive.infolist()]
        else:
            raise Refused(
                f"{label} is a kind of archive that cannot be opened here. Hand in a zip file, a "
                f"tar.gz file, or the files themselves."
            )
    except DAMAGE as error:
        kind = "tar" if re.search(r"\.(tar|tgz|gz|tbz|bz2|txz|xz)", label.lower()) else "zip"
        raise Refused(
            f"{label} is not a {kind} file, or it is damaged or truncated ({error}). "
            f"Make the {kind} file again, or give the folder."
        ) from error


def zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str, label: str) -> Member:
    def read() -> bytes:
        with open_in_zip(archive, info, label) as stream:
            return stream.read(info.file_size + 1)

    return Member(name, info.file_size, read, stat.S_ISLNK(info.external_attr >> 16))


def open_in_zip(archive: zipfile.ZipFile, info: zipfile.ZipInfo, label: str) -> IO[bytes]:
    if info.flag_bits & 1:
        raise Refused(f"{label} needs a password. Make the zip again without one.")
    # Python unpacks the other methods without a bound on their size.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused(f"{label} uses an unusual compression method. Make an ordinary zip.")
    return archive.open(info)


class _Bounded(io.BufferedIOBase):
    """An unpacked tar archive, which cannot be made to take endless time or memory."""

    def __init__(self, stream: IO[bytes], label: str, max_bytes: int) -> None:
        self.stream, self.label, self.max_bytes = stream, label, max_bytes
        self.max_read = MAX_TAR_HEADER_BYTES

    def tell(self) -> int:
        return self.stream.tell()

    def seek(self, offset: int, whence: int = 0) -> int:
        self._reach(offset)
        return self.stream.seek(offset)

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= self.max_read:
            raise tarfile.ReadError("a header is too long")
        self._reach(self.tell() + size)
        return self.stream.read(size)

    def _reach(self, offset: int) -> None:
        if offset > self.max_bytes:
            limit = f"the limit for an archive, {self.max_bytes / 2**20:,.0f} MB"
            raise Refused(f"{self.label} unpacks to more than {limit}.")


def _tar_entries(stream: _Bounded, label: str, max_entries: int) -> list[Member]:
    archive = tarfile.TarFile(fileobj=stream, errors="replace")

    def read(member: tarfile.TarInfo) -> bytes:
        if member.issym():
            return member.linkname.encode()
        if member.islnk():  # a hard link's target is a path from the archive's top
            climb = "../" * len(PurePosixPath(member.name).parent.parts)
            return str(PurePosixPath(climb, member.linkname)).encode()
        content = archive.extractfile(member)
        return content.read() if content else b""

    entries, end = [], 0
    for count, member in enumerate(archive, start=1):
        if count > max_entries:
            raise Refused(f"{label} has more than {max_entries:,} entries, which is the limit.")
        if member.size < 0 or member.offset_data <= end:
            raise tarfile.ReadError("its entries overlap")
        end, is_link = member.offset_data, member.issym() or member.islnk()
        if member.isfile() or is_link:
            entries.append(Member(member.name, member.size, partial(read, member), is_link))
    # tarfile takes a cut or garbled header for the end, and would lose the files after it.
    stream.seek(archive.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it ends too early")
    while stream.read(MAX_TAR_HEADER_BYTES):  # the checksum is tested at the very end
        pass
    stream.max_read = stream.max_bytes
    return entries
