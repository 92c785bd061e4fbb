"""The kinds of decision that the log holds. Their fields are a stored format: only add to them.

A later decision replaces an earlier one of the same kind, scope and name.
"""

from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

EVERYONE = ""  # in place of a student's ID
TOTAL = ""  # in place of a question

Origin = Literal["site", "policy", "term"]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Decision(Stored):
    can_be_undone: ClassVar[bool] = True
    student: str = EVERYONE  # the scope
    lifted: bool = False  # it only ends the one of its name that was in force

    @property
    def name(self) -> tuple[str, ...]:
        raise NotImplementedError


class Mark(Decision):
    """For one version of a written answer: `points`, or `full`, or what the `criteria` earn."""

    kind: Literal["mark"] = "mark"
    question: str
    answer: str  # its digest
    out_of: float  # what the question was worth at the time
    points: float | None = None
    full: bool = False
    criteria: tuple[str, ...] = ()
    adjustment: float = 0
    comments: tuple[str, ...] = ()  # the IDs of saved comments
    comment: str = ""
    pending: bool = False  # a mark that was withdrawn, or a comment alone

    @property
    def name(self) -> tuple[str, ...]:
        return self.question, self.answer

    def as_number(self, points: float, out_of: float) -> "Mark":
        """A plain mark for the same answer, with the same comments."""
        kept = self.model_dump(include={"student", "question", "answer", "comments", "comment"})
        return Mark(**kept, points=points, out_of=out_of)


class RubricItem(Stored):
    id: str = ""
    text: str
    points: float


class QuestionRubric(Decision):
    kind: Literal["rubric"] = "rubric"
    question: str
    out_of: float = 0
    criteria: tuple[RubricItem, ...] = ()
    removed: tuple[str, ...] = ()  # criteria that staff removed, knowing that marks use them
    source: str = ""  # a digest of what rubric.toml said when it was last read

    @property
    def name(self) -> tuple[str, ...]:
        return (self.question,)


class SavedComment(Decision):
    kind: Literal["comment"] = "comment"
    question: str
    id: str
    text: str  # "" once removed

    @property
    def name(self) -> tuple[str, ...]:
        return self.question, self.id


class Override(Decision):
    kind: Literal["override"] = "override"
    question: str  # a column of the gradebook, or TOTAL
    check: str = ""  # the title of one of the question's checks
    points: float | None  # None once lifted
    reason: str
    code: str = ""  # for credit to failing code, its digest. Credit never lowers a mark

    @property
    def name(self) -> tuple[str, ...]:
        return self.question, self.check


class Bonus(Decision):
    kind: Literal["bonus"] = "bonus"
    points: float
    reason: str

    @property
    def name(self) -> tuple[str, ...]:
        return (self.reason,)


class Release(Decision):
    """Staff have seen to one reason for which a total was held."""

    kind: Literal["release"] = "release"
    hold: str

    @property
    def name(self) -> tuple[str, ...]:
        return (self.hold,)


class Extension(Decision):
    """Of a student's extensions, one from each origin, the one that is due latest counts."""

    kind: Literal["extension"] = "extension"
    due: datetime  # with its zone
    reason: str = ""
    origin: Origin = "site"

    @property
    def name(self) -> tuple[str, ...]:
        return (self.origin,)


class Excused(Decision):
    """The student has no total for this assignment, and none is waited for."""

    kind: Literal["excused"] = "excused"
    reason: str = ""
    origin: Origin = "site"

    @property
    def name(self) -> tuple[str, ...]:
        return (self.origin,)


class Setting(Decision):
    kind: Literal["setting"] = "setting"
    option: str
    value: Any

    @property
    def name(self) -> tuple[str, ...]:
        return (self.option,)


class KnownStudent(Decision):
    """Someone who has been in the class, so that their marks keep a name if they leave it."""

    can_be_undone: ClassVar[bool] = False
    kind: Literal["student"] = "student"
    full_name: str
    became: tuple[str, ...] = ()  # the IDs that they go by now, if this one was given up

    @property
    def name(self) -> tuple[str, ...]:
        return ()


class RowRead(Decision):
    """What a row of a sheet said when it was read, so that it is not taken in a second time."""

    can_be_undone: ClassVar[bool] = False
    kind: Literal["row"] = "row"
    question: str
    code: str
    sheet: str
    mark: str
    comment: str
    is_refused: bool = False  # it is read again each time, until the answer is marked anew
    has_moved: bool = False  # refused, as its mark or comment seemed to come from another row

    @property
    def name(self) -> tuple[str, ...]:
        return self.question, self.code


class Dispute(Decision):
    """Sheets give an answer a mark that cannot be used. A later mark settles it."""

    can_be_undone: ClassVar[bool] = False
    kind: Literal["dispute"] = "dispute"
    question: str
    answer: str  # its digest
    text: str

    @property
    def name(self) -> tuple[str, ...]:
        return self.question, self.answer


AnyDecision = Annotated[
    Mark
    | QuestionRubric
    | SavedComment
    | Override
    | Bonus
    | Release
    | Extension
    | Excused
    | Setting
    | KnownStudent
    | RowRead
    | Dispute,
    Field(discriminator="kind"),
]
