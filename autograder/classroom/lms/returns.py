"""The way out: from final totals and reports to the files that the LMS imports."""

from collections.abc import Collection

from autograder.classroom.lms.route import Report, Returned, Route, Totals
from autograder.classroom.lms.systems import SYSTEMS
from autograder.submission.naming import listed


def hand_back(
    route: Route, totals: Totals, report: Report | None, excused: Collection[str] = ()
) -> Returned:
    """`totals` has only the final ones. There is no `report` until reports are published."""
    if not route.system:
        return Returned()
    system, excused = SYSTEMS[route.system], set(excused)
    totals = {id: total for id, total in totals.items() if id not in excused}
    returned = system.write(route, totals, report, excused)
    for upload in returned.uploads:
        settled = {*totals, *(excused if system.imports_excuses else ())}
        rows = route.grades.rows if route.grades else []
        places = route.recipients if "feedback" in upload.file else rows
        upload.students = [id for at in places if settled >= {*at.students} for id in at.students]
    returned.warnings[:0] = route.warnings
    names = [label for id, label in route.labels.items() if id in excused]
    if names and not system.imports_excuses:
        returned.warnings.append(
            f"{route.system}'s import cannot excuse a student, so it has no grade for "
            f"{listed(names)}. Exclude the assignment from their total in its gradebook, by hand."
        )

    def left_out(wanted: Collection[str], reached: set[str]) -> list[str]:
        return [label for id, label in route.labels.items() if id in wanted and id not in reached]

    if route.grades:
        rows = {id for row in route.grades.rows for id in row.students}
        graded = {*totals, *(excused if system.imports_excuses else ())}
        if lost := left_out(graded, rows.union(route.excused)):
            returned.warnings.append(
                f"The grade file lacks {listed(lost)}, whose ID in {route.system} is not known. "
                f"Give its latest export as --roster, or enter those totals by hand."
            )
    if report:
        returned.warnings += route.feedback_warnings
        if lost := left_out(totals, {id for each in route.recipients for id in each.students}):
            returned.warnings.append(
                f"{route.system} cannot take the reports of {listed(lost)} in a zip. They are in "
                f"reports/, to attach by hand."
            )
    return returned
