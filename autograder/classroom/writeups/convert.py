"""The process that parses one upload: its bytes come in, and JSON text and pictures go out.

Run as `python -m autograder.classroom.writeups.convert SUFFIX`. It sets its own limits
before it reads a byte, and previews.py trusts nothing that it prints.
"""

import base64
import contextlib
import importlib
import io
import json
import sys
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from PIL import Image, ImageOps, ImageSequence

from autograder.classroom.writeups import markdown
from autograder.classroom.writeups.odt_rtf import odt_as_markdown, rtf_as_markdown
from autograder.classroom.writeups.word import WordFile
from autograder.text import decode

SECONDS, MEMORY_MB = 20, 1024
MAX_PICTURES, MAX_CHARACTERS = 40, 100_000
PAGE_PIXELS, PHOTO_PIXELS = 1500, 1800  # along the longer side
PHOTO_FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]
HEIC = {".heic", ".heif"}
PHOTOS = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", *HEIC}
TEXT = ".txt"
READABLE = {".pdf", ".docx", ".rtf", ".odt", ".ipynb", TEXT, *PHOTOS}

Block = dict[str, Any]  # as previews.Block


def blocks_of(suffix: str, content: bytes) -> Iterator[Block]:
    if suffix == ".pdf" or suffix in PHOTOS:
        yield from _pages(content) if suffix == ".pdf" else _photos(content)
        return
    for part in _parts(suffix, content):
        try:
            yield from _photos(part) if isinstance(part, bytes) else [{"text": part}]
        except OSError:
            yield {"text": markdown.NOT_SHOWN}


def _parts(suffix: str, content: bytes) -> list[str | bytes]:
    """Markdown and pictures, in the order in which they stand."""
    if suffix == ".ipynb":
        cells = markdown.shown_cells("", content).values()
        return [part for cell in cells for part in markdown.text_and_pictures(cell)]
    if suffix == ".docx":
        text = WordFile(ZipFile(io.BytesIO(content))).as_markdown()
    elif suffix == ".odt":
        text = odt_as_markdown(ZipFile(io.BytesIO(content)))
    elif "\0" in (text := decode(content[: 4 * MAX_CHARACTERS if suffix == TEXT else None])):
        raise ValueError("this is not text")
    return markdown.text_and_pictures(rtf_as_markdown(text) if suffix == ".rtf" else text)


def _pages(content: bytes) -> Iterator[Block]:
    import pypdfium2

    document = pypdfium2.PdfDocument(content)
    document.init_forms()  # or what was typed into a form's fields is not drawn
    for page in document:
        width, height = page.get_size()
        image = page.render(scale=PAGE_PIXELS / max(width, height)).to_pil()
        text, lines, tops, at = page.get_textpage(), [], [], 0
        for line in text.get_text_range().split("\r\n"):
            if line.strip() and at < text.count_chars():
                lines.append(" ".join(line.split()))
                tops.append(min(1, max(0, 1 - text.get_charbox(at)[3] / height)))
            at += len(line) + 2
        yield _picture(image) | {"text": "\n".join(lines), "tops": tops}


def _photos(content: bytes) -> Iterator[Block]:
    formats = PHOTO_FORMATS
    with contextlib.suppress(ImportError):  # it is an extra
        importlib.import_module("pillow_heif").register_heif_opener()
        formats = [*formats, "HEIF"]
    file = Image.open(io.BytesIO(content), formats=formats)
    # A scanner's frames are pages. A camera's are thumbnails, and a GIF's a film.
    for frame in ImageSequence.Iterator(file) if file.format == "TIFF" else [file]:
        image = ImageOps.exif_transpose(frame)
        image.thumbnail((PHOTO_PIXELS, PHOTO_PIXELS))
        # Dark ink on a clear ground would otherwise turn black all over.
        paper = Image.new("RGBA", image.size, "white")
        yield _picture(Image.alpha_composite(paper, image.convert("RGBA")))


def _picture(image: Image.Image) -> Block:
    jpeg = io.BytesIO()
    image.convert("RGB").save(jpeg, "JPEG", quality=85)
    return {"jpeg": base64.b64encode(jpeg.getvalue()).decode(), "size": image.size}


def _limit_this_process() -> None:
    if sys.platform == "win32":  # the site's own clock is the only limit
        return
    import resource

    limits = {resource.RLIMIT_CPU: SECONDS, resource.RLIMIT_FSIZE: 0, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":  # macOS refuses a limit on memory
        from py_landlock import Landlock, LandlockError

        limits[resource.RLIMIT_AS] = MEMORY_MB * 2**20
        with contextlib.suppress(LandlockError):  # an older kernel
            Landlock(strict=False).allow_read("/").apply()
    for kind, limit in limits.items():
        resource.setrlimit(kind, (limit, limit))


def main() -> None:
    _limit_this_process()
    blocks, room, pictures = list[Block](), MAX_CHARACTERS, MAX_PICTURES  # what is left of each
    for block in blocks_of(sys.argv[1], sys.stdin.buffer.read()):
        text, pictures = block.get("text", ""), pictures - ("jpeg" in block)
        if pictures >= 0:
            blocks.append(block | {"text": text[:room]})
        if min(room := room - len(text), pictures) < 0:
            break
    print(json.dumps({"blocks": blocks, "is_cut": min(room, pictures) < 0}))


if __name__ == "__main__":
    main()
