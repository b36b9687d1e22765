"""A network whose answers a test can hold back."""

import time
from contextlib import contextmanager


@contextmanager
def answers_held(page, address):
    """No answer from `address` comes until the block ends, and then the oldest comes last.

    Gives a function that waits until one has been asked for, as the end of the block does.
    """
    held, holding = [], True
    page.route(address, lambda route: held.append(route) if holding else route.fallback())

    def until_asked():
        deadline = time.monotonic() + 120
        while not held:
            assert time.monotonic() < deadline, f"{address} was never asked for"
            page.evaluate("new Promise(requestAnimationFrame)")

    try:
        yield until_asked
        until_asked()
    finally:
        holding = False
        for route in reversed(held):
            route.fallback()
