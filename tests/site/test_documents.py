import io
import zipfile
from pathlib import Path

import odfdo
import pypdfium2
import pytest

from autograder.classroom.model.results import Link
from autograder.classroom.site.documents.previews import UNREADABLE, Previews
from autograder.classroom.writeups.headings import find_heading
from autograder.course.manifest import Written
from autograder.reports.prose import prose
from tests.site.documents import FRACTION, PICTURE, paragraph, pdf, photograph, word

WRITTEN = [Written(id=id, problem=int(id[0]), points=1, prompt="") for id in ("1b", "1c", "2b")]


@pytest.fixture
def opened(tmp_path):
    def opened(name, content, question=1):
        (tmp_path / "files").mkdir(exist_ok=True)
        (tmp_path / "files" / name).write_bytes(content)
        link = Link(name=name, file=name)
        return Previews(tmp_path / "files").open(link, WRITTEN, WRITTEN[question])

    return opened


def test_a_pdf_opens_at_the_questions_heading_and_is_converted_once(opened):
    content = pdf(
        ["1b (3 points)", "Bias.", "1c says more."], ["More.", "Yet more.", "1c (1 point)"]
    )
    found = opened("a.pdf", content)
    page = found.preview.blocks[found.block]
    assert found.block == 1 and page.tops[found.line] == pytest.approx(0.29, abs=0.02)
    assert opened("a.pdf", b"not read again").preview == found.preview


def test_a_long_pdf_says_that_it_is_cut(opened):
    document, buffer = pypdfium2.PdfDocument.new(), io.BytesIO()
    for _ in range(500):
        document.new_page(10, 2000)
    document.save(buffer)
    preview = opened("a.pdf", buffer.getvalue()).preview
    assert len(preview.blocks) == 40 and preview.is_cut


def test_word_keeps_its_equations_and_tables(opened):
    row = "<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>".format
    table = row(paragraph("path"), paragraph("P(a|b)")) + row(paragraph("WS"), paragraph("7"))
    body = paragraph("1b. Bias.") + paragraph("1c. It is", FRACTION) + f"<w:tbl>{table}</w:tbl>"
    found = opened("a.docx", word(body))
    text = found.preview.blocks[found.block].text
    assert text.split("\n")[found.line].startswith("1c. It is")
    assert all(part in prose(text) for part in ("<mfrac>", "<th>P(a|b)</th>", "<td>7</td>"))


def test_word_keeps_its_pictures_in_their_place(opened):
    body = paragraph("1c. See:", PICTURE) + paragraph("So it rises.")
    blocks = opened("a.docx", word(body)).preview.blocks
    assert [block.text or block.size for block in blocks] == [
        "1c. See:",
        (300, 200),
        "So it rises.",
    ]


def test_open_document_text(opened):
    document, buffer = odfdo.Document("text"), io.BytesIO()
    document.body.append(odfdo.Paragraph("1c. Frankia."))
    document.save(buffer)
    found = opened("a.odt", buffer.getvalue())
    assert found.preview.blocks[0].text.split("\n")[found.line] == "1c. Frankia."


def test_rtf(opened):
    found = opened("a.rtf", rb"{\rtf1\ansi 1b. Bias.\par 1c. Caf\'e9.\par}")
    assert found.preview.blocks[0].text.split("\n")[found.line] == "1c. Café."


def test_a_photograph_is_upright_and_of_a_modest_size(opened):
    [block] = opened("a.jpg", photograph((3600, 1800), turned=True)).preview.blocks
    assert block.size == (900, 1800)


def test_a_photograph_as_an_iphone_saves_it(opened):
    content = Path(__file__).with_name("plain.heic").read_bytes()  # one colour, by pillow-heif
    assert [block.size for block in opened("a.heic", content).preview.blocks] == [(96, 64)]


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.png", "a.txt"])
def test_a_damaged_file_is_said_to_be(opened, name):
    assert opened(name, b"%PDF-1\0\0\0 cut short\0").preview.problem == UNREADABLE


def test_a_file_that_unpacks_past_the_memory_limit_is_given_up(opened):
    buffer = io.BytesIO(word(paragraph("Bias.")))
    with (
        zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("padding", "w") as padding,
    ):
        for _ in range(60):
            padding.write(bytes(10 * 2**20))
    assert opened("a.docx", buffer.getvalue()).preview.problem == UNREADABLE


def test_parts_that_go_by_letter_are_found_under_their_problem():
    lines = ["Problem 1", "(b) Bias.", "(c) Frankia.", "Problem 2", "(b) No."]
    assert [find_heading(lines, WRITTEN, item) for item in WRITTEN] == [1, 2, 4]
    assert find_heading(["No headings."], WRITTEN, WRITTEN[0]) is None
