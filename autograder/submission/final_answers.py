"""The final formulas and numbers of written questions, which students type in `answers.toml`."""

from dataclasses import dataclass

from autograder.answers.arithmetic import Unreadable
from autograder.answers.entries import is_right, read_answer, read_entries
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, Manifest
from autograder.submission.contents import text_of
from autograder.text import printable


@dataclass(frozen=True)
class FinalAnswer:
    """How an answer was read. It holds nothing of the key, so a student may see it."""

    key: str
    typed: str
    value: float | str | None  # None if it cannot be read
    complaint: str = ""

    @property
    def reading(self) -> str:
        return f"{self.value:.6g}" if isinstance(self.value, float) else self.value or ""

    def __str__(self) -> str:
        return printable(self.complaint or f"{self.key} is read as {self.reading}")


def final_answers(content: bytes | None, manifest: Manifest) -> list[FinalAnswer]:
    """Those that are filled in."""
    entries, found = read_entries(text_of(content or b"")), []
    for key, answer in manifest.answers.items():
        if answer.written and (own := entries.get(key.casefold())):
            typed = "; ".join(dict.fromkeys(entry.text for entry in own[:5]))
            try:
                found.append(FinalAnswer(key, typed, read_answer(own, key, answer)))
            except Unreadable as error:
                found.append(FinalAnswer(key, typed, None, str(error)))
    return found


def right_keys(answers: list[FinalAnswer], assignment: Assignment) -> set[str]:
    """An answer whose key is missing or cannot be read is not right, so staff decide."""
    if not answers:
        return set()
    manifest = assignment.manifest
    keys = final_answers(assignment.reference_files[ANSWERS_FILE], manifest)
    true = {each.key: each.value for each in keys if each.value is not None}
    return {
        each.key
        for each in answers
        if each.value is not None
        and each.key in true
        and is_right(each.value, true[each.key], manifest.answers[each.key].within)
    }
