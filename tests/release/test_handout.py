import re
from base64 import b64encode

import pytest

from autograder.course.assignment import Assignment
from autograder.course.student_files import handout_of, student_files
from autograder.errors import GraderFault
from autograder.release.handout import render_handout
from tests.support import COURSE, SHIPPED


def render(text):
    return render_handout("A <title>", {"handout.md": text.encode(), "figures/a b.png": b"PNG"})


@pytest.mark.parametrize("name", SHIPPED)
def test_each_handout_needs_no_network_and_has_no_raw_formula(name, files_of):
    page = files_of(name)["handout.html"].decode()
    assert "<math" in page
    assert not re.search(r"<script|<link|@import|src=.(?!data:)", page)
    assert not re.search(r"\$|\\[a-z]{2}", re.sub(r"(?s)<code.*?</code>", "", page))


def test_formulas_tables_and_figures_are_rendered():
    page = render("$x_1$ costs $5 or $6\n\n$$\\frac{a}{b}$$\n\n|h|\n|-|\n|c|\n\n`$y$`")
    for part in ("<msub>", "$5 or $6", "<mfrac>", "<td>c</td>", "<code>$y$</code>", "A &lt;title"):
        assert part in page
    both = render('![x](<figures/a b.png>) <img width="9" src="./figures/a b.png">')
    assert both.count(f"data:image/png;base64,{b64encode(b'PNG').decode()}") == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("![x](figures/gone.svg)", "figures/gone.svg"),
        ("![x](https://example.org/a.png)", "example.org"),
        (r"$\farc{a}{b}$", "farc is not known"),
        ("$x^$", "cannot read the formula"),
    ],
)
def test_a_page_that_would_be_broken_is_an_error(text, cause):
    with pytest.raises(GraderFault, match=cause):
        render(text)


def test_the_name_of_a_function_is_set_apart_once():
    assert render(r"$0 \log_2 0 + \ln x$").count('class="named"') == 2


def test_a_line_ends_neither_in_short_code_nor_before_a_formulas_comma():
    page = render("`-np.inf` and $x$, but `f(a, b)`")
    assert '<span class="unbroken"><code>-np.inf</code></span>' in page
    assert "</math></span>,</span> but <code>" in page


def tasks_of(text):
    """(kind, id, points, the function or command) for each label."""
    pattern = r"(?m)^\*\*(Code|Plot|Run|Answer|Written) ?([^*]*)\*\*(.*)"
    for kind, question, rest in re.findall(pattern, text):
        points, code = re.search(r"\(([\d.]+) points?\)", rest), re.search(r"`([^`(]+)", rest)
        yield kind, question, float(points[1]) if points else 0, code and code[1]


@pytest.mark.parametrize("name", SHIPPED)
def test_each_task_has_one_label_and_the_points_add_up(name):
    assignment = Assignment(COURSE, name)
    manifest, text = assignment.manifest, handout_of(assignment)
    tasks = list(tasks_of(text))
    functions = [code for kind, _, _, code in tasks if kind in ("Code", "Plot")]
    assert sorted(functions) == sorted(manifest.module_of)
    written = [(question, points) for kind, question, points, _ in tasks if kind == "Written"]
    assert written == [(item.id, item.points) for item in manifest.written]
    asked = {answer.ask.split(". ")[0] for answer in manifest.answers.values()}
    assert [question for kind, question, _, _ in tasks if kind == "Answer"] == sorted(asked)
    commands = {code for kind, _, _, code in tasks if kind == "Run"}
    assert commands >= {f"python grade.py run {script}" for script in manifest.scripts}
    totals = [sum(task[2] for task in tasks_of(part)) for part in text.split("\n## Problem ")[1:]]
    assert totals == [problem.points for problem in manifest.problems]


def test_the_closing_section_says_only_what_holds_for_the_assignment():
    def handout(name):
        assignment = Assignment(COURSE, name)
        return student_files(assignment)["handout.md"].decode()

    markov, pca_gp = handout("markov"), handout("pca_gp")
    for part in ("markov-submission.zip", "FLAG.txt", "sequence` 60) and 512 MB"):
        assert part in markov and part not in pca_gp
    for part in ("pca_gp.ipynb", "python grade.py simulate", "Axis limits must"):
        assert part in pca_gp and part not in markov
