"""`autograder class --compare`."""

import io
import json
import re
import shutil
import tarfile
from pathlib import Path
from random import Random

import pytest

from autograder.classroom.similarity.comparing import last_comparison
from autograder.errors import Refused
from autograder.files import write_tree
from benchmarks.classes import unused_function
from tests.classroom.support import ESSAY, RIGHT, gradebook, work, zipped

FILE = "composition.py"
CODE = RIGHT + unused_function(Random(1)).encode()
OLD = CODE + b"# Last year's secret\n"
CLASS = work("copier/", CODE, f"## 1b\n{ESSAY}\n".encode()) | work("honest/")


def notebook(source, kind="code"):
    cell = {"cell_type": kind, "metadata": {}, "source": source, "outputs": []}
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": [cell]}
    ).encode()


def tarred(name, content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        (entry := tarfile.TarInfo(name)).size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def sources(cohort):
    leads = last_comparison(cohort).leads
    return {lead.first.label: lead.students for lead in leads if lead.kind == "outside"}


@pytest.fixture
def old(tmp_path):
    write_tree(tmp_path / "2025", work("ann/", OLD))
    return tmp_path / "2025"


ZIP = zipped({FILE: OLD})
KEPT_AS = {
    "2025": {FILE: OLD},
    "2025/ann/gc": {f"ann/gc/{FILE}": OLD, "ann/gc/.git/config": b"x", "ann/a.pdf": b"%PDF"},
    "2025/ann.zip": {"ann.zip": ZIP},
    "2025/ann.tar.gz/gc": {"ann.tar.gz": tarred(f"gc/{FILE}", OLD)},
    "2025/ann.ipynb": {"ann.ipynb": notebook(f"%%time\n{OLD.decode()}")},
    "2025/essay.ipynb": {"essay.ipynb": notebook(ESSAY, "markdown")},
    "2025/essay.md": {"essay.md": f"# Mine\n{ESSAY}".encode("utf-16")},
    "2025/hw1.py": {"hw1.py": OLD.replace(b"gc_content", b"other_name")},
    "2025/canvas.zip/ann_1_2_gc.zip": {"canvas.zip": zipped({"ann_1_2_gc.zip": ZIP})},
    "2025/all.zip/moodle.zip/Ann_7_assignsubmission_file/gc.zip": {
        "all.zip": zipped({"moodle.zip": zipped({"Ann_7_assignsubmission_file/gc.zip": ZIP})})
    },
}


def test_work_is_found_however_it_is_kept(run, tmp_path):
    for number, (label, files) in enumerate(KEPT_AS.items()):
        write_tree(folder := tmp_path / str(number) / "2025", files)
        assert sources(run(CLASS, compare=[folder])) == {label: ["copier"]}


def test_it_changes_no_mark_and_no_report_and_the_lead_opens(run, out, old):
    def for_students():
        return gradebook(out), {path: path.read_text() for path in out.glob("reports/*")}

    run(CLASS, published=True)
    before = for_students()
    cohort = run(CLASS, compare=[old])
    assert for_students() == before and cohort.snapshot.graded_now == 0
    [path] = re.findall(r'href="(pairs/.*?)"', (out / "similarity.html").read_text())
    page = (out / path).read_text()
    assert "2025/ann" in page and "secret" in page and 'class="code match"' in page


def test_it_is_remembered_until_it_is_replaced_or_dropped(run, out, old, tmp_path):
    run(CLASS, compare=[old])
    assert sources(run(CLASS)) == {"2025/ann": ["copier"]}
    moved = shutil.move(old, tmp_path / "moved")
    with pytest.raises(Refused, match="which the last run used for --compare"):
        run(CLASS)
    assert sources(run(CLASS, compare=[moved])) == {"moved/ann": ["copier"]}
    assert sources(run(CLASS, compare=[Path("none")])) == {}
    cohort = run(CLASS)
    assert sources(cohort) == {} and not list(out.glob("pairs/*"))
    assert "secret" not in str(cohort.store.db.run("SELECT * FROM records"))


def test_a_mistyped_folder_is_refused_before_anything_is_made(run, out, tmp_path):
    with pytest.raises(Refused, match="no such folder"):
        run(CLASS, compare=[tmp_path / "typo"])
    assert not out.exists()


def test_what_cannot_be_read_is_named_and_hides_nothing_else(run, out, old, tmp_path):
    write_tree(old, {"a.zip": ZIP[:40], "b.ipynb": b"{", "c.zip": zipped({"d.zip": b"no"})})
    (empty := tmp_path / "other" / "2025").mkdir(parents=True)
    cohort = run(CLASS, compare=[old, empty])
    assert sources(cohort) == {f"{tmp_path.name}/2025/ann": ["copier"]}
    assert "other/2025: no Python file" in cohort.notices[0] and "3 files" in cohort.notices[1]
    page = (out / "similarity.html").read_text()
    assert all(f"2025/{name}" in page for name in ("a.zip", "b.ipynb", "c.zip/d.zip"))


@pytest.mark.parametrize("as_zip", [True, False])
def test_the_class_is_not_compared_with_its_own_download(run, tmp_path, as_zip):
    write_tree(folder := tmp_path / "more", {"x.py": RIGHT})
    cohort = run(CLASS, as_zip, compare=[tmp_path])
    assert last_comparison(cohort).folders == {folder.parent.name: 1}


def test_a_library_is_named_by_what_it_defines_and_a_team_is_one_author(run, out, tmp_path):
    files = {}
    for number in range(7):
        files |= work(f"s{number}/") | {f"s{number}/tools.py": unused_function(Random(0)).encode()}
    (groups := tmp_path / "groups.csv").write_text("id,group\na,s0\nb,s0\n")
    [lead] = last_comparison(run(files, groups=groups)).leads
    assert (lead.kind, lead.defines, len(lead.students)) == ("library", ["_unused"], 7)
    assert "A library that 7 students have" in (out / "similarity.html").read_text()
