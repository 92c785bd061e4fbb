"""Methods, exceptions, generators and variables, from the stub to the marks."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks import Call
from autograder.classroom.batch.record import make_record
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.manifest import Manifest
from autograder.errors import Refused
from autograder.evidence.observations import Raised
from autograder.evidence.reference import ReferenceValues
from autograder.files import write_tree
from autograder.grading.grader import Grader
from autograder.kit.storing import StoredCell
from autograder.release.kit_files import kit_files
from autograder.result import Status
from autograder.submission.locating import locate
from autograder.submission.slots import slots_of
from tests.support import lost, said

SOURCE = """import itertools

# BEGIN SOLUTION
CODONS = 4**3
# END SOLUTION


def powers(base):
    # BEGIN SOLUTION
    return (base**n for n in itertools.count())
    # END SOLUTION


def first_over(base, limit):
    # BEGIN SOLUTION
    return next(each for each in powers(base) if each > limit)
    # END SOLUTION


class Profile:
    def __init__(self, pseudocount):
        # BEGIN SOLUTION
        if pseudocount < 0:
            raise ValueError("A pseudocount cannot be negative.")
        self.counts = dict.fromkeys("ACGT", pseudocount)
        # END SOLUTION

    def fit(self, sequence):
        # BEGIN SOLUTION
        for base in sequence:
            self.counts[base] += 1
        return self
        # END SOLUTION

    # BEGIN SOLUTION
    def total(self):
        return sum(self.counts.values())
    # END SOLUTION

    def share(self, base):
        # BEGIN SOLUTION
        return self.counts[base] / self.total()
        # END SOLUTION
"""
COURSE = {
    "counting.py": SOURCE,
    "assignment.toml": """
title = "Profiles"
order = 1
problems = [{ number = 1, title = "Counting" }]
limits = { call_seconds = 1 }
builds_on = { "Profile.share" = ["Profile.fit"], first_over = ["powers"] }
[modules]
"counting.py" = [
    "CODONS", "powers", "first_over", "Profile.__init__", "Profile.fit", "Profile.share"
]
""",
    "handout.md": "# Profiles\n\n"
    + "".join(
        f"**Code**. `{name}` is to be written.\n\n"
        for name in ("CODONS", "powers(b)", "first_over(b)", "Profile(p)", "Profile.fit(s)")
    )
    + "**Code**. `Profile.share(base)` is the last.\n",
    "checks/domains.py": "class Profile:\n    def fit(sequence):\n        return True\n",
    "checks/test_public.py": """
from autograder.checks import Call, check

@check("Profile.__init__", points=1, problem=1)
def test_start(student):
    "Starts from the pseudocount, unless that is negative."
    assert student.make(2).counts == dict.fromkeys("ACGT", 2), "each count should be 2."
    student.raises(ValueError, -1)

@check("Profile.fit", points=0, problem=1)
def test_in_turn(student):
    "Counts twice."
    profile = student.make(0)
    profile.fit("AC")
    profile.fit("A")
    assert profile.counts["A"] == 2, "A has come twice."

@check("Profile.share", points=0, problem=1)
def test_after_fit(student):
    "Uses what fit has counted."
    student.expect(Call((0,)).method("fit", "AAC").method("share", "A"), returns=2 / 3)
""",
    "checks/test_hidden.py": """
from autograder.checks import Call, check

TEXTS = ["ACGTTG", "GGCAT", "TTTAC", "CAG", "ACCCGT", "GATTACA"]

@check("CODONS", points=1, problem=1)
def test_codons(student, reference):
    "Counts the codons."
    student.equals(reference.CODONS)

@check("powers", points=2, problem=1)
def test_powers(student):
    "Goes on for ever."
    student.agrees(Call((base,)).first(100) for base in (2, 3, 5))

@check("first_over", points=2, problem=1)
def test_first_over(student):
    "Finds the first."
    student.agrees([(2, 0), (3, 10), (2, 2**150)])

