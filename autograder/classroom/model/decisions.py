"""The kinds of entry that the log holds. Their fields are a stored format: only add to them.

A later one replaces an earlier one of the same kind, scope and name.
"""

from datetime import datetime
from functools import cache, reduce
from operator import or_
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from autograder.classroom.model.summaries import Outcome

EVERYONE = ""  # in place of a student's ID
TOTAL = ""  # in place of a question
NO_ATTEMPT = "none"  # in place of an attempt's ID: that nothing counts can be seen too

Origin = Literal["site", "policy", "term"]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Decision(Stored):
    named_by: ClassVar[tuple[str, ...]] = ()  # the fields that make its name
    can_be_undone: ClassVar[bool] = True
    student: str = EVERYONE  # the scope
    lifted: bool = False  # it only ends the one of its name that was in force

    @property
    def name(self) -> tuple[str, ...]:
        return tuple([str(getattr(self, field)) for field in self.named_by])

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Mark(Decision):
    """For one version of an answer: `points`, `full` less deductions, or what `criteria` earn."""

    kind: Literal["mark"] = "mark"
    named_by = ("question", "answer")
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

    def as_number(self, points: float, out_of: float) -> "Mark":
        """A plain mark for the same answer, with the same comments."""
        kept = self.model_dump(include={"student", "question", "answer", "comments", "comment"})
        return Mark(**kept, points=points, out_of=out_of)


class Alias(Decision):
    """Work whose digest has changed, though it has not. Decisions know it by the old one."""

    can_be_undone = False
    kind: Literal["alias"] = "alias"
    named_by = ("question", "answer")
    question: str
    answer: str
    known_as: str


class RubricItem(Stored):
    id: str = ""
    text: str
    points: float


class QuestionRubric(Decision):
    kind: Literal["rubric"] = "rubric"
    named_by = ("question",)
    question: str
    out_of: float = 0
    criteria: tuple[RubricItem, ...] = ()
    removed: tuple[str, ...] = ()  # criteria that staff removed, knowing that marks use them
    source: str = ""  # a digest of what rubric.toml said when it was last read


class SavedComment(Decision):
    kind: Literal["comment"] = "comment"
    named_by = ("question", "id")
    question: str
    id: str
    text: str  # "" once removed


class Judgement(Decision):
    """It applies to the work that its maker saw. On other work it has lapsed.

    Its name ends with that work, so a judgement of one attempt never replaces that of another.
    """

    about: str = ""  # a digest of the work, or the attempt's ID. For everyone, there is none
    origin: Origin = "site"

    @property
    def subject(self) -> tuple[str, ...]:
        """The question and the check. Without them, it is the whole attempt."""
        return ()

    @property
    def name(self) -> tuple[str, ...]:
        return *self.subject, self.origin, self.about


class QuestionJudgement(Judgement):
    question: str  # a column of the gradebook, or TOTAL

    @property
    def subject(self) -> tuple[str, ...]:
        return self.question, getattr(self, "check", "")


class Override(QuestionJudgement):
    kind: Literal["override"] = "override"
    check: str = ""  # the title of one of the question's checks
    points: float
    reason: str


class PartCredit(QuestionJudgement):
    """The least that failing work earns."""

    kind: Literal["credit"] = "credit"
    points: float


class Remark(QuestionJudgement):
    """A comment on failing work."""

    kind: Literal["remark"] = "remark"
    text: str


class Release(Judgement):
    """Staff have seen to all for which an attempt was held."""

    kind: Literal["release"] = "release"
    reason: str = ""


class HandInTime(Judgement):
    kind: Literal["time"] = "time"
    at: datetime  # with its zone


class Bonus(Decision):
    """A student's own takes the place of one for everyone that has the same ID."""

    kind: Literal["bonus"] = "bonus"
    named_by = ("id",)
    id: str = ""
    points: float
    reason: str


class Extension(Decision):
    """Of a student's extensions, one from each origin, the one that is due latest counts."""

    kind: Literal["extension"] = "extension"
    named_by = ("origin",)
    due: datetime  # with its zone
    reason: str = ""
    origin: Origin = "site"


