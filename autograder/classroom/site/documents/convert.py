"""The process that parses one upload: its bytes come in, and JSON text and pictures go out.

Run as `python -m autograder.classroom.site.documents.convert SUFFIX`. It sets its own limits
before it reads a byte, and previews.py trusts nothing that it prints.
"""

import base64
import contextlib
import io
import json
import resource
import sys
from collections.abc import Iterator
from typing import Any

from PIL import Image, ImageOps

SECONDS, MEMORY_MB = 20, 1024
MAX_PICTURES, MAX_CHARACTERS = 40, 100_000
PAGE_PIXELS, PHOTO_PIXELS = 1500, 1800  # along the longer side
PHOTO_FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "HEIF"]
PHOTOS = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif"}
TEXT = ".txt"
READABLE = {".pdf", ".docx", ".rtf", ".odt", TEXT, *PHOTOS}

Block = dict[str, Any]  # as previews.Block


def blocks_of(suffix: str, content: bytes) -> Iterator[Block]:
    if suffix == ".pdf":
        yield from _pages(content)
    elif suffix == ".docx":
        yield from _word(content)
    elif suffix in PHOTOS:
        yield _photo(content)
    else:
        yield {"text": _text(suffix, content)}


def _text(suffix: str, content: bytes) -> str:
    from autograder.text import decode

    if suffix == ".odt":
        from odfdo import Document

        return str(Document(io.BytesIO(content)).get_formatted_text())
    text = decode(content[: 4 * MAX_CHARACTERS] if suffix == TEXT else content)
    if "\0" in text or not text:
        raise ValueError("this is not text")
    if suffix == ".rtf":
        from striprtf.striprtf import rtf_to_text

        return str(rtf_to_text(text, errors="replace"))  # type: ignore[no-untyped-call]
    return text


def _word(content: bytes) -> Iterator[Block]:
    from autograder.classroom.site.documents.word import read_word

    for part in read_word(content):
        if isinstance(part, str):
            yield {"text": part}
            continue
        try:
            yield _photo(part)
        except OSError:
            yield {"text": "[A picture stands here that only the file itself can show.]"}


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


def _photo(content: bytes) -> Block:
    from pi_heif import register_heif_opener

    register_heif_opener()
    image = Image.open(io.BytesIO(content), formats=PHOTO_FORMATS)
    image.thumbnail((PHOTO_PIXELS, PHOTO_PIXELS))
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    # Dark ink on a clear ground would otherwise turn black all over.
    return _picture(Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright))


def _picture(image: Image.Image) -> Block:
    jpeg = io.BytesIO()
    image.convert("RGB").save(jpeg, "JPEG", quality=85)
    return {"jpeg": base64.b64encode(jpeg.getvalue()).decode(), "size": image.size}


def _limit_this_process() -> None:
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
