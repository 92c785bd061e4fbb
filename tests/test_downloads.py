"""`autograder data`, on a copy of the course, against a server on this machine."""

import hashlib
import io
import json
import random
import shutil
import socket
import threading
from collections import Counter
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from autograder.cli import app
from autograder.course.assignment import Assignment
from autograder.course.downloads import fetching
from autograder.course.downloads.recipe import RECORD, install, is_as_downloaded
from autograder.course.layout import Course
from autograder.course.modules import Modules
from autograder.errors import GraderFault, Refused
from tests.support import ROOT, SHARED, autograder, needs_shared

ARCHIVE = "newHIV-1_data.zip"
RESIDUES = "GPAVLIMCFYWHKRQNEDST"
SIZES = {"746Data.txt": 746, "1625Data.txt": 1625, "impensData.txt": 947, "schillingData.txt": 3272}
FILLER = "Made-up words stand here for the book’s own.\n"
NOVEL = f"A boat, a cruising yawl, lay still.\n{FILLER * 4500}Then came an immense\ndarkness.\n"
POEM = f"  Of the First Disobedience, and more\n{FILLER * 9500}  They took a solitarie way.\n"


@cache
def made_up_rows():
    draw = random.Random(0)
    return {
        name: "".join(
            f"{''.join(draw.choices(RESIDUES, k=8))},{draw.choice([1, -1])}\n" for _ in range(size)
        )
        for name, size in SIZES.items()
    }


def zipped(members):
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def ebook(text):
    wrapped = (
        "\ufeffThe Project Gutenberg eBook\n\n*** START OF THE PROJECT GUTENBERG EBOOK ***\n\n"
        f"Produced by nobody\n\n{text}\n\nEnd of the Project Gutenberg EBook\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK ***\n\nThe licence.\n"
    )
    return wrapped.replace("\n", "\r\n").encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path.removeprefix("/sets/"))
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        if self.server.overstated is not None:
            self.send_header("Content-Length", str(len(content) + self.server.overstated))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as started:
        started.url = f"http://127.0.0.1:{started.server_port}/sets/"
        started.asked, started.overstated = [], 0
        started.files = {"pg219.txt": ebook(NOVEL), "pg20.txt": ebook(POEM)}
        started.files[ARCHIVE] = zipped(made_up_rows())
        thread = threading.Thread(target=started.serve_forever, args=[0.01])
        thread.start()
        yield started
        started.shutdown()
        thread.join()


@pytest.fixture
def course(tmp_path):
    for name in ("protease", "markov"):
        unneeded = shutil.ignore_patterns("checks", "correct", "__pycache__")
        shutil.copytree(ROOT / "solutions" / name, tmp_path / "solutions" / name, ignore=unneeded)
        shutil.copytree(ROOT / "data" / name, tmp_path / "data" / name)
    return Course(tmp_path)


def run(course, mirror, *more):
    arguments = ["data", "--course", str(course.root), "--mirror", str(mirror), *more]
    return CliRunner().invoke(app, arguments)


def refusal(course, mirror, *more):
    before = downloaded(course)
    result = run(course, mirror, *more)
    assert isinstance(result.exception, Refused)
    assert downloaded(course) == before
    return result.output + str(result.exception)


def downloaded(course):
    paths = [course.downloads, *course.downloads.rglob("*")] if course.downloads.exists() else []
    return {path: path.is_file() and path.read_bytes() for path in paths}


def as_published(text):
    rows = [line.replace(",", "") for line in text.split()]
    return [
        "".join(RESIDUES[row.index("1", i) - i] for i in range(0, 160, 20))
        + {"0": ",-1", "1": ",1"}[row[160]]
        for row in rows
    ]


def test_the_downloads_are_used_from_then_on_and_recorded(course, server):
    result = run(course, server.url)
    assert result.exit_code == 0
    assert "pg20.txt ━" in result.output
    books, sites = (Assignment(course, name).data for name in ("markov", "protease"))
    assert not books.in_use.practice and not sites.in_use.practice
    assert books.texts["heart.of.darkness.txt"] == f"HEART OF DARKNESS\n\n{NOVEL}"
    assert books.texts["paradise.lost.txt"] == f"PARADISE LOST\n\n{POEM}"
    record = json.loads((course.downloads / "protease" / RECORD).read_text())
    assert record["version"] == 1
    digest = hashlib.sha256(server.files[ARCHIVE]).hexdigest()
    assert record["arrived"] == {server.url + ARCHIVE: digest}
    assert Assignment(course, "protease", course.root / "data").data.in_use.practice


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=needs_shared)])
def test_every_row_lands_in_one_of_the_two_sets(course, server, real):
    upstream = SHARED / "samples" / "upstream"
    members = {n: (upstream / n).read_text() for n in SIZES} if real else made_up_rows()
    server.files[ARCHIVE] = zipped(
        {f"set/{name}": text.replace("\n", "\r\n") for name, text in members.items()}
    )
    assert run(course, server.url, "protease").exit_code == 0
    texts = Assignment(course, "protease").data.texts
    train, test = (as_published(texts[f"q2_{part}_set.txt"]) for part in ("train", "test"))
    rows = "".join(members.values()).split()
    assert (len(train), len(test)) == (6062, 528)
    assert Counter(train + test) == Counter(rows)
    # The split must never change: marks and model answers depend on it.
    assert test[:3] == [rows[i] for i in (870, 5087, 135)]


@needs_shared
def test_the_real_books_pass(course, server):
    files = {"heart.of.darkness.txt": "pg219.txt", "paradise.lost.txt": "pg20.txt"}
    books = {name: (SHARED / "data" / "markov" / name).read_text() for name in files}
    server.files = {files[name]: ebook(text) for name, text in books.items()}
    assert run(course, server.url, "markov").exit_code == 0
    texts = Assignment(course, "markov").data.texts
    for name, text in books.items():
        assert texts[name].split() == text.replace("BOOK I.", "", 1).split()