@check("Profile.fit", points=2, problem=1)
def test_fit(student):
    "Counts."
    student.agrees(Call((n,), then=(s,)).attribute("counts") for n, s in enumerate(TEXTS))

@check("Profile.share", points=2, problem=1)
def test_share(student):
    "Divides."
    student.agrees(Call((n,)).method("fit", s).method("share", "G") for n, s in enumerate(TEXTS))
    student.raises(LookupError, Call((1,), then=("X",)))
""",
}


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_tree(root / "solutions/profiles", {name: text.encode() for name, text in COURSE.items()})
    return Assignment(Course.find(root), "profiles")


@pytest.fixture(scope="module")
def graded(launcher, profiles):
    grader = Grader(launcher, profiles)

    def graded(*edits, files=None):
        source = SOURCE
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in source
            source = source.replace(old, new)
        return grader.grade(locate(profiles, files or {"counting.py": source.encode()}))

    return graded


@pytest.mark.parametrize(
    "edits",
    [
        (),
        ("raise ValueError(", "raise type('Mine', (ValueError,), {})("),
        ("        return self\n", ""),
        ("return (base**n for n in itertools.count())", "yield from map(base.__pow__, range(999))"),
    ],
)
def test_right_work_gets_full_marks(graded, edits):
    result = graded(*edits)
    assert result.score == 10 and {row.status for row in result.rows} == {Status.PASSED}


def test_the_stub_is_not_started_and_shows_no_helper(graded, profiles):
    stub = profiles.blanks["counting.py"]
    assert b"CODONS = ..." in stub and b"total" not in stub and b"4**3" not in stub
    assert {row.status for row in graded(files=profiles.blanks).rows} == {Status.NOT_STARTED}


@pytest.mark.parametrize(
    ("target", "old", "new"),
    [
        ("CODONS", "4**3", "3**4"),
        ("CODONS", "CODONS", "codons"),
        ("powers", "count()", "count(1)"),
        ("powers", "(base**n for n in itertools.count())", "1 / 0"),
        ("Profile.__init__", "pseudocount < 0", "False"),
        ("Profile.__init__", "raise ValueError", "raise TypeError"),
        ("Profile.__init__", "pseudocount < 0", "True"),
        ("Profile.__init__", '"ACGT", pseudocount', '"ACGT", 1'),
        ("Profile.__init__", "def __init__", "def _init_"),
        ("Profile.fit", "+= 1", "= 1"),
        ("Profile.fit", "+= 1", "+= one"),
        ("Profile.fit", "for base in sequence:", "for base in sequence"),
        ("Profile.fit", "for base in sequence:", "while True:\n            base = 'A'"),
        ("Profile.fit", "def fit", "def fits"),
        ("Profile.share", "/ self.total()", "/ (self.total()"),
        ("Profile.share", "self.counts[base] /", "self.counts.get(base, 0) /"),
    ],
)
def test_one_mistake_costs_once(graded, target, old, new):
    assert lost(graded(old, new)) == {target}


def test_a_second_mistake_is_not_hidden_by_the_first(graded):
    result = graded("+= 1", "= 1", "/ self.total()", "/ (self.total() + 1)")
    assert lost(result) == {"Profile.fit", "Profile.share"}


def test_a_failure_is_shown_as_the_lines_that_reproduce_it(graded):
    result = graded("+= 1", "= 1")
    text = said(result, "Profile.fit")
    assert 'profile = Profile(0)\nprofile.fit("AC")\nprofile.fit("A")\nprofile.counts\n' in text
    hidden = next(row for row in result.rows if row.hidden and row.target == "Profile.fit")
    assert 'profile.fit("TT")' in hidden.message and "self.counts={" in hidden.trace
    assert "`=` for `+=`" in hidden.hint and hidden.score == 1
    assert "Profile(-1)" in (text := said(graded("< 0", "< -5"))) and "raise ValueError" in text
    assert "line 30" in said(graded("in sequence:", "in sequence"), "Profile.fit")


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("        return self\n", "        return (self)\n", {"Profile.fit"}),
        ("sum(self.counts.values())", "sum(self.counts.values(), 0)", {"Profile.share"}),
        ("be negative", "be below 0", {"Profile.__init__", "Profile.fit", "Profile.share"}),
        ("4**3", "64", {"CODONS"}),
    ],
)
def test_a_decision_is_about_a_method_and_what_it_uses(graded, profiles, old, new, changed):
    def digests(source):
        work = locate(profiles, {"counting.py": source.encode()})
        return make_record(profiles, work, graded(files=work.files)).summary.digests

    before, after = digests(SOURCE), digests(SOURCE.replace(old, new))
    assert {name for name in before if before[name] != after[name]} == changed


def test_a_second_cell_of_a_class_is_not_offered_in_its_place(profiles, tmp_path):
    def store(body, cell_id):
        slot = slots_of(profiles.manifest)["%%code Profile"]
        StoredCell(tmp_path, profiles, slot).store(body, False, cell_id)

    store(SOURCE[SOURCE.index("class Profile") :], "first")
    with pytest.raises(Refused, match=r"lacks Profile.__init__ and Profile.share. The whole class"):
        store("class Profile:\n    def fit(self, sequence):\n        pass", "second")


def test_a_class_is_written_in_one_cell_of_the_notebook(graded, profiles, tmp_path):
    files = kit_files(profiles)
    notebook = json.loads(files["profiles.ipynb"])
    firsts = ["".join(each["source"]).partition("\n")[0] for each in notebook["cells"]]
    assert [line for line in firsts if "Profile" in line and line[0] == "%"] == [
        "%%code Profile",
        *(f"%check Profile.{name}" for name in ("__init__", "fit", "share")),
    ]
    write_tree(tmp_path, files)
    for header, slot in slots_of(profiles.manifest).items():
        body = "CODONS = 64" if slot.name == "CODONS" else slot.read(SOURCE)
        StoredCell(tmp_path, profiles, slot).store(body, may_go_back=False)
        notebook["cells"][firsts.index(header)]["source"] = f"{header}\n{body}"
    stored = (tmp_path / "counting.py").read_bytes()
    assert b"NotImplemented" not in stored and b"..." not in stored
    for handed_in in ({"counting.py": stored}, {"mine.ipynb": json.dumps(notebook).encode()}):
        result = graded(files=handed_in)
        assert (result.score, result.holds) == (10, [])


ARGUMENTS = st.lists(st.integers(), max_size=2).map(tuple)


@given(ARGUMENTS, st.none() | ARGUMENTS, st.lists(st.none() | ARGUMENTS, max_size=3))
def test_a_case_is_the_same_with_its_own_values(first, then, later):
    call = Call(first, then)
    for each in later:
        call = call.attribute("a") if each is None else call.method("m", *each)
    again = call.with_values(call.values)
    assert (again.written("A.b"), again.digest) == (call.written("A.b"), call.digest)
    assert call.attribute("b").digest != call.attribute("c").digest


def test_a_module_may_not_have_the_name_of_one_of_pythons_own():
    with pytest.raises(ValueError, match="Rename it"):
        Manifest(title="", order=1, problems=[], modules={"profile.py": ["f"]})


def test_slips_in_an_endless_loop_and_in_a_decorated_method(tmp_path):
    source = SOURCE.replace("    def share(", "    @functools.cache\n    def share(")
    texts = COURSE | {"counting.py": f"import functools\n{source}"}
    write_tree(tmp_path / "solutions/profiles", {n: text.encode() for n, text in texts.items()})
    values = ReferenceValues(Assignment(Course.find(tmp_path), "profiles"))
    [slip] = [each for each in values.typical("powers") if each.source.endswith("[1:])")]
    assert "list(" not in slip.source  # which would fill the memory
    assert values.mistaken(slip, Call((2,)).first(3)) is Raised
    [slip] = [
        each
        for each in values.typical("Profile.share")
        if " * " in each.source and "total" in each.source
    ]
    assert values.mistaken(slip, Call((2,), then=("A",))) == 16