class Excused(Decision):
    """The student has no total for this assignment, and none is waited for."""

    kind: Literal["excused"] = "excused"
    named_by = ("origin",)
    reason: str = ""
    origin: Origin = "site"


class Setting(Decision):
    kind: Literal["setting"] = "setting"
    named_by = ("option",)
    option: str
    value: Any


class KnownStudent(Decision):
    """Someone who has been in the class. It is lifted if they leave with nothing to their name."""

    can_be_undone = False
    kind: Literal["student"] = "student"
    full_name: str
    aliases: tuple[str, ...] = ()
    team: str = ""
    edition: str = ""  # to which the roster ties them
    flags: tuple[str, ...] = ()  # for staff, where the latest download had no upload of theirs
    became: tuple[str, ...] = ()  # the IDs that they go by now, if this one was given up


class Attempt(Decision):
    """What was handed in. Each member of a group has one, with the same ID."""

    can_be_undone = False
    kind: Literal["attempt"] = "attempt"
    named_by = ("id",)
    id: str
    download: int  # the number of the one that first brought it
    files: str = ""  # their key in the archive
    unread: Outcome | None = None  # in place of files, with the `cause`
    cause: str = ""
    submitted: datetime | None = None  # without a zone if the LMS gives none
    late: bool | None = None  # Canvas's marker
    team: str = ""
    notes: tuple[str, ...] = ()  # for the student
    flags: tuple[str, ...] = ()  # for staff
    holds: tuple[str, ...] = ()  # doubts over whose work it is
    has_left: bool = False  # whether a later download had the team without this student
    is_inherited: bool = False  # from a version that kept results, and no files


class Delivery(Decision):
    """A download that was given."""

    can_be_undone = False
    kind: Literal["download"] = "download"
    named_by = ("number",)
    number: int
    source: str  # its path
    system: str
    uploads: dict[str, str]  # each student's attempt, or "" for one who was only listed
    route: dict[str, Any] = {}  # back to the LMS
    notices: tuple[str, ...] = ()
    lists: str = ""  # a digest of the roster, the groups and the column that it was read with
    earlier: tuple[str, ...] = ()  # the attempts in it that came before those in `uploads`

    @property
    def attempts(self) -> set[str]:
        return {*self.uploads.values(), *self.earlier}


class Withdrawal(Decision):
    """Of a student's attempt, or for everyone of a download."""

    kind: Literal["withdrawal"] = "withdrawal"
    named_by = ("of",)
    of: str  # its ID or number


class Choice(Decision):
    """The attempt that counts, whatever the policy says."""

    kind: Literal["choice"] = "choice"
    attempt: str


class Published(Decision):
    """The result that an attempt had when it was published. It counts while today's is worse."""

    kind: Literal["published"] = "published"
    named_by = ("attempt",)
    attempt: str
    key: str  # of the result, in the archive
    outline: str  # as `Summary.outline`
    is_fixed: bool = False  # it counts even if today's is better


class RowRead(Decision):
    """What a row of a sheet said when it was read, so that it is not taken in a second time."""

    can_be_undone = False
    kind: Literal["row"] = "row"
    named_by = ("question", "code")
    question: str
    code: str
    sheet: str
    mark: str
    comment: str
    is_refused: bool = False  # it is read again each time, until the answer is marked anew
    has_moved: bool = False  # refused, as its mark or comment seemed to come from another row


class Dispute(Decision):
    """Sheets give an answer a mark that cannot be used. A later mark settles it.

    For everyone, it is what cannot be used and is about no answer.
    """

    can_be_undone = False
    kind: Literal["dispute"] = "dispute"
    named_by = ("question", "answer")
    question: str
    answer: str  # its digest
    text: str


@cache
def codec() -> TypeAdapter[list[Any]]:
    """Reads and writes a list of decisions of any of the kinds above."""
    classes = (each for each in globals().values() if isinstance(each, type))
    kinds = [e for e in classes if issubclass(e, Decision) and "kind" in e.model_fields]
    one: Any = Annotated[reduce(or_, kinds), Field(discriminator="kind")]
    return TypeAdapter(list[one])
