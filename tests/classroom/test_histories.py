"""Whatever befalls a class, in any order, its totals are those of a simple model."""

import itertools
import re
import shutil
import tempfile
from contextlib import ExitStack, closing
from copy import deepcopy
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from autograder.classroom.batch import workers
from autograder.classroom.batch.workers import UploadGrader
from autograder.classroom.marking import publishing
from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.outputs import write_outputs
from autograder.classroom.run import open_class, run_class
from autograder.classroom.settings import Options
from autograder.errors import Refused
from tests.classroom.simple_model import CHECKS, NOTHING, UNREAD, Fact, HandIn, SimpleClass
from tests.classroom.support import (
    PARTLY,
    RIGHT,
    gradebook,
    reword,
    rows_of,
    save_rows,
    work,
    write_course,
    zipped,
)

NAMES = {"41": "Ann Lee", "42": "Bo Sample", "43": "Cy Lee"}
AUTHOR, PARTNER = "41", "43"  # all that the first hands in is for both
ROSTER = "Student,ID,SIS User ID,SIS Login ID,Section,GC content (7)\n" + "".join(
    f"{name},{id},,,A,\n" for id, name in NAMES.items()
)
RULES = """time_zone = "UTC"
due = "2027-03-10 23:59"
closes = "2027-03-12 23:59"
late_percent_per_day = 10
"""
# The question, the check and the points of each kind of override. No check gives those points.
OVERRIDES = {
    "check": ("gc_content", "Measures either case", [1.5]),
    "function": ("gc_content", "", [2, 5]),
    "total": ("", "", [0, 7]),
}

STUDENTS, PICKS = st.sampled_from(["41", "42"]), st.integers(0, 5)
MARKS = st.sampled_from([0, 1.5, 3])
UPLOADS = st.dictionaries(
    STUDENTS,
    st.tuples(
        st.sampled_from([0, 0, 1, 2, 3]),
        st.sampled_from(["partly", "right"]),
        st.sampled_from(["Bias.", "Selection.", "Bias.", UNREAD]),
    ),
    min_size=1,
)


def pick(items, at):
    return list(items)[at % len(items)]


def moment(day, minute):
    return datetime(2027, 3, 10 + day, *divmod(minute, 60), tzinfo=UTC)


def shared(hand_in):
    return [hand_in, hand_in._replace(student=PARTNER)] if hand_in.student == AUTHOR else [hand_in]


def gradescope_export(hand_ins):
    files, metadata = {}, ""
    for each in hand_ins:
        folder, code = f"submission_{each.minute}", RIGHT if each.code == "right" else PARTLY
        files |= work(f"{folder}/", code, f"## 1b (3 points)\n{each.answer}\n".encode())
        if each.answer == UNREAD:
            del files[f"{folder}/README.problem1.txt"]
            files[f"{folder}/answers.rar"] = b"Rar!\x1a\x07\x00"
        team = (f"  - :name: {NAMES[h.student]}\n    :sid: '{h.student}'\n" for h in shared(each))
        metadata += f"{folder}:\n  :submitters:\n{''.join(team)}"
        metadata += f"  :created_at: {moment(*each[:2]):%F %T}.000000000 Z\n"
    return zipped(files | {"submission_metadata.yml": metadata})


