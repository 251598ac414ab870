import shutil

import pytest

from tests.edge.web.line import PATIENCE_S, Line


@pytest.fixture
def line(tmp_path):
    with Line(tmp_path) as line:
        yield line


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium: apt-get install chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def page(browser):
    """It fails the test on any error in a script, or anything that the page's policy blocks."""
    problems = []
    with browser.new_context(viewport={"width": 1280, "height": 800}, has_touch=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: "Policy" in said.text and problems.append(said.text))
        yield page
    assert problems == []
