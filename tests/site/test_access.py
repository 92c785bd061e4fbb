from urllib.parse import urlsplit

import pytest

from autograder.classroom.site.live.access import LINKS_FILE, names_for, secrets_of
from autograder.classroom.site.live.queues import alias_of
from tests.site.support import seen, send

PUBLISH = ("publish", {"published": "yes"})


@pytest.fixture
def link(shared_server):
    return shared_server.link


def test_it_listens_on_loopback_and_its_pages_load_nothing_foreign(link):
    page = send(link)
    assert urlsplit(link).hostname == "127.0.0.1" and page.status == 200
    assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["", "index.html", "static/site.js", "gradebook.csv", "%C3%A9"])
def test_every_request_needs_the_secret(link, path):
    secret = urlsplit(link).path
    for start in ("/", secret[:-2] + "/", secret[:-1] + "x/"):
        assert send(link, start + path).status == 403


@pytest.mark.parametrize("host", ["other.example", "localhost.example", "a@localhost", "[", ""])
def test_a_foreign_host_header_is_refused(link, host):
    assert send(link, headers={"Host": host}).status == 403


def test_a_tunnel_may_change_the_port(link):
    assert send(link, headers={"Host": "localhost:9000"}).status == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_cannot_post_even_with_the_secret(link, headers):
    assert send(link, *PUBLISH, headers).status == 403
    assert "do not yet show" in send(link).text


def test_another_site_may_link_to_a_page_but_not_fetch_it(link):
    for kind, status in (("document", 200), ("image", 403), ("iframe", 403)):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": kind}
        assert send(link, headers=headers).status == status


@pytest.mark.parametrize(
    "path",
    [LINKS_FILE, "decisions.sqlite", "marks.csv", "written/files/..%2F..%2Fmarks.csv", "mark/Q9"],
)
def test_no_other_file_is_served(link, path):
    assert send(link, path).status == 404


def test_an_upload_is_only_a_download(link, graded):
    for file in (graded / "written/files").iterdir():
        headers = send(link, f"written/files/{file.name}").headers
        assert headers["Content-Disposition"].startswith("attachment")
        assert headers["Content-Type"] == "application/octet-stream"


@pytest.mark.parametrize("adjustment", ["nan", "inf", "4", "two", "1_0", "0 1", "1. 5"])
def test_an_adjustment_that_is_no_mark_is_refused(link, adjustment):
    page = send(link, f"mark/Q1b/{alias_of('adenine')}")
    reply = send(link, page.path, seen(page) | {"adjustment": adjustment})
    assert reply.status == 409 and "djustment" in reply.text


def test_links_last_until_they_are_replaced(tmp_path):
    first = secrets_of(tmp_path, ["Ann", "Ben"], renew=False)
    assert first["Ann"] != first["Ben"] and (tmp_path / LINKS_FILE).stat().st_mode & 0o077 == 0
    assert secrets_of(tmp_path, ["Ben"], renew=False) == {"Ben": first["Ben"]}
    assert secrets_of(tmp_path, ["Ben"], renew=True) != {"Ben": first["Ben"]}
    assert secrets_of(tmp_path, ["Ann"], renew=False) != {"Ann": first["Ann"]}


def test_a_team_may_use_the_name_that_was_given():
    assert names_for("Marking.Example") - names_for("127.0.0.1") == {"marking.example"}
