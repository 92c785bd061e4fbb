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
from collections.abc import Iterable, Iterator
from typing import Any

from PIL import Image, ImageOps, ImageSequence

SECONDS, MEMORY_MB = 20, 1024
MAX_PICTURES, MAX_CHARACTERS = 40, 100_000
PAGE_PIXELS, PHOTO_PIXELS = 1500, 1800  # along the longer side
PHOTO_FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]
HEIC = {".heic", ".heif"}
PHOTOS = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", *HEIC}
TEXT = ".txt"
READABLE = {".pdf", ".docx", ".rtf", ".odt", ".ipynb", TEXT, *PHOTOS}
ONLY_TEXT = (
    "[Only the plain text of this file is shown. Struck-out words look like the rest, and "
    "pictures, equations and automatic numbers may be missing.]"
)

Block = dict[str, Any]  # as previews.Block


def blocks_of(suffix: str, content: bytes) -> Iterator[Block]:
    if suffix == ".pdf":
        yield from _pages(content)
    elif suffix in PHOTOS:
        yield from _photos(content)
    else:
        for part in _parts(suffix, content):
            try:
                yield from _photos(part) if isinstance(part, bytes) else [{"text": part}]
            except OSError:
                yield {"text": "[A picture stands here that only the file itself can show.]"}


def _parts(suffix: str, content: bytes) -> Iterable[str | bytes]:
    """Markdown and pictures, in the order in which they stand."""
    from autograder.classroom.writeups.markdown import shown_cells, text_and_pictures
    from autograder.text import decode

    if suffix == ".docx":
        from autograder.classroom.writeups.word import as_markdown

        text = as_markdown(content)
    elif suffix == ".ipynb":
        cells = shown_cells("", content).values()
        return [part for cell in cells for part in text_and_pictures(cell)]
    elif suffix == ".odt":
        from odfdo import Document

        return ONLY_TEXT, str(Document(io.BytesIO(content)).get_formatted_text())
    elif "\0" in (text := decode(content[: 4 * MAX_CHARACTERS if suffix == TEXT else None])):
        raise ValueError("this is not text")
    elif suffix == ".rtf":
        from striprtf.striprtf import rtf_to_text

        return ONLY_TEXT, str(rtf_to_text(text, errors="replace"))  # type: ignore[no-untyped-call]
    return text_and_pictures(text)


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
    blocks: list[Block] = []
    room, pictures, is_cut = MAX_CHARACTERS, 0, False
    for block in blocks_of(sys.argv[1], sys.stdin.buffer.read()):
        pictures += "jpeg" in block
        if is_cut := pictures > MAX_PICTURES:
            break
        text = block.get("text", "")
        blocks.append(block | {"text": text[:room]})
        room -= len(text)
        if is_cut := room < 0:
            break
    print(json.dumps({"blocks": blocks, "is_cut": is_cut}))


if __name__ == "__main__":
    main()
