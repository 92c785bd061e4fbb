"""The way out: from final totals and reports to the files that the LMS imports."""

from collections.abc import Callable, Collection

from autograder.classroom.lms.intake import SYSTEMS
from autograder.classroom.lms.route import EXCUSED, Returned, Route, Totals, Upload
from autograder.classroom.lms.system import Pages, System
from autograder.classroom.sheets import number
from autograder.submission.naming import listed

# A student's report as HTML. If the flag is set, their whole group sees it: nothing personal.
Report = Callable[[str, bool], str]


def hand_back(
    route: Route,
    totals: Totals,
    report: Report | None,
    excused: Collection[str] = (),
    penalised: Collection[str] = (),
) -> Returned:
    """`totals` has only the final ones. There is no `report` until reports are published."""
    if not route.system:
        return Returned()
    system, excused = SYSTEMS[route.system], set(excused)
    # Two places are all that Sakai takes.
    totals = {id: round(total, 2) for id, total in totals.items() if id not in excused}
    grades = _grades(system, route, totals, excused, set(penalised))
    is_one_zip = system.report_file == system.grade_file
    reports = grades if is_one_zip else Upload(system.name, system.report_file, b"", "")
    pages = _add_reports(reports, route, totals, report) if report else ()
    if report and route.recipients:
        reports.how = f"{reports.how} {system.how_to_report}".strip()
    if is_one_zip or (report and route.recipients):
        reports.content = system.pack(route, pages, totals, grades.content)
    files = [grades] if is_one_zip else [grades, reports]
    unmade = [text for each in files if not each.content for text in each.cautions]
    return Returned([each for each in files if each.content], unmade)


def _grades(
    system: System, route: Route, totals: Totals, excused: set[str], penalised: set[str]
) -> Upload:
    """A row with no final total is left out, since a blank would erase the grade there."""
    upload = Upload(system.name, system.grade_file, b"", system.how_to_grade, [], [*route.warnings])
    if not system.imports_excuses and (names := route.named(excused)):
        upload.cautions.append(
            f"{system.name}'s import cannot excuse a student, so it has no grade for {names}. "
            f"Exclude the assignment from their total in its gradebook, by hand."
        )
        excused = set()
    if not (grades := route.grades):
        upload.cautions.append(f"There is no grade file for {system.name}: {system.needs}")
        return upload
    rows = list(grades.head)
    for row in grades.rows:
        total, *others = set(map(totals.get, row.students))
        if excused.issuperset(row.students):
            grade = EXCUSED
        elif total is not None and not others and grades.takes(total):
            grade = number(total).replace(".", grades.decimal_sign)
        else:
            continue
        rows.append([*row.cells[: grades.grade_at], grade, *row.cells[grades.grade_at + 1 :]])
        upload.students += row.students
    upload.content = system.table(rows, grades.delimiter)
    known = {id for row in grades.rows for id in row.students}
    with_rows = {id: total for id, total in totals.items() if id in known}
    upload.cautions += system.cautions(route, with_rows, penalised & with_rows.keys())
    if names := route.named({*totals, *excused} - known - set(route.excused)):
        upload.cautions.append(
            f"The grade file lacks {names}, whose ID in {system.name} is not known. "
            f"Give its latest export as --roster, or enter those totals by hand."
        )
    return upload


def _add_reports(upload: Upload, route: Route, totals: Totals, report: Report) -> Pages:
    """A report goes back only when the total of everyone who will see it is final."""
    final = [to for to in route.recipients if totals.keys() >= set(to.students)]
    upload.students = [*dict.fromkeys(upload.students + [id for to in final for id in to.students])]
    upload.cautions += route.feedback_warnings
    unreached = totals.keys() - {id for to in route.recipients for id in to.students}
    if lost := [label for id, label in route.labels.items() if id in unreached]:
        upload.cautions.append(
            f"{route.system} cannot take the reports of {listed(lost)} in a file. They are in "
            f"reports/, to attach by hand."
        )
    pages = ((to, report(to.students[0], to.shared)) for to in final)
    return ((to, page.encode(errors="replace").decode()) for to, page in pages)  # lone surrogates