def test_without_a_network_it_says_so_and_changes_nothing(course):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        mirror = f"http://me:secret@127.0.0.1:{silent.getsockname()[1]}"
        done = autograder("data", "--course", course.root, "--mirror", mirror)
    assert done.returncode == 2
    assert done.stdout.count("Is the network down?") == 2
    assert "nothing was changed for protease, markov" in done.stderr
    assert "secret" not in done.stdout + done.stderr
    assert not course.downloads.exists()


def test_a_server_that_never_answers_is_given_up(course, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        assert "timed out" in refusal(course, f"http://127.0.0.1:{mute.getsockname()[1]}", "markov")


def with_member(text):
    return lambda: zipped(made_up_rows() | {"746Data.txt": text})


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        (ARCHIVE, lambda: None, "answered 404"),
        (ARCHIVE, lambda: b"<html>Please log in</html>", "cannot be read as a zip"),
        (ARCHIVE, lambda: zipped(made_up_rows())[:-900], "cannot be read as a zip"),
        (ARCHIVE, lambda: zipped({"other.txt": ""}), "0 files named 746Data.txt"),
        (ARCHIVE, with_member("AAAAAAAA,1\n"), "1 rows, and should have 746"),
        (ARCHIVE, with_member("AAAAAAAA,1\n" * 746), "only one of the two labels"),
        (ARCHIVE, with_member("AAAAAAAA,1\nAAAAAAAX,1\n"), "746Data.txt, line 2"),
        (ARCHIVE, with_member("\n" * 2**21), "far too many"),
        ("pg219.txt", lambda: ebook(POEM), "the first line of Heart of Darkness"),
        ("pg20.txt", lambda: ebook(POEM[:9000]), "the last line of Paradise Lost"),
        ("pg20.txt", lambda: ebook(POEM.replace(FILLER, "")), "has only"),
        ("pg20.txt", lambda: ebook(f"<html>{POEM}"), "a web page"),
    ],
)
def test_wrong_content_is_refused_with_its_cause(course, server, file, content, cause):
    server.files[file] = content()
    assert cause in refusal(course, server.url, "protease" if file == ARCHIVE else "markov")


def test_a_transfer_that_breaks_off_keeps_the_earlier_download(course, server):
    run(course, server.url, "markov")
    server.overstated = 10
    assert "broke off" in refusal(course, server.url, "markov", "--again")


@pytest.mark.parametrize("overstated", [0, None])
def test_a_file_past_the_limit_is_refused(course, server, monkeypatch, overstated):
    monkeypatch.setattr(fetching, "MAX_FILE_MB", 0.02)
    server.files["pg219.txt"], server.overstated = b"x" * 30_000, overstated
    assert "larger than the limit" in refusal(course, server.url, "markov")


def test_one_failure_does_not_stop_the_other_assignment(course, server):
    del server.files[ARCHIVE]
    assert "nothing was changed for protease." in str(run(course, server.url).exception)
    assert [path.name for path in course.downloads.iterdir()] == ["markov"]


def test_a_download_is_replaced_only_on_request(course, server):
    run(course, server.url, "markov")
    server.asked.clear()
    assert "Already in" in run(course, server.url, "markov").output
    poem = course.downloads / "markov" / "paradise.lost.txt"
    poem.write_text("my own edition")
    assert "--again" in refusal(course, server.url, "markov")
    assert not server.asked
    assert run(course, server.url, "markov", "--again").exit_code == 0
    assert poem.read_text("utf-8").endswith(POEM)
    assert [path.name for path in course.downloads.iterdir()] == ["markov"]


def test_a_folder_serves_as_a_mirror(course, tmp_path):
    (tmp_path / "pg219.txt").write_bytes(ebook(NOVEL))
    assert "There is no file" in refusal(course, tmp_path, "markov")
    assert "an http(s) address or a folder" in refusal(course, tmp_path / "absent")
    (tmp_path / "pg20.txt").write_bytes(ebook(POEM))
    assert run(course, tmp_path, "markov").exit_code == 0
    assert not Assignment(course, "markov").data.in_use.practice


def test_the_recipe_is_the_assignment_s_own(course, tmp_path):
    recipe = course.source("markov") / "download.py"
    recipe.write_text("ADDRESSES = []\nprepare = lambda arrived: {'../stray.txt': 'text'}\n")
    assert isinstance(run(course, tmp_path, "markov").exception, GraderFault)
    recipe.unlink()
    assert "markov has nothing to download" in run(course, tmp_path, "markov").output
    assert not course.downloads.exists()


def test_an_interrupted_replacement_leaves_the_old_folder(tmp_path, monkeypatch):
    folder, rename = tmp_path / "set", Path.rename
    install(folder, {"a.txt": b"old"}, {})

    def interrupted(source, target):
        if source.parent != tmp_path:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        install(folder, {"a.txt": b"new"}, {})
    assert list(tmp_path.iterdir()) == [folder]
    assert (folder / "a.txt").read_bytes() == b"old" and is_as_downloaded(folder)


@settings(max_examples=15)
@given(st.text("abc *\n", max_size=60), st.text("abc *\n", max_size=60))
def test_nothing_around_a_book_is_kept(before, after):
    recipe = Modules({"download.py": (ROOT / "solutions/markov/download.py").read_bytes()})
    book = recipe.BOOKS["paradise.lost.txt"]._replace(least_characters=0)
    poem = POEM.replace(FILLER, "")
    work = recipe.module("download")._work(f"{before}\n{poem}{after}", book)
    assert work == f"PARADISE LOST\n\n{poem}"
