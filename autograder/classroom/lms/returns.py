"""The way out: from final totals and reports to the files that the LMS imports."""

from autograder.classroom.lms.route import Report, Returned, Route, Totals
from autograder.classroom.lms.systems import SYSTEMS
from autograder.submission.naming import listed


def hand_back(route: Route, totals: Totals, report: Report | None) -> Returned:
    """`totals` has only the final ones. There is no `report` until reports are published."""
    if not route.system:
        return Returned()
    returned = SYSTEMS[route.system].write(route, totals, report)
    returned.warnings[:0] = route.warnings

    def left_out(reached: set[str]) -> list[str]:
        return [label for id, label in route.labels.items() if id in totals and id not in reached]

    if route.grades:
        rows = {id for row in route.grades.rows for id in row.students}
        if lost := left_out(rows.union(route.excused)):
            returned.warnings.append(
                f"The grade file lacks {listed(lost)}, whose ID in {route.system} is not known. "
                f"Give its latest export as --roster, or enter those totals by hand."
            )
    if report:
        returned.warnings += route.feedback_warnings
        if lost := left_out({id for each in route.recipients for id in each.students}):
            returned.warnings.append(
                f"{route.system} cannot take the reports of {listed(lost)} in a zip. They are in "
                f"reports/, to attach by hand."
            )
    return returned
