"""The course's side of a class: the questions as they were set, in each edition's words."""

from functools import cached_property

from pydantic import BaseModel

from autograder.classroom.model.decisions import TOTAL, RubricItem
from autograder.classroom.model.summaries import Summary
from autograder.course.manifest import Criterion, Manifest, Rubric, Written
from autograder.course.mistakes import Mistake
from autograder.result import DataInUse


def question_label(item: Written) -> str:
    """With a letter in front, since a spreadsheet turns 3.4 into a date."""
    return f"Q{item.id}"


class Paper(BaseModel):
    name: str
    manifest: Manifest
    rubric: Rubric
    autograded: dict[str, float]  # what each function and file is worth
    wordings: dict[str, dict[str, str]] = {}  # by edition, where its texts differ from those
    mistakes: tuple[Mistake, ...]
    given_sources: tuple[str, ...]  # the stubs and provided modules
    data: DataInUse

    @cached_property
    def written(self) -> dict[str, Written]:
        return {question_label(item): item for item in self.manifest.written}

    @cached_property
    def worth(self) -> dict[str, float]:
        """By column of the gradebook."""
        return self.autograded | {question: item.points for question, item in self.written.items()}

    def most(self, summary: Summary) -> dict[str, float]:
        """That an override may give for each column, and for the total."""
        return {TOTAL: self.manifest.points} | self.worth | summary.worth

    @cached_property
    def model_answers(self) -> dict[str, str]:
        markings = {q: self.rubric.questions.get(item.id) for q, item in self.written.items()}
        return {q: marking.model_answer if marking else "" for q, marking in markings.items()}

    def worded(self, edition: str, text: str) -> str:
        """A prompt, a criterion or a model answer, with the numbers of that edition."""
        return self.wordings.get(edition, {}).get(text, text)

    def by_edition(self, text: str) -> dict[str, str]:
        """The same for each edition in the class, or under "" if it reads alike in all."""
        texts = {edition: self.worded(edition, text) for edition in self.wordings}
        return texts if len(set(texts.values())) > 1 else {"": text}

    def tied_keys(self, question: str, criterion: RubricItem) -> list[str]:
        listed = self._as_listed(question, criterion)
        return listed.answers if listed else []

    def note_to_markers(self, question: str, criterion: RubricItem) -> str:
        listed = self._as_listed(question, criterion)
        return listed.note if listed else ""

    def _as_listed(self, question: str, criterion: RubricItem) -> Criterion | None:
        """In rubric.toml. One that staff have reworded may ask for something else, so is not."""
        marking = self.rubric.questions.get(self.written[question].id)
        listed = marking.criteria if marking and criterion.points > 0 else []
        return next((each for each in listed if each.text == criterion.text), None)
