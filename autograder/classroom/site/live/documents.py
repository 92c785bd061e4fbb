"""Handed-in files on the site: whole, as downloads, as pictures, and beside an earlier version."""

from difflib import SequenceMatcher

from flask import Blueprint, abort, request, send_from_directory
from werkzeug.wrappers import Response

from autograder.classroom.marking.same_answers import versions_of
from autograder.classroom.model.summaries import Link
from autograder.classroom.site.live.site import back, live, typed_integer
from autograder.classroom.writeups.previews import Opened

WORDS_AROUND = 12

routes = Blueprint("documents", __name__)


def opened(link: Link, question: str) -> Opened:
    paper = live.cohort.paper
    return live.site.previews.open(link, paper.manifest.written, paper.written[question])


def changes(author: str, question: str, earlier: str) -> tuple[list[Link], object]:
    """The documents of the answer that was marked, and each stretch of words as it was and is."""
    versions = {each.digest: each for each in versions_of(live.cohort, author, question)}
    then, now = versions.get(earlier), versions.get(live.cohort.digest(author, question))
    if not (then and now):
        return [], None
    old, new = then.words(live.site.previews), now.words(live.site.previews)
    stretches = []
    for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        before, after = old[start:end], new[first:last]
        if kind == "equal" and len(after) > 3 * WORDS_AROUND:
            before = after = [*after[:WORDS_AROUND], "[…]", *after[-WORDS_AROUND:]]
        stretches.append((" ".join(before), " ".join(after)))
    return then.answer.documents, stretches


@routes.get("/mark/<question>/<alias>/<file>")
def whole(question: str, alias: str, file: str) -> str:
    versions = versions_of(live.cohort, author := live.site.author(alias), question)
    links = {link.file: link for each in versions for link in each.answer.links}
    shown = opened(links.get(file) or abort(404), question)
    return live.page("live/whole.html", question=question, author=author, opened=shown)


@routes.post("/view/<question>/<file>")
def change_view(question: str, file: str) -> Response:
    if not (live.site.previews.attachments / file).is_file():
        abort(404)
    with live.site.previews.changing_view(file) as view:
        if "turn" in request.form:
            block = typed_integer("turn")
            view.turns[block] = (view.turns.get(block, 0) + 1) % 4
        else:
            view.starts[live.cohort.paper.written[question].id] = typed_integer("start")
    return back()


@routes.get("/written/files/<name>")
def handed_in(name: str) -> Response:
    """Only ever as a download, so that nothing in it can run in the site's origin."""
    folder = live.site.previews.attachments.resolve()
    response = send_from_directory(
        folder, name, as_attachment=True, mimetype="application/octet-stream"
    )
    response.headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response


@routes.get("/previews/<name>.jpg")
def preview(name: str) -> Response:
    folder = live.site.previews.folder.resolve()
    return send_from_directory(folder, f"{name}.jpg", max_age=3600)
