"""What can be told about an assignment without grading anything: whether its parts agree."""

import math
from collections.abc import Iterator

from autograder.answers.entries import Reading, read_answers
from autograder.answers.keys import is_tiny, may_be_noise
from autograder.course.assignment import Assignment
from autograder.course.labels import loose_ends, wrong_labels
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.student_files import handout_of, student_files, written_handout
from autograder.errors import Refused
from autograder.grading.answer_checks import require_complete, right_final_answers
from autograder.grading.collecting import as_set
from autograder.grading.grader import Grader
from autograder.sandbox.launcher import Launcher

ROUND_IT = f"round it in {ANSWERS_FILE}, as in << (a - b) | round(9) >>"


def require_consistent(assignment: Assignment) -> None:
    """Before anything is handed out."""
    if found := [*wrong_sums(assignment), *contradictions(assignment)]:
        listed = "".join(f"\n  {each}" for each in found)
        raise Refused(f"The parts of {assignment.source} do not agree:{listed}")
    with Launcher(assignment.course.private_paths, trusted=True) as launcher:
        Grader(launcher, assignment).require_sound_reference()


def wrong_sums(assignment: Assignment) -> Iterator[str]:
    """Only totals that are typed in assignment.toml can be wrong."""
    manifest = assignment.manifest
    checks = as_set(assignment.suite.checks, manifest)
    remedy = "Leave the totals out of assignment.toml, and they will follow"
    for problem in manifest.problems:
        total = sum(check.points for check in checks if check.problem == problem.number)
        total += sum(item.points for item in manifest.written if item.problem == problem.number)
        if not math.isclose(total, problem.points, abs_tol=1e-3):
            yield (
                f"problem {problem.number} adds up to {total:g} points, not {problem.points:g}. "
                f"{remedy}"
            )
    total = sum(problem.points for problem in manifest.problems)
    if not math.isclose(total, manifest.points, abs_tol=1e-3):
        yield f"the problems add up to {total:g} points, not {manifest.points:g}. {remedy}"


def contradictions(assignment: Assignment) -> Iterator[str]:
    manifest, questions = assignment.manifest, assignment.solution.rubric.questions
    student_files(assignment)  # which refuses a text that cannot be filled in
    yield from assignment.suite.shadowed()
    yield from wrong_labels(written_handout(assignment), manifest)
    for item in manifest.written:
        if item.problem not in [problem.number for problem in manifest.problems]:
            yield f"written question {item.id} is in problem {item.problem}, and there is none"
        criteria = questions[item.id].criteria if item.id in questions else []
        if criteria and not math.isclose(total := sum(c.points for c in criteria), item.points):
            yield f"the criteria of {item.id} add up to {total:g} points, not {item.points:g}"
    yield from unsound_ties(assignment)
    if manifest.required_answers:
        try:
            require_complete(assignment.solution.files[ANSWERS_FILE].decode(), "", manifest)
        except AssertionError as complaint:
            yield f"the key, {ANSWERS_FILE}: {complaint}"
    for each in filter(may_be_noise, _key(assignment).values()):
        yield (
            f"the key to {each.key}, {each.shown}, may be rounding noise or a power of two. If it "
            f'is 0, {ROUND_IT}. If not, give it as arithmetic, such as "4^-30"'
        )


def unsound_ties(assignment: Assignment) -> Iterator[str]:
    """Each criterion that is tied to final answers has to be one that they can tick."""
    ties = {
        (question, key)
        for question, marking in assignment.solution.rubric.questions.items()
        for criterion in marking.criteria
        for key in criterion.answers
    }
    asked = {(one.written, key) for key, one in assignment.manifest.answers.items() if one.written}
    for question, key in sorted(ties - asked):
        yield f'a criterion of {question} is tied to {key}: no answer with written = "{question}"'
    for question, key in sorted(asked - ties):
        yield f"no criterion of {question} is tied to {key}, so it would earn nothing"
    answers = _key(assignment)
    for key in sorted({key for _, key in asked} - right_final_answers(answers, assignment)):
        if key in answers:
            cause = answers[key].complaint or f"{key} has no value in part of its symbols' ranges"
            yield f"{ANSWERS_FILE}: {cause}"
        else:
            yield f"{ANSWERS_FILE} has no answer for {key}"


def cautions(assignment: Assignment) -> list[str]:
    """What the instructor should know, though the key is right."""
    parameters, found = assignment.parameters, []
    if assignment.has_parameters:
        found += [f"With these numbers, {flaw}." for flaw in parameters.flaws]
    found += [
        f"The key to {each.key} is {each.shown}, so 0 is wrong. If that is noise, {ROUND_IT}."
        for each in _key(assignment).values()
        if is_tiny(each) and not may_be_noise(each)
    ]
    for name in parameters.drawn_files:
        shipped = assignment.on_shipped_data().chosen_data
        if assignment.chosen_data.texts[name] != shipped.texts[name]:
            found.append(f"The edition draws its own {name}, so that of the data is not used.")
    return [
        *found,
        *loose_ends(written_handout(assignment), handout_of(assignment), assignment.manifest),
    ]


def _key(assignment: Assignment) -> dict[str, Reading]:
    text = assignment.solution.files.get(ANSWERS_FILE, b"").decode()
    return read_answers(text, assignment.manifest.answers)
