"""After a check has failed: partial credit, and then hints, which move no mark."""

from collections.abc import Sequence

from autograder.grading.feedback.credit import add_credit
from autograder.grading.feedback.explaining import explain_failures
from autograder.grading.feedback.kit_hints import KitHints, hints_as_in_kit
from autograder.grading.student import StudentFixture
from autograder.result import Row


def settle(
    judged: Sequence[tuple[Row, StudentFixture]], explains: bool, kit: KitHints | None = None
) -> None:
    """Public checks by themselves are explained as in a kit, from `kit` if it is given."""
    values = judged[0][1].reference_values
    for target in dict.fromkeys(row.target for row, _ in judged):
        add_credit(values, [(row, each.clues) for row, each in judged if row.target == target])
    if not explains:
        return
    if any(row.hidden for row, _ in judged):
        explain_failures(judged, None)
    elif kit := kit or hints_as_in_kit(values):
        explain_failures(judged, kit)
