"""The blank forms that a student fills in, and the page that staff mark them by."""

import textwrap

from autograder.course.manifest import ANSWERS_FILE, FLAG_FILE, Answer, Criterion, Manifest, Rubric
from autograder.text import points

ANSWERS_HEADER = """\
# Put each answer between the quotes on its line.
# A number needs three significant figures.{half}
# It may read 0.125, 1.25e-1 or 12.5%, and arithmetic is fine: 1/8, or 0.5 * 0.25.
# A remark goes after a #. `python grade.py answers.toml` shows how each answer was read.
"""
FORMULAS_HEADER = """\
# A formula may read 2p(1 - p)^2 or ln(p) / sqrt(2), in any equal form. log means ln.
"""
FLAG = """\
Name:
ID:
Hours spent (a whole number):
I pledge that this work is my own (yes or no):
"""


def make_templates(manifest: Manifest) -> dict[str, str]:
    templates = {file: _write_up(manifest, number) for number, file in manifest.write_ups.items()}
    if manifest.answers:
        templates[ANSWERS_FILE] = _answers(manifest)
    if manifest.flag:
        templates[FLAG_FILE] = FLAG
    return templates


def rubric_page(manifest: Manifest, rubric: Rubric) -> str:
    """For staff who mark on Gradescope or on paper, as rubric.toml is not filled in."""
    parts = [f"# Rubric: {manifest.title}", f"Edition {manifest.edition}. Keep it from students."]
    for item in manifest.written:
        parts += [f"## {item.id} ({points(item.points)})", _wrap(item.prompt, "> ")]
        if marking := rubric.questions.get(item.id):
            parts.append("\n".join(map(_criterion, marking.criteria)))
            parts.append(f"**Model answer.** {marking.model_answer.strip()}")
    return "\n\n".join(parts) + "\n"


def _criterion(criterion: Criterion) -> str:
    line = f"- {points(criterion.points)}: {criterion.text}"
    return f"{line}\n  - For markers only: {criterion.note}" if criterion.note else line


def _answers(manifest: Manifest) -> str:
    half = " One that is right to only two keeps half the points."
    text, previous = ANSWERS_HEADER.format(half=half if manifest.required_answers else ""), None
    if any(answer.is_formula for answer in manifest.answers.values()):
        text += FORMULAS_HEADER
    for key, answer in manifest.answers.items():
        if answer != previous:
            text += f"\n{_wrap(_question(answer), '# ')}\n"
        text += f'{key} = ""\n'
        previous = answer
    return text


def _question(answer: Answer) -> str:
    sentences = [answer.ask]
    if answer.choices:
        sentences.append(f"One of: {', '.join(answer.choices)}.")
    if answer.symbols:
        sentences.append(f"A formula in {', '.join(answer.symbols)}.")
    if answer.written:
        sentences.append("Optional.")
    return " ".join(sentences)


def _write_up(manifest: Manifest, number: int) -> str:
    title = next(problem.title for problem in manifest.problems if problem.number == number)
    text = f"# Problem {number}: {title}\n\n> Write each answer under its question. "
    text += "Keep the lines that start with ##.\n"
    for item in manifest.written:
        if item.problem == number:
            text += f"\n## {item.id} ({points(item.points)})\n{_wrap(item.prompt, '> ')}\n\n\n"
    return text


def _wrap(text: str, prefix: str) -> str:
    wrapper = textwrap.TextWrapper(92, initial_indent=prefix, subsequent_indent=prefix)
    return "\n".join(map(wrapper.fill, text.splitlines()))
