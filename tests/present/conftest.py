import shutil

import pytest

from tests.reference import absent

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        absent("Playwright is not installed")
    chromium = shutil.which("chromium") or absent("There is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=[*QUIET, "--no-first-run", "--disable-sync"]
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. The test fails if it logs an error, opens a dialog or loads anything."""
    page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_text(text, name="page.html"):
        (tmp_path / name).write_text(text, "utf-8")
        page.goto((tmp_path / name).as_uri())
        return page

    yield open_text
    page.close()
    assert faults == []


@pytest.fixture
def report_of(visit, tmp_path):
    def open_report(model, data=None):
        model.report(tmp_path / "report.html", data, replace=True)
        return visit((tmp_path / "report.html").read_text("utf-8"))

    return open_report
