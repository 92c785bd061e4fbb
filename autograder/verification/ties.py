"""Whether each rubric criterion that is tied to final answers can be ticked by them."""

from collections.abc import Iterator

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.submission.final_answers import final_answers, right_keys


def unsound_ties(assignment: Assignment) -> Iterator[str]:
    manifest = assignment.manifest
    ties = {
        (question, key)
        for question, marking in assignment.rubric.questions.items()
        for criterion in marking.criteria
        for key in criterion.answers
    }
    asked = {(answer.written, key) for key, answer in manifest.answers.items() if answer.written}
    for question, key in sorted(ties - asked):
        yield f'a criterion of {question} is tied to {key}: no answer with written = "{question}"'
    for question, key in sorted(asked - ties):
        yield f"no criterion of {question} is tied to {key}, so it would earn nothing"
    answers = final_answers(assignment.reference_files.get(ANSWERS_FILE), manifest)
    for key in sorted({key for _, key in asked} - {each.key for each in answers}):
        yield f"{ANSWERS_FILE} has no answer for {key}"
    right = right_keys(answers, assignment)
    for each in answers:
        if each.key not in right:
            cause = each.complaint or f"{each.key} has no value in part of its symbols' ranges"
            yield f"{ANSWERS_FILE}: {cause}"
