import io
import json
import re
import zipfile
from pathlib import Path

import odfdo
import pypdfium2
import pytest
from PIL import Image

from autograder.classroom.marking.same_answers import Version
from autograder.classroom.model.summaries import Link, WrittenAnswer
from autograder.classroom.writeups.headings import find_heading
from autograder.classroom.writeups.previews import UNREADABLE, Previews
from autograder.course.manifest import Written
from autograder.reports.prose import prose
from tests.classroom.support import zipped
from tests.site.documents import FRACTION, PICTURE, paragraph, pasted, pdf, photograph, word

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
    assert found.preview.blocks[found.block].text.split("\n")[found.line] == "1c. Frankia."


def test_rtf(opened):
    found = opened("a.rtf", rb"{\rtf1\ansi 1b. Bias.\par 1c. Caf\'e9.\par}")
    assert found.preview.blocks[found.block].text.split("\n")[found.line] == "1c. Café."


def test_a_photograph_is_upright_and_of_a_modest_size(opened):
    [block] = opened("a.jpg", photograph((3600, 1800), turned=True)).preview.blocks
    assert block.size == (900, 1800)


def test_a_photograph_as_an_iphone_saves_it(opened):
    pytest.importorskip("pillow_heif", reason="it is in the heic extra")
    content = Path(__file__).with_name("plain.heic").read_bytes()  # one colour, by pillow-heif
    assert [block.size for block in opened("a.heic", content).preview.blocks] == [(96, 64)]


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.png", "a.txt"])
def test_a_damaged_file_is_said_to_be(opened, name):
    assert opened(name, b"%PDF-1\0\0\0 cut short\0").preview.problem == UNREADABLE


def test_a_file_that_unpacks_past_the_memory_limit_is_given_up(opened):
    buffer = io.BytesIO(word(paragraph("Bias.")))
    with (
        zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/styles.xml", "w") as padding,
    ):
        for _ in range(110):
            padding.write(bytes(10 * 2**20))
    assert opened("a.docx", buffer.getvalue()).preview.problem == UNREADABLE


def test_parts_that_go_by_letter_are_found_under_their_problem():
    lines = ["Problem 1", "(b) Bias.", "(c) Frankia.", "Problem 2", "(b) No."]
    assert [find_heading(lines, WRITTEN, item) for item in WRITTEN] == [1, 2, 4]
    assert find_heading(["No headings."], WRITTEN, WRITTEN[0]) is None


@pytest.mark.parametrize(
    "contents",
    [
        ["Contents", "1b ........ 2", "1c ........ 3"],
        ["Problem 1 Bases 2", "1b (3 points) 2", "1c (1 point) 3"],
        ["1b Why", "1c Which", "2b How"],
    ],
)
def test_a_table_of_contents_is_passed_over(contents):
    lines = [*contents, "By me", "Written 1b (3 points)", "Bias.", "1c", "Frankia."]
    assert [find_heading(lines, WRITTEN, item) for item in WRITTEN[:2]] == [4, 6]


def shown(opened, body, **parts):
    return "".join(prose(b.text) for b in opened("a.docx", word(body, **parts)).preview.blocks)


def run(text, look="", tag="t"):
    return f'<w:r><w:rPr>{look}</w:rPr><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


@pytest.mark.parametrize(
    "struck",
    [
        run("not ", "<w:strike/>"),
        run("not ", "<w:b/><w:dstrike/>"),
        f"<w:del>{run('not ', tag='delText')}</w:del>",
        f"<w:moveFrom>{run('not ')}</w:moveFrom>",
    ],
)
def test_word_shows_what_is_struck_out_as_struck_out(opened, struck):
    added = f"<w:ins>{run('rise', '<w:strike w:val=' + chr(34) + '0' + chr(34) + '/>')}</w:ins>"
    after = run("quite", "<w:strike/>") + run(" so.")
    page = shown(opened, paragraph("It should ", struck + added + run(" ") + after))
    assert "should <s>not</s> rise <s>quite</s> so." in re.sub("</?b>", "", page)


