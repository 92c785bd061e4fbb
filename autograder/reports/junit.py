"""JUnit XML, for CI systems: a test suite for each problem."""

from xml.etree import ElementTree

from autograder.reports import wording
from autograder.result import Result, Status


def render_junit(result: Result) -> str:
    root = ElementTree.Element("testsuites", name=result.assignment)
    for number, title in result.problems.items():
        suite = ElementTree.SubElement(root, "testsuite", name=f"Problem {number}: {title}")
        properties = ElementTree.SubElement(suite, "properties")
        ElementTree.SubElement(properties, "property", name="data", value=result.data.line)
        group = f"{result.assignment}.problem{number}"
        for row in (row for row in result.rows if row.problem == number):
            case = ElementTree.SubElement(suite, "testcase", classname=group, name=row.name)
            if row.status is not Status.PASSED:
                kind = "error" if row.status is Status.FAULT else "failure"
                outcome = ElementTree.SubElement(case, kind, message=row.status.value)
                outcome.text = wording.feedback(row)
            marks = ElementTree.SubElement(case, "system-out")
            marks.text = f"{row.score:g} of {row.max_score:g} points"
        for item in (item for item in result.written if item.problem == number):
            case = ElementTree.SubElement(
                suite, "testcase", classname=group, name=f"written {item.id}"
            )
            ElementTree.SubElement(case, "skipped", message="pending: marked by staff")
    for element in (root, *root):
        counts = {
            "tests": "testcase",
            "failures": "failure",
            "errors": "error",
            "skipped": "skipped",
        }
        for attribute, tag in counts.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    body = ElementTree.tostring(root, "unicode")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'
