"""Finding a real browser."""

import os
import shutil

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
# It can reach nothing but 127.0.0.1. Stopping requests one by one would switch its cache off.
_ARGUMENTS = [
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def launch_chromium(playwright):
    """Skips the test if there is none, except in CI."""
    choices = os.environ.get("TDIR_BROWSER", ""), *_NAMES, playwright.chromium.executable_path
    found = next(filter(None, map(shutil.which, choices)), None)
    if not found:
        reason = "needs Chromium: on PATH, in TDIR_BROWSER, or from `playwright install chromium`"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return playwright.chromium.launch(executable_path=found, args=_ARGUMENTS)