class History(RuleBasedStateMachine):
    """Each event befalls both the class's folder and the model."""

    def __init__(self, courses):
        super().__init__()
        self.courses, self.model, self.cohort = courses, SimpleClass(), None
        self.root = Path(tempfile.mkdtemp(dir=courses))
        self.out, self.numbers = self.root / "out", itertools.count(1)
        self.entries = {}  # of the policy, by kind and student
        self.undoable = []  # the site's actions, each with its facts
        self.seen = {}  # the work that the giver of each reason saw
        self.sheets = []
        self.out.mkdir()
        (self.out / "roster.csv").write_text(ROSTER)

    def teardown(self):
        if self.cohort:
            self.cohort.close()
        shutil.rmtree(self.root)

    def run(self, uploads=None, again=(), **options):
        """`again` are hand-ins that an earlier download held."""
        download, model = None, self.model
        if uploads is not None:
            new = [HandIn(day, next(self.numbers), s, *rest) for s, (day, *rest) in uploads.items()]
            held = [*new, *(each for each in again if each.student not in uploads)]
            number = len(self.cohort.register.downloads) + 1 if self.cohort else 1
            model.downloads[number] = [one for each in held for one in shared(each)]
            (download := self.root / f"{number}.zip").write_bytes(gradescope_export(held))
        policy = f'{RULES}attempt = "{model.rule}"\n{"".join(self.entries.values())}'
        (self.out / "policy.toml").write_text(policy)
        if self.cohort:
            self.cohort.close()
        course = self.courses / model.version
        self.cohort = run_class(Options("gc", download, self.out, course=course, **options)).cohort

    def on_site(self, facts, action, *arguments, **options):
        """What is refused must be something that would have changed no total."""
        changed, facts = deepcopy(self.model), [*facts, *self.partners(facts[0], action)]
        changed.facts += facts
        try:
            done = action(Staff(self.cohort, "Ann"), *arguments, **options)
        except Refused:
            assert all(changed.outcome(s).total == self.model.outcome(s).total for s in NAMES)
        else:
            self.model.facts += facts
            self.undoable.append((done.id, facts))

    def partners(self, fact, action):
        """What is decided of a group's work is decided for the partner too."""
        if fact.student != AUTHOR:
            return []
        own, theirs = (self.model.outcome(each).hand_in for each in (AUTHOR, PARTNER))
        is_same_work = own and theirs in shared(own)
        if action in (Staff.set_time, Staff.withdraw_attempt) or (
            is_same_work and action in (Staff.mark, Staff.credit, Staff.release)
        ):
            about = shared(fact.about)[1] if isinstance(fact.about, HandIn) else fact.about
            return [fact._replace(student=PARTNER, about=about)]
        return []

    def work_of(self, student, kind):
        """What one sees who makes this kind of decision, or None if it cannot be made."""
        hand_in = self.model.outcome(student).hand_in
        if kind == "total":
            return hand_in or NOTHING
        if hand_in is None or kind in ("release", "time"):
            return hand_in
        return hand_in.answer if kind == "mark" else hand_in.code

    def reason(self, work):
        self.seen[reason := f"reason-{next(self.numbers)}"] = {work}
        return reason

    def attempt_id(self, hand_in):
        (attempt,) = (
            each
            for each in self.cohort.register.attempts(hand_in.student)
            if each.submitted == moment(*hand_in[:2])
        )
        return attempt.id

    @initialize(
        uploads=UPLOADS, counts=st.sampled_from(["latest", "best"]), mark=MARKS, show=st.booleans()
    )
    def first_download(self, uploads, counts, mark, show):
        self.model.rule, self.model.is_published = counts, show
        self.run(uploads, published=show)
        for student in NAMES:
            self.mark_on_the_site(student, mark)

    @rule(uploads=UPLOADS, is_whole=st.booleans(), mark=st.none() | MARKS)
    def download(self, uploads, is_whole, mark):
        latest = [own[-1] for student in ("41", "42") if (own := self.model.hand_ins(student))]
        self.run(uploads, latest if is_whole else ())
        for student in uploads if mark is not None else ():
            self.agrees_with_the_model()
            self.mark_on_the_site(student, mark)

    @rule(student=STUDENTS, points=MARKS)
    def mark_on_the_site(self, student, points):
        if answer := self.work_of(student, "mark"):
            facts, comment = [Fact("mark", student, answer, points)], self.reason(answer)
            self.on_site(facts, Staff.mark, [student], "Q1b", points=points, comment=comment)

    @rule(student=STUDENTS, points=MARKS, uploads=st.none() | UPLOADS)
    def mark_in_the_sheet(self, student, points, uploads):
        """The run that reads the mark may bring another answer."""
        if answer := self.work_of(student, "mark"):
            rows, digest = rows_of(self.out / "marks.csv"), self.cohort.digest(student, "Q1b")
            (row,) = (r for r in rows if r["student"] == student and digest in r["code"])
            row.update(mark=points, comment=self.reason(answer))
            save_rows(self.out / "marks.csv", rows)
            fact = Fact("mark", student, answer, points)
            self.model.facts += [fact, *self.partners(fact, Staff.mark)]
            self.run(uploads)

    @rule(at=PICKS)
    def put_back_an_older_sheet(self, at):
        (self.out / "marks.csv").write_bytes(pick(self.sheets, at))
        self.run()

    @rule(student=STUDENTS, kind=st.sampled_from(list(OVERRIDES)), at=PICKS)
    def override(self, student, kind, at):
        question, check, values = OVERRIDES[kind]
        if seen := self.work_of(student, kind):
            points = pick(values, at)
            given = [student], question, points, self.reason(seen), check
            self.on_site([Fact(kind, student, seen, points)], Staff.override, *given)

    @rule(student=STUDENTS)
    def credit(self, student):
        if code := self.work_of(student, "credit"):
            given = [student], "gc_content", 4, self.reason(code)
            self.on_site([Fact("credit", student, code, 4)], Staff.credit, *given)

    @rule(student=STUDENTS | st.just(""))
    def bonus(self, student):
        whom = [student] if student else None
        self.on_site([Fact("bonus", student, None, 0.5)], Staff.bonus, whom, 0.5, "A typo")

    @rule(student=STUDENTS)
    def release(self, student):
        if hand_in := self.work_of(student, "release"):
            self.on_site([Fact("release", student, hand_in, True)], Staff.release, student)

    @rule(student=STUDENTS, day=st.integers(0, 3), in_policy=st.booleans())
    def enter_a_time(self, student, day, in_policy):
        """The policy's is for the upload that came last."""
        if own := self.model.hand_ins(student):
            hand_in, time = max(own, key=lambda each: each.minute), (day, next(self.numbers))
            fact, at = Fact("time", student, hand_in, time), moment(*time)
            if in_policy:
                self.entries[fact[:2]] = f'[[submitted]]\nstudent = "{student}"\nat = "{at}"\n'
                self.model.facts.append(fact._replace(origin="policy"))
                self.run()
            else:
                self.on_site([fact], Staff.set_time, student, self.attempt_id(hand_in), at)

    @rule(keep=st.booleans())
    def settle_what_has_lapsed(self, keep):
        for student in NAMES:
            for lapse in self.cohort.standing(student).lapses[:1]:
                old = lapse.entry.decision
                kinds = (kind for kind, each in OVERRIDES.items() if each[:2] == old.subject)
                kind = next(kinds) if old.kind == "override" else old.kind
                is_time = kind == "time"
                value = (
                    (old.at.day - 10, 60 * old.at.hour + old.at.minute) if is_time else old.points
                )
                seen = self.work_of(student, kind)
                if keep and kind in OVERRIDES:
                    self.seen[old.reason].add(seen)
                facts = [Fact(kind, student, seen, value if keep else None, old.origin)]
                self.on_site(facts, Staff.settle_lapse, student, lapse.entry.order, keep)
                if old.origin == "policy":  # it ends with the entry, so is not undone here
                    self.undoable.pop()

    @rule(student=STUDENTS, at=PICKS, choose=st.booleans())
    def choose_or_withdraw_an_attempt(self, student, at, choose):
        if own := self.model.hand_ins(student):
            hand_in = pick(own, at)
            fact, action = Fact("withdrawn", student, hand_in, True), Staff.withdraw_attempt
            if choose:
                fact, action = Fact("choice", student, None, hand_in), Staff.choose
            self.on_site([fact], action, student, self.attempt_id(hand_in))

    @rule(at=PICKS)
    def withdraw_a_download(self, at):
        if later := [number for number in self.model.downloads if number > 1]:
            Staff(self.cohort, "Ann").withdraw_download(number := pick(later, at))
            del self.model.downloads[number]

    @rule(at=PICKS)
    def undo(self, at):
        if self.undoable:
            id, facts = self.undoable[place := -1 - at % len(self.undoable)]
            try:
                self.cohort.log.undo(id, "Ann")
            except Refused as refusal:
                assert "A later decision has replaced that" in str(refusal)
                return
            del self.undoable[place]
            self.model.facts = [f for f in self.model.facts if not any(f is each for each in facts)]

    @rule(
        student=STUDENTS,
        kind=st.sampled_from(["function", "total", "release", "extension", "excused"]),
        at=PICKS,
        uploads=st.none() | UPLOADS,
    )
    def add_to_the_policy(self, student, kind, at, uploads):
        """The run that reads the entry may bring other work."""
        table, seen, value, lines = kind, None, True, ""
        if kind in OVERRIDES:
            question, _, values = OVERRIDES[kind]
            table, seen, value = "override", self.work_of(student, kind), pick(values, at)
            lines = f'question = "{question}"\npoints = {value}\n'
        elif kind == "release":
            seen = self.model.outcome(student).is_held and self.work_of(student, kind)
        elif kind == "extension":
            value = 1 + at % 2
            lines = f'due = "2027-03-{10 + value} 23:59"\n'
        if seen or kind in ("extension", "excused"):
            lines += f'reason = "{self.reason(seen) if seen else "Illness"}"\n'
            self.entries[kind, student] = f'[[{table}]]\nstudent = "{student}"\n{lines}'
            self.model.facts.append(Fact(kind, student, seen, value, "policy"))
            self.run(uploads)

    @rule(at=PICKS)
    def remove_from_the_policy(self, at):
        if self.entries:
            del self.entries[key := pick(self.entries, at)]
            self.model.facts = [f for f in self.model.facts if f[:2] != key or f.origin == "site"]
            self.run()

    @rule()
    def change_which_attempt_counts(self):
        self.model.rule = "best" if self.model.rule == "latest" else "latest"
        self.run()

    @rule(and_change_a_check=st.booleans())
    def publish_or_take_back(self, and_change_a_check):
        self.model.is_published = not self.model.is_published
        publishing.publish(self.cohort, "Ann", self.model.is_published)
        if and_change_a_check:
            self.agrees_with_the_model()
            self.change_a_check()

    @rule()
    def change_a_check(self):
        self.model.version = "second" if self.model.version == "first" else "first"
        self.run()

    @rule(on_site=st.booleans())
    def accept_a_regrade(self, on_site):
        self.model.regrade(NAMES)
        if not on_site:
            self.run(regrade=True)
        elif publishing.can_be_regraded(self.cohort):
            publishing.accept_regrade(self.cohort, "Ann")

    @rule()
    def lose_the_cache(self):
        self.cohort.close()
        for path in self.out.glob(".state.sqlite*"):
            path.unlink()
        self.cohort = open_class(self.out)

    @invariant()
    def agrees_with_the_model(self):
        write_outputs(self.cohort)
        self.model.write(NAMES)
        self.sheets.append((self.out / "marks.csv").read_bytes())
        assert [each for each in self.cohort.errors if "no graded work" not in each] == []
        uploaded = {row["ID"]: row for row in rows_of(self.out / "canvas_upload.csv")}
        for student in NAMES:
            expected, standing = self.model.outcome(student), self.cohort.standing(student)
            hand_in = expected.hand_in
            assert standing.attempt_id == (self.attempt_id(hand_in) if hand_in else "none")
            assert standing.total == expected.total

            total = "" if expected.total is None else f"{expected.total:g}"
            assert gradebook(self.out)[student]["total"] == total
            sent = uploaded[student]["GC content (7)"] if student in uploaded else ""
            assert sent == ("EX" if self.model.decided("excused", student) else total)
            page = (self.out / "reports" / f"{student}.html").read_text()
            assert re.findall(r"Total: (\S+) of 9", page) == ([total] if total else [])
            if total and hand_in:
                parts = re.findall(r'<h2[^>]*><span class="marks">([^/<]+)', page)
                added = sum(float(part.replace("−", "-")) for part in parts)
                assert added == pytest.approx(expected.total)

            work = {hand_in, hand_in.code, hand_in.answer} if hand_in else {NOTHING}
            assert all(self.seen[reason] & work for reason in re.findall(r"reason-\d+", page))


@pytest.fixture
def courses(tmp_path, monkeypatch):
    """Both versions of the course. For speed, each grades like files only once."""
    for version, (public, hidden) in CHECKS.items():
        source = write_course(tmp_path / version) / "solutions" / "gc"
        manifest = (source / "assignment.toml").read_text().replace("points = 10", "points = 9")
        (source / "assignment.toml").write_text(re.sub(r'.*"1c".*\n', "", manifest))
        reword(source / "checks/test_public.py", "points=1", f"points={public}")
        reword(source / "checks/test_hidden.py", "points=5", f"points={hidden}")
    graders, records = {}, {}

    def grade_once(job, uploads):
        if (course := job.options.course) not in graders:
            graders[course] = opened.enter_context(closing(UploadGrader(job)))
        for key, files, _ in uploads:
            if (same := (course, *sorted(files.items()))) not in records:
                records[same] = graders[course].grade(files)
            yield key, deepcopy(records[same])

    monkeypatch.setattr(workers, "grade", grade_once)
    with ExitStack() as opened:
        yield tmp_path


def test_totals_are_those_of_a_simple_model(courses):
    quick = settings(max_examples=20, stateful_step_count=25)
    run_state_machine_as_test(lambda: History(courses), settings=quick)
