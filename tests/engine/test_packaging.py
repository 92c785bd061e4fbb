"""Submissions as browsers, editors and archivers leave them."""

import stat
import zipfile

import pytest

from autograder.errors import Refused
from autograder.submission.contents import pledge_problem
from autograder.submission.locating import locate
from autograder.submission.stamp import STAMP_FILE, make_stamp
from tests.support import lost, noted, said


@pytest.fixture
def zipped(tmp_path):
    def write(files, name="work.zip"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for entry, content in files.items():
                archive.writestr(entry, content)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("asked", "given"),
    [
        ("language.py", "Language.py"),
        ("language.py", "language-1.py"),
        ("language.py", "language (1).py"),
        ("language.py", "language copy 2.py"),
        ("language.py", "language.py.txt"),
        ("language.py", "PS6/code/language.py"),
        ("nucleotide_sequence.txt", "nucleotide_sequence.txt.txt"),
        ("nucleotide_sequence.txt", "Nucleotide Sequence.TXT"),
        ("nucleotide_sequence.txt", "nucleotide_sequence"),
        ("paradise.lost.mm.1.txt", "paradise_lost_mm_1.txt"),
        ("paradise.lost.mm.1.txt", "paradise-lost-mm-1.txt"),
        ("paradise.lost.mm.1.txt", "paradise lost mm 1 (2).txt"),
        ("paradise.lost.mm.2.txt", "paradise.lost.mm.2-1.txt"),
        ("paradise.lost.mm.2.txt", "paradise-1.lost.mm.2.txt"),
        ("answers.toml", "answers.toml.txt"),
    ],
)
def test_a_renamed_file_is_found_and_the_report_says_so(grader_of, asked, given):
    submission = locate(grader_of("markov").assignment, {given: b"work"})
    assert submission.found == {asked: given}
    assert noted(submission) == [f"Used {given} as {asked}."]


@pytest.mark.parametrize(
    "name", ["language.pyc", "language.txt", "my_language.py", "paradise.lost.mm.5.txt", "language"]
)
def test_other_files_are_not_mistaken_for_ours(grader_of, name):
    assert locate(grader_of("markov").assignment, {name: b"work"}).found == {}


def test_two_equal_candidates_are_both_named_and_neither_is_guessed(grade, right):
    copies = {"sums.py": None, "sums-1.py": right["sums.py"], "sums (2).py": b"x = 1"}
    result = grade(replace=copies)
    assert lost(result) == {"total", "mean", "largest"}
    assert "sums (2).py and sums-1.py" in said(result, "total")
    assert "sums (2).py and sums-1.py" in result.staff_flags[0]


def test_work_is_preferred_to_an_untouched_stub(grade, toy, right):
    result = grade(replace={"sums.py": toy.blanks["sums.py"], "sums-1.py": right["sums.py"]})
    assert not lost(result)
    assert noted(result) == ["Used sums-1.py as sums.py, and not sums.py."]


def test_a_wrapped_zip_from_a_mac_gets_the_same_rows(toy_grader, hand_in, zipped, right):
    files = {f"ps 6/{name}": content for name, content in right.items()}
    files |= {
        "__MACOSX/ps 6/._sums.py": b"\0",
        "ps 6/.DS_Store": b"\0",
        "ps 6/venv/pyvenv.cfg": b"",
    }
    files |= {f"ps 6/venv/lib/{n}.py": b"" for n in range(100)}
    assert toy_grader.grade(zipped(files)).rows == toy_grader.grade(hand_in()).rows


def test_a_zip_inside_the_upload_is_opened(toy_grader, zipped, right):
    inner = zipped({f"w\\{name}": content for name, content in right.items()}, "inner.zip")
    assert not lost(toy_grader.grade(zipped({"upload.zip": inner.read_bytes()})))


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"../escape.py": b""}, "leads outside"),
        ({"a\\..\\..\\escape.py": b""}, "leads outside"),
        ({"/escape.py": b""}, "leads outside"),
        ({"C:/escape.py": b""}, "leads outside"),
        ({link("sums.py"): b"../elsewhere"}, "link that points outside"),
        ({"bomb": bytes(3 * 2**20)}, "limit of 2 MB"),
        ({str(n): b"" for n in range(41)}, "more than 40 files"),
        ({"a": b"", "a/b": b""}, "both a file and a folder"),
        ({"x" * 300: b""}, "too long"),
    ],
)
def test_a_bad_archive_is_refused_with_the_cause(toy_grader, zipped, tmp_path, files, cause):
    with pytest.raises(Refused, match=cause):
        toy_grader.grade(zipped(files))
    assert [path.name for path in tmp_path.iterdir()] == ["work.zip"]


@pytest.mark.parametrize("damage", [lambda _: b"hello", lambda raw: raw[:-30], lambda _: b""])
def test_what_is_not_a_whole_zip_is_refused(toy_grader, zipped, right, damage):
    path = zipped(right)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(Refused, match="not a zip file, or it is damaged"):
        toy_grader.grade(path)


def test_a_link_out_of_a_folder_is_refused(toy_grader, hand_in, toy):
    folder = hand_in(replace={"sums.py": None})
    (folder / "sums.py").symlink_to(toy.source / "sums.py")
    with pytest.raises(Refused, match="points outside"):
        toy_grader.grade(folder)


def test_work_stamped_with_other_data_is_refused(grade, toy):
    stamp = make_stamp(toy)
    assert not lost(grade(replace={STAMP_FILE: stamp}))
    with pytest.raises(Refused, match="has not been marked"):
        grade(replace={STAMP_FILE: stamp.replace(toy.data.in_use.fingerprint.encode(), b"other")})


def test_an_untouched_write_up_is_not_a_write_up(grade, toy):
    blank = toy.blanks["README.problem2.txt"]
    files = {"README.problem2.txt": blank.replace(b"\n", b"\r\n"), "readme_problem2.PDF": b"%PDF"}
    assert grade(replace=files).written[0].files == ["readme_problem2.PDF"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (
            "Name: Test Student\nID: 1\nHours spent (a whole number): 5\nI pledge (yes or no): Yes",
            None,
        ),
        ("NAME:\nTest Student\n\nNetID:\nts1\nHours?\n12\nHonor code:\nyes.", None),
        ("Name: Test Student\nID: 1\nHours: 5\nI pledge (yes or no):", "not signed"),
        ("Name: Test Student\nID: 1\nHours: 5\nI pledge (yes or no): no", "not signed"),
        ("Name:\nID: 1\nHours: 5\nPledge: yes", "gives no name"),
        ("Name: Test Student\nID: 1\nHours: 5.5\nPledge: yes", "whole number"),
    ],
)
def test_the_pledge(text, problem):
    found = pledge_problem(text.encode("utf-16"))
    assert problem in found if problem else found is None


def test_only_a_copy_of_the_source_folder_is_given_output_files(toy_grader, toy_copy):
    copy = toy_copy.source("toy")
    assert not lost(toy_grader.grade(copy))
    (copy / "checks/test_hidden.py").write_text("# a guess")
    assert lost(toy_grader.grade(copy)) == {"bases.txt"}
