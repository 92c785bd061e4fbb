import json
import shutil
import zipfile

import pytest

from autograder.course.assignment import Assignment
from autograder.course.manifest import Manifest, read_toml
from autograder.course.student_files import student_files
from autograder.errors import GraderFault, Refused
from autograder.files import write_tree
from autograder.kit.checking import open_assignment
from autograder.kit.packing import RECORD, make_record
from autograder.release.build import rehearse, write_kit
from autograder.release.kit_files import kit_files
from tests.release.support import append, run
from tests.support import COURSE, ROOT, autograder


def tree(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def recorded(files):
    return files | {RECORD: make_record(files)}


@pytest.mark.parametrize("name", COURSE.names)
def test_every_assignment_is_released_as_a_folder_and_an_equal_zip(name, tmp_path):
    done = autograder("release", name, "--out", tmp_path, "--practice")
    assert done.returncode == 0, done.stderr
    files, assignment = tree(tmp_path / name), Assignment(COURSE, name)
    with zipfile.ZipFile(tmp_path / f"{name}.zip") as archive:
        zipped = {entry: archive.read(entry) for entry in archive.namelist()}
    assert zipped == {f"{name}/{file}": content for file, content in files.items()}
    assert student_files(assignment).items() <= files.items()
    assert f"{name}-submission.zip" in files["README.md"].decode()
    assert not [file for file, content in files.items() if bytes(ROOT) + b"/" in content]
    assert open_assignment(tmp_path / name).manifest.modules == assignment.manifest.modules


def test_practice_data_needs_its_flag(own_course, tmp_path):
    done = autograder("release", "markov", "--out", tmp_path / "out", "--course", own_course.root)
    assert done.returncode == 2 and "--practice" in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_kit_describes_the_data_released_and_its_work_is_refused_on_other_data(
    own_course, tmp_path, grader_of
):
    shutil.copytree(own_course.root / "data", tmp_path / "private-folder")
    append(tmp_path / "private-folder/markov/paradise.lost.txt", "One more line of verse.")
    assignment = Assignment(own_course, "markov", tmp_path / "private-folder")
    write_tree(tmp_path / "kit", files := kit_files(assignment))
    in_kit = open_assignment(tmp_path / "kit").data.in_use
    assert (in_kit.fingerprint, in_kit.practice) == (assignment.data.in_use.fingerprint, False)
    assert json.loads(files["data-stamp.json"])["data"] == in_kit.fingerprint
    assert not any(b"private-folder" in content for content in files.values())
    with pytest.raises(Refused, match="done on other data"):
        grader_of("markov").grade(tmp_path / "kit")


def test_files_that_are_not_on_the_allow_list_stay_out(own_course):
    before = kit_files(Assignment(own_course, "markov"))
    source = own_course.source("markov")
    extra = ("notes.md", "scratch.py", "figures/key.pdf", "checks/cases.txt")
    write_tree(source, dict.fromkeys(extra, b"x = 1\n"))
    append(source / "assignment.toml", "# Most of them get 3d wrong.")
    assert kit_files(Assignment(own_course, "markov")) == before


def test_a_public_check_that_needs_a_hidden_file_fails_the_build(own_course):
    append(own_course.source("markov") / "checks/test_public.py", "import domains")
    assignment = Assignment(own_course, "markov")
    with pytest.raises(GraderFault, match="No module named 'domains'"):
        rehearse(assignment, kit_files(assignment))


def test_an_untouched_kit_is_replaced_and_its_git_folder_kept(tmp_path):
    places = tmp_path / "a", tmp_path / "a.zip"
    write_kit(recorded({"old.py": b"1", "kept.py": b"2"}), *places)
    write_tree(places[0], git := {".git/HEAD": b"main"})
    write_kit(new := recorded({"kept.py": b"3"}), *places)
    assert tree(places[0]) == new | git


@pytest.mark.parametrize("work", ["a/stub.py", "a/notes.txt", "a/.notes/mine", "a.zip"])
@pytest.mark.parametrize("over_a_kit", [True, False])
def test_work_at_the_destination_is_never_touched(tmp_path, work, over_a_kit):
    places = tmp_path / "a", tmp_path / "a.zip"
    if over_a_kit:
        write_kit(recorded({"stub.py": b"1"}), *places)
    write_tree(tmp_path, {work: b"my work"})
    before = tree(tmp_path)
    with pytest.raises(Refused, match="Nothing was written"):
        write_kit(recorded({"stub.py": b"2"}), *places)
    assert tree(tmp_path) == before


def test_a_submission_with_the_name_of_the_zip_is_kept(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a/stub.py", "my work")
    with pytest.raises(Refused, match=r"holds stub\.py"):
        write_kit(recorded({"stub.py": b"2"}), tmp_path / "a", tmp_path / "a.zip")


def test_the_manifest_survives_being_written_afresh(kit):
    written = read_toml(kit / ".grader/solutions/markov/assignment.toml", Manifest)
    markov = Assignment(COURSE, "markov")
    assert written == markov.manifest.model_copy(update={"hidden_points": markov.hidden_points})


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_both_workflows_pass_actionlint(kit):
    workflows = [*kit.glob(".github/workflows/*"), *ROOT.glob(".github/workflows/*")]
    done = run(kit, "actionlint", *workflows)
    assert len(workflows) >= 2 and done.returncode == 0, done.stdout
