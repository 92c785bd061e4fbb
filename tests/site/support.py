"""A small course and class, and the site as its own process on loopback."""

import html
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from autograder.classroom.run import Options, run_class
from autograder.files import write_tree
from tests.classroom import support
from tests.site.documents import FRACTION, paragraph, pdf, photograph, word

COURSE = {
    "assignment.toml": """
title = "GC content"
order = 1
points = 12
problems = [
    { number = 1, title = "Base composition", points = 9 },
    { number = 2, title = "Soft masking", points = 3 },
]
modules = { "composition.py" = ["gc_content", "plot_gc"] }
outputs = ["bases.txt"]
limits = { seconds_for = { gc_content = 0.3 } }

[[written]]
id = "1b"
problem = 1
points = 3
prompt = "Why does GC content vary?"

[[written]]
id = "1c"
problem = 1
points = 1
prompt = "Name a GC-rich genome."
shows = ["plot_gc", "*.txt"]
""",
    "rubric.toml": """
[questions.1b]
criteria = [{ points = 2, text = "Names a mechanism." }, { points = 1, text = "Gives evidence." }]
model_answer = "Methylated C mutates to T."
""",
    "composition.py": """
def gc_content(sequence):
    # BEGIN SOLUTION
    return sum(base in "GC" for base in sequence.upper()) / len(sequence)
    # END SOLUTION

def plot_gc(shares):
    # BEGIN SOLUTION
    from matplotlib.figure import Figure
    figure = Figure((3, 2))
    figure.subplots().plot(shares)
    return figure
    # END SOLUTION
""",
    "checks/test_public.py": """
from autograder.checks import check

@check("gc_content", points=4, problem=1)
def test_example(student):
    "Measures a short sequence."
    student.expect("ACGGT", returns=0.6)

@check("plot_gc", points=1, problem=1)
def test_figure(student):
    "Draws a figure."
    student.figure([0.4, 0.6])
""",
    "checks/test_hidden.py": """
from autograder.checks import check

@check("gc_content", points=3, problem=2)
def test_lower_case(student):
    "Measures either case."
    student.expect("gattacagcg", returns=0.5)
""",
    "mistakes.toml": support.COURSE["mistakes.toml"],
}
RIGHT = "def gc_content(s):\n    return sum(map(s.count, 'GCgc')) / len(s)\n"
CAPITALS = "def gc_content(s):\n    return sum(map(s.count, 'GC')) / len(s)\n"
CAPITALS_TOO = "def gc_content(dna):\n    return (dna.count('G') + dna.count('C')) / len(dna)\n"
ENDLESS = "def gc_content(s):\n    while True:\n        pass\n"
SCRIPT = "<script>window.ran = true</script><img src=x onerror='window.ran = true'>"


def upload(code, answer=None, **files):
    if answer is not None:
        files["README.problem1.txt"] = f"## 1b\n{answer}\n## 1c\nStreptomyces.\n".encode()
    return {"composition.py": code.encode(), **files}


def uploads():
    pages = (
        ["1b (3 points)", "Selection."],
        ["More of 1b."],
        ["The end.", "1c (1 point)", "Frankia."],
    )
    typed = paragraph("1b. The share is", FRACTION) + paragraph("1c. Thermus.")
    same = {"bases.txt": b"ACGTTGCA"}
    return {
        "adenine": upload(COURSE["composition.py"], r"Mutation bias: $\frac{u}{u+v}$.", **same),
        "cytosine": upload(CAPITALS, "Gene conversion.", **same),
        "guanine": upload(CAPITALS_TOO, "Gene  conversion."),
        "thymine": upload(ENDLESS, ""),
        "uracil": upload("def gc_content(s:\n"),
        "alanine": upload(RIGHT, **{"README.problem1.pdf": pdf(*pages)}),
        "glycine": upload(RIGHT, **{"README.problem1.docx": word(typed)}),
        "leucine": upload(RIGHT, **{"leucine page.jpg": photograph()}),
        "proline": upload(RIGHT, SCRIPT, **{"notes.html": SCRIPT.encode()}),
    }


def grade(folder, works, **options):
    """Grades `works` into folder/out, or grades them again."""
    write_tree(folder / "course/solutions/gc", {n: text.encode() for n, text in COURSE.items()})
    for student, files in works.items():
        write_tree(folder / "download" / student, files)
    given = Options("gc", folder / "download", folder / "out", course=folder / "course", **options)
    run_class(given).cohort.close()
    return folder / "out"


class Server:
    def __init__(self, out, *markers, options=("--port", "0")):
        markers = markers or ("Ann",)
        named = [word for marker in markers for word in ("--marker", marker)]
        command = [sys.executable, "-c", "from autograder.cli import main; main()", "mark", out]
        self.process = subprocess.Popen(
            [*command, "--no-browser", *options, *named], stdout=subprocess.PIPE, text=True
        )
        self.links = {}
        while len(self.links) < len(markers):
            line = self.process.stdout.readline()
            assert line, "the site did not start"
            self.links.update(re.findall(r"(.+): (http://\S+)", line))
        self.link = self.links[markers[0]]

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.communicate()
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if self.process.poll() is None:
            self.stop(signal.SIGTERM)


def send(link, path="", form=None, headers=(), follow=True):
    """`path` is from the link on, or from the server's root if it starts with a slash."""
    address = urlsplit(link)
    path = path if path.startswith("/") else address.path + path
    kind = {} if form is None else {"Content-Type": "application/x-www-form-urlencoded"}
    connection = HTTPConnection(address.netloc)
    try:
        body = None if form is None else urlencode(form, doseq=True)
        connection.request("GET" if form is None else "POST", path, body, kind | dict(headers))
        response = connection.getresponse()
        text = response.read().decode(errors="replace")
    finally:
        connection.close()
    if follow and response.status == 303:
        return send(link, response.headers["Location"])
    return SimpleNamespace(status=response.status, text=text, path=path, headers=response.headers)


def seen(page):
    """The hidden fields by which the site knows what the marker was looking at."""
    fields = re.findall(r'name="(seen|replaces)" value="(.*?)"', page.text)
    return {name: html.unescape(value) for name, value in reversed(fields)}


def press(page, *keys):
    """As a person would, who reads the page before acting on it in the same way again."""
    for key in keys:
        page.evaluate("lastTap = {}; lastLetter = -Infinity")
        page.keyboard.press(key)
        page.locator("body:not([aria-busy])").wait_for()
