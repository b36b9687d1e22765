"""What the other tests rely on in the browser."""

import socket

import pytest
from playwright.sync_api import Error

from tests.page.conftest import watched_page


def test_it_reaches_only_one_address_and_asking_for_another_fails_the_test(profile):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        pytest.raises(AssertionError, match="localhost"),
        watched_page(profile) as page,
        pytest.raises(Error, match="ERR_NAME_NOT_RESOLVED"),
    ):
        page.goto(f"http://localhost:{listener.getsockname()[1]}/")
