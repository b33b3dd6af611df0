"""Fixtures that run pages in headless Chromium, if it is installed."""

import shutil

import pytest

from sentjax.evaluation.benchmarks import load_named_lexicon

DISABLED_FEATURES = "gpu quic background-networking component-update sync"


@pytest.fixture(scope="module")
def no_public_data(tmp_path_factory):
    load_named_lexicon.cache_clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SENTJAX_DATA", raising=False)
        patch.setenv("SENTJAX_CACHE", str(tmp_path_factory.mktemp("empty")))
        yield


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in DISABLED_FEATURES.split())]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def open_in_browser(browser, tmp_path):
    """A function that opens a `Page` in a tab. Any console message, error or other request fails the test."""
    tabs, unexpected_events = [], []

    def open_page(page, width=1200):
        path = tmp_path / f"page{len(tabs)}.html"
        page.save(path)
        tab = browser.new_page(offline=True, viewport={"width": width, "height": 800})
        tab.on(
            "request",
            lambda request: request.url.startswith(path.as_uri()) or unexpected_events.append(request.url),
        )
        tab.on("console", lambda message: unexpected_events.append(message.text))
        tab.on("pageerror", lambda error: unexpected_events.append(error))
        tab.goto(path.as_uri())
        tabs.append(tab)
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert unexpected_events == []


@pytest.fixture
def find_overflowing_elements():
    """Returns a function that lists the HTML prefix of each element that overflows a tab's viewport."""
    script = """[...document.querySelectorAll("body *")]
        .filter((element) => element.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
        .map((element) => element.outerHTML.slice(0, 80))"""
    return lambda tab: tab.evaluate(script)