def test_words_equations_keep_their_deletions_and_binomials(opened):
    sign = "<m:r><m:t>{}</m:t></m:r>".format
    choose = (
        f'<m:d><m:e><m:f><m:fPr><m:type m:val="noBar"/></m:fPr><m:num>{sign("n")}</m:num>'
        f"<m:den>{sign('k')}</m:den></m:f></m:e></m:d>"
    )
    equation = f"<m:oMath>{sign('p=')}<w:del>{sign('0.3')}</w:del>{sign('0.7')}{choose}</m:oMath>"
    page = shown(opened, paragraph("So", equation))
    assert re.search(r'line-through">0\.3<.*<mn>0\.7<.*<mfrac linethickness="0"', page)


def test_word_keeps_its_automatic_numbers_and_says_where_a_chart_stood(opened):
    level = '<w:lvl w:ilvl="{}"><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'.format
    levels = level(0, "decimal", "%1.") + level(1, "lowerLetter", "%1(%2)")
    numbering = (
        f'<w:abstractNum w:abstractNumId="7">{levels}{level(2, "upperRoman", "%3")}'
        '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>'
    )
    item = '<w:p><w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr></w:pPr>{}</w:p>'
    body = "".join(item.format(depth, run("x")) for depth in (0, 1, 1, 2, 2, 0, 1))
    body += paragraph("Before", "<w:r><w:drawing/></w:r>" + run("after"))
    lines = re.findall("<p>(.*)</p>", shown(opened, body, numbering=numbering))
    assert lines[:-1] == ["1. x", "1(a) x", "1(b) x", "I x", "II x", "2. x", "2(a) x"]
    assert re.fullmatch(r"Before <cite>\[A chart.*\]</cite> after", lines[-1])


def test_word_obeys_a_style_that_strikes_out_even_inside_a_number(opened):
    styles = (
        '<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
        '<w:style w:styleId="Old"><w:basedOn w:val="Gone"/></w:style>'
    )
    body = paragraph("p=0.", run("3", '<w:rStyle w:val="Old"/>') + run("7"))
    assert "p=0.<s>3</s>7" in shown(opened, body, styles=styles)


def test_merged_cells_keep_their_columns_and_a_picture_follows_its_table(opened):
    def cell(text, look="", more=""):
        return f"<w:tc><w:tcPr>{look}</w:tcPr>{paragraph(text, more)}</w:tc>"

    rows = [
        cell("n") + cell("both", '<w:gridSpan w:val="2"/>'),
        cell("23", '<w:vMerge w:val="restart"/>') + cell("a", more=PICTURE) + cell("b"),
        cell("", "<w:vMerge/>") + cell("c") + cell("d"),
    ]
    body = "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"
    text, picture = opened("a.docx", word(body)).preview.blocks
    assert picture.jpeg and re.findall("<t[hd]>(.*)</t[hd]>", prose(text.text)) == [
        *("n", "both", "[merged]", "23", "a<br>[picture below]", "b", "[merged]", "c", "d")
    ]


def test_word_keeps_its_symbols_notes_and_boxes(opened):
    note = '<w:{0} w:id="1">' + paragraph("{1}") + "</w:{0}>"
    more = (
        '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>'
        + run("m", '<w:rFonts w:ascii="Symbol"/>')
        + run("-3", '<w:vertAlign w:val="superscript"/>')
        + '<w:r><w:footnoteReference w:id="1"/><w:commentReference w:id="1"/></w:r>'
        + f"<w:r><w:pict><w:txbxContent>{paragraph('0.5')}</w:txbxContent></w:pict></w:r>"
        + "<m:oMath><m:r><m:t>X~Y</m:t></m:r></m:oMath>"
    )
    notes = {f"{kind}s": note.format(kind, "Twins.") for kind in ("footnote", "comment")}
    page = shown(opened, paragraph("p", more), **notes, header1=paragraph("Ann"))
    for part in ("p≤μ<sup>-3</sup>", "Footnote: Twins.", "Comment: Twins.", "box: 0.5", "∼", "Ann"):
        assert part in page


