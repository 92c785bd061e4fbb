"""Tar archives are read as zips are, under the same limits. Other kinds are refused by name."""

import gzip
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.errors import Refused
from autograder.submission.locating import open_submission
from tests.classroom.support import RIGHT, work, zipped
from tests.lms.support import CODE, tarred


def link(name, target, kind=tarfile.SYMTYPE):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = kind, target
    return member


@pytest.mark.parametrize(
    ("name", "compression"),
    [("w.tar", ""), ("w.TGZ", "gz"), ("w.tar (1).gz", "gz"), ("w.tar.bz2", "bz2"), ("w.zip", "xz")],
)
def test_a_tar_archive_alone_or_among_other_files(gc, tmp_path, name, compression):
    content = tarred({"./hw/composition.py": RIGHT, "./hw/._composition.py": b"\0"}, compression)
    (tmp_path / name).write_bytes(content)
    assert open_submission(gc, tmp_path / name).files == {"hw/composition.py": RIGHT}
    nested = open_submission(gc, {"outer.zip": zipped({name: content}), "notes.txt": b"x"})
    assert nested.found == {"composition.py": f"outer.zip/{name}/hw/composition.py"}
    assert not nested.holds


def test_links_inside_are_followed_and_devices_are_skipped(gc):
    files = {
        "a/b.py": RIGHT,
        link("a/soft.py", "b.py"): b"",
        link("pipe", "", tarfile.FIFOTYPE): b"",
    }
    files[link("c/hard.py", "a/b.py", tarfile.LNKTYPE)] = b""
    found = open_submission(gc, {"w.tgz": tarred(files)}).files
    assert found == {f"w.tgz/{name}": RIGHT for name in ("a/b.py", "a/soft.py", "c/hard.py")}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: tarred({"../escape.py": b""}), "leads outside"),
        (lambda: tarred({"/escape.py": b""}), "leads outside"),
        (lambda: tarred({link("composition.py", "/elsewhere"): b""}), "points outside"),
        (lambda: tarred({link("a", "../b", tarfile.LNKTYPE): b""}), "points outside"),
        (lambda: tarred({"bomb": bytes(2**21)}), "limit of 1 MB"),
        (lambda: tarred({".hidden/bomb": bytes(11 * 2**20), **CODE}), "unpacks to more than"),
        (lambda: tarred({str(n): b"" for n in range(51)}), "more than 50 files"),
        (lambda: tarred({f".git/{n}": b"" for n in range(2501)}), "more than 2,500 entries"),
        (lambda: tarred({"x" * 2**17: b""}), "header is too long"),
        (lambda: tarred(work(""), "")[:1100], "truncated"),
        (lambda: tarred(work(""))[:-6], "truncated"),
        (lambda: gzip.compress(RIGHT), "not a tar file"),
    ],
)
def test_a_bad_tar_archive_is_refused_with_the_cause(gc, make, cause):
    with pytest.raises(Refused, match=cause):
        open_submission(gc, {"w.tar.gz": make()})


@pytest.mark.parametrize("name", ["work.rar", "work.7z", "work.tar.zst"])
def test_another_kind_is_refused_by_name_unless_nothing_is_missing(gc, name):
    with pytest.raises(Refused, match=f"{name} is a kind of archive that cannot be opened"):
        open_submission(gc, {name: b"???"})
    assert name in open_submission(gc, CODE | {name: b"???"}).holds[0]
    assert not open_submission(gc, work("") | {name: b"???"}).holds


def test_a_write_up_in_an_archive_beside_the_code_is_found(gc):
    submission = open_submission(gc, CODE | {"rest.zip": zipped({"README.problem1.md": b"Bias."})})
    assert submission.write_ups == {1: ["rest.zip/README.problem1.md"]}


names = st.sampled_from([a + b for a in ("", "é/", "a b/c/") for b in ("a.txt", "李", "x" * 120)])


@given(st.dictionaries(names, st.binary(max_size=600), min_size=1, max_size=6))
def test_a_tar_and_a_zip_give_the_same_files(gc, files):
    expected = {f"w.zip/{name}": content for name, content in files.items()}
    for archive in (zipped(files), tarred(files), tarred(files, "")):
        assert open_submission(gc, {"w.zip": archive}).files == expected


@given(st.sampled_from(["gz", "bz2", "xz"]), st.integers(0, 400), st.binary(max_size=3))
def test_a_damaged_tar_is_refused_or_whole_and_never_short_of_a_file(gc, kind, at, junk):
    content = tarred(work(""), kind)
    damaged = content[:at] + junk + content[at + 3 :]
    try:
        files = open_submission(gc, {"w.tgz": damaged}).files
    except Refused:
        return
    assert files == work("w.tgz/")


def test_only_so_many_archives_are_opened_and_the_rest_hold_the_total(gc):
    files = {f"{n:02}.tgz": tarred({"a.png": b"x"}) for n in range(11)}
    (hold,) = open_submission(gc, files).holds
    assert hold.startswith("10.tgz was not read")
