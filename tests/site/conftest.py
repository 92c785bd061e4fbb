import os
import shutil

import pytest

from autograder.classroom.model.cohort import Cohort
from tests.site.support import Server, grade, uploads

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
TIMEOUT = 120_000  # milliseconds


@pytest.fixture(scope="session")
def graded(tmp_path_factory):
    """A graded class that no test changes."""
    return grade(tmp_path_factory.mktemp("class"), uploads())


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


@pytest.fixture
def cohort(out):
    with Cohort(out) as opened:
        yield opened


@pytest.fixture
def server(out):
    with Server(out, "Ann", "Ben") as started:
        yield started


@pytest.fixture(scope="module")
def shared_server(graded, tmp_path_factory):
    """For tests that only look."""
    with Server(shutil.copytree(graded, tmp_path_factory.mktemp("site") / "out")) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    """Of one module only: Playwright's event loop would be in the way of other tests."""
    program = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, CHROMIUM_NAMES)), ""
    )
    if not program:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("There is no Chromium on PATH. Install it, or set CHROMIUM to its path.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=TIMEOUT)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """It fails the test if a script breaks, or if anything is asked of another machine."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(TIMEOUT)
        opened, faults = context.new_page(), []
        opened.on("pageerror", faults.append)
        local = ("http://127.0.0.1:", "file:", "data:")
        opened.on("request", lambda each: each.url.startswith(local) or faults.append(each.url))
        yield opened
        assert not faults
