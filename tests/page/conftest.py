import os
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browsers import launch_chromium

# A first search may have to convert a model.
_PATIENCE_MS = 1000 * int(os.environ.get("TDIR_TEST_PATIENCE", 120))


@pytest.fixture(scope="module")  # while it lives, its event loop bars any other
def browser():
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="module")
def profile(browser):
    """One for a file's tests, as a page loads in half the time once its scripts are cached."""
    with new_profile(browser) as profile:
        yield profile


@pytest.fixture
def page(profile):
    with watched_page(profile) as page:
        yield page


def new_profile(browser):
    profile = browser.new_context(viewport={"width": 1400, "height": 1000})
    profile.set_default_timeout(_PATIENCE_MS)
    return profile


@contextmanager
def watched_page(profile):
    """A fresh tab. The test fails if a script throws, or if anything but loopback is asked for."""
    faults, origins = [], set()

    def asked(request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https"):
            origins.add(f"{url.scheme}://{url.netloc}")

    def thrown(error):
        faults.append(error.error.stack or error.error.message)

    profile.on("request", asked)
    profile.on("weberror", thrown)
    try:
        yield profile.new_page()
    finally:
        _forget(profile, origins)
        profile.remove_listener("request", asked)
        profile.remove_listener("weberror", thrown)
    assert not faults
    assert {urlsplit(origin).hostname for origin in origins} <= {"127.0.0.1"}, origins


def _forget(profile, origins):
    """All that a test left in the browser, but for its cache."""
    for page in profile.pages:
        page.close()
    profile.set_offline(False)
    profile.clear_cookies()
    with profile.new_page() as blank:
        session = profile.new_cdp_session(blank)
        for origin in origins:
            session.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