def test_a_bold_heading_that_word_has_cut_into_runs_is_found(opened):
    heading = paragraph("", run("1", "<w:b/>") + run("c. ", "<w:b/>") + run("Frankia."))
    [block] = (found := opened("a.docx", word(paragraph("Bias.") + heading))).preview.blocks
    assert prose(block.text.split("\n")[found.line]).strip() == "<p><b>1c.</b> Frankia.</p>"


def test_open_document_text_keeps_its_deletions_pictures_and_equations(opened):
    content = """<content>
    <style name="T1"><text-properties text-line-through-style="solid"/></style>
    <body><tracked-changes><changed-region id="c"><deletion><creator>Ann</creator><p>never</p>
    </deletion></changed-region></tracked-changes><p>It is <span style-name="T1">not</span> so,
    <change change-id="c"/>.<frame><object href="./Sum"/><image href="x"/></frame><line/>
    <frame><image href="a.jpg"/></frame></p></body></content>"""
    equation = "<math><semantics><annotation>1 over 2</annotation></semantics></math>"
    parts = {"content.xml": content, "Sum/content.xml": equation, "a.jpg": photograph()}
    text, picture = opened("a.odt", zipped(parts)).preview.blocks
    assert "It is <s>not</s> so, <s>never</s>. [Equation: 1 over 2]  <cite>" in prose(text.text)
    assert picture.jpeg and "Ann" not in text.text


def test_rtf_keeps_its_deletions_and_says_where_a_picture_stood(opened):
    content = rb"{\rtf1 {\strike not} 10{\super -3} \deleted was\deleted0  so{\pict 00ff}.}"
    [block] = opened("a.rtf", content).preview.blocks
    assert "<s>not</s> 10<sup>-3</sup> <s>was</s> so <cite>[A chart" in prose(block.text)


def test_documents_that_differ_where_they_cannot_be_shown_are_not_the_same(tmp_path):
    def words(name, body):
        (tmp_path / name).write_bytes(word(body))
        answer = WrittenAnswer(text="", version="", links=[Link(name=name, file=name)])
        return Version("", answer, {}).words(previews)

    previews, chart = Previews(tmp_path), '<w:r><w:drawing><w:chart w:top="{}"/></w:drawing></w:r>'
    previews.folder = tmp_path / "previews"
    assert words("a.docx", paragraph("So.")) == words("b.docx", paragraph("S", run("o.")))
    assert words("c.docx", paragraph("So ", run("not", "<w:strike/>"))) == ["So", "~~not~~"]
    first, second = (words(f"{at}.docx", paragraph("So", chart.format(at))) for at in (1, 2))
    assert first != second


def test_every_page_of_a_scan_is_shown(opened):
    buffer, pages = io.BytesIO(), [Image.new("L", (40, height)) for height in (50, 60)]
    pages[0].save(buffer, "TIFF", save_all=True, append_images=pages[1:])
    assert [b.size for b in opened("a.tif", buffer.getvalue()).preview.blocks] == [
        (40, 50),
        (40, 60),
    ]


def test_a_notebook_is_shown_with_its_pictures_and_outputs(opened):
    picture = {"image/jpeg": pasted(photograph())}
    cells = [
        {"cell_type": "markdown", "source": "![](attachment:a)", "attachments": {"a": picture}},
        {"cell_type": "code", "source": "print(2*3*4)", "outputs": [{"text": ["24\n"]}]},
        {"cell_type": "code", "source": "draw()", "outputs": [{"data": picture}, 7]},
    ]
    blocks = opened("a.ipynb", json.dumps({"cells": cells}).encode()).preview.blocks
    assert [block.size for block in blocks if block.jpeg] == [(300, 200)] * 2
    assert prose(blocks[1].text) == "<pre>print(2*3*4)\n</pre><pre>24\n</pre>"
    assert "damaged" in blocks[-1].text


def test_without_the_extra_a_heic_file_leaves_a_notice(opened, monkeypatch):
    monkeypatch.setattr("autograder.classroom.writeups.previews.find_spec", lambda name: None)
    assert "[heic] extra" in opened("a.heic", b"ftypheic").preview.problem
