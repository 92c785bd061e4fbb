"""Made-up write-ups in each form that students hand in."""

import base64
import io

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from tests.classroom.support import zipped

OFFICE = "http://schemas.openxmlformats.org/"
NAMESPACES = (
    f'xmlns:w="{OFFICE}wordprocessingml/2006/main" xmlns:m="{OFFICE}officeDocument/2006/math"'
)
PICTURE = (
    '<w:r><w:pict><v:imagedata xmlns:v="urn:schemas-microsoft-com:vml" '
    f'xmlns:r="{OFFICE}officeDocument/2006/relationships" r:id="one"/></w:pict></w:r>'
)
RELATIONSHIPS = (
    f'<Relationships xmlns="{OFFICE}package/2006/relationships">'
    '<Relationship Id="one" Type="image" Target="one.jpg"/></Relationships>'
)
FRACTION = (
    "<m:oMath><m:f><m:num><m:sSub><m:e><m:r><m:t>n</m:t></m:r></m:e>"
    "<m:sub><m:r><m:t>GC</m:t></m:r></m:sub></m:sSub></m:num>"
    "<m:den><m:r><m:t>N</m:t></m:r></m:den></m:f></m:oMath>"
)


def pdf(*pages, title=""):
    """Each page is a list of lines."""
    buffer = io.BytesIO()
    with PdfPages(buffer, metadata={"Title": title}) as document:
        for lines in pages:
            figure = Figure((8.3, 11.7))
            for at, line in enumerate(lines):
                figure.text(0.1, 0.9 - 0.1 * at, line, size=14)
            document.savefig(figure)
    return buffer.getvalue()


def paragraph(text, more=""):
    return f'<w:p><w:r><w:t xml:space="preserve">{text}</w:t></w:r>{more}</w:p>'


def word(body, **more):
    xml = f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"
    parts = {"document.xml": xml, "_rels/document.xml.rels": RELATIONSHIPS, "one.jpg": photograph()}
    for name, inside in more.items():
        parts[f"{name}.xml"] = f"<w:{name} {NAMESPACES}>{inside}</w:{name}>"
    return zipped({f"word/{name}": content for name, content in parts.items()})


def photograph(size=(300, 200), turned=False):
    buffer, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6 if turned else 1  # the orientation
    Image.new("RGB", size, "wheat").save(buffer, "JPEG", exif=exif)
    return buffer.getvalue()


def pasted(picture):
    return base64.b64encode(picture).decode()
