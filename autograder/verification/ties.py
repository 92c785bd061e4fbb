"""Whether each rubric criterion that is tied to final answers can be ticked by them."""

from collections.abc import Iterator

from autograder.answers.entries import read_answers
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.grading.answer_checks import right_final_answers


def unsound_ties(assignment: Assignment) -> Iterator[str]:
    manifest = assignment.manifest
    ties = {
        (question, key)
        for question, marking in assignment.solution.rubric.questions.items()
        for criterion in marking.criteria
        for key in criterion.answers
    }
    asked = {(answer.written, key) for key, answer in manifest.answers.items() if answer.written}
    for question, key in sorted(ties - asked):
        yield f'a criterion of {question} is tied to {key}: no answer with written = "{question}"'
    for question, key in sorted(asked - ties):
        yield f"no criterion of {question} is tied to {key}, so it would earn nothing"
    optional = {key: answer for key, answer in manifest.answers.items() if answer.written}
    answers = read_answers(assignment.solution.files.get(ANSWERS_FILE, b"").decode(), optional)
    for key in sorted(optional.keys() - answers.keys()):
        yield f"{ANSWERS_FILE} has no answer for {key}"
    for key in sorted(answers.keys() - right_final_answers(answers, assignment)):
        cause = answers[key].complaint or f"{key} has no value in part of its symbols' ranges"
        yield f"{ANSWERS_FILE}: {cause}"
