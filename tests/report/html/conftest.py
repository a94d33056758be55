"""Fixtures for the tests that open a page in headless Chromium."""

import pytest

from support.browser import Browser, find_chromium


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not find_chromium():
        pytest.skip("needs Chromium or Google Chrome")
    instance = Browser(tmp_path_factory.mktemp("profile"))
    yield instance
    instance.close()


@pytest.fixture
def show_report(browser, boxeval, tmp_path):
    """Opens a command's report. Teardown asserts that there was no console message or network request."""
    path = tmp_path / "report.html"

    def open_report(*args):
        boxeval(*args, "--html", path)
        browser.open(path)

    yield open_report
    assert browser.get_errors() == []
    assert browser.get_requests() == [path.resolve().as_uri()]
