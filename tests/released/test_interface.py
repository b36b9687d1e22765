"""A program written against a release keeps working: `interface.txt` only ever grows."""

import httpx

from tests.released import interface
from tests.serving import serving


def test_no_name_flag_key_or_route_is_lost(manual, sample_archive):
    with serving(sample_archive) as address:
        openapi = httpx.get(f"{address}openapi.json", trust_env=False).json()
    today = {*interface.python_names(), *interface.flags(), *interface.routes(openapi)}
    for command, value in manual:
        today.update(interface.json_keys(f"json {command} ", value))

    released = set(interface.LIST.read_text("utf-8").splitlines())
    assert not released - today, "released, and so it must stay"
    new = "\n".join(sorted(today - released))
    assert not new, f"If these are meant to last, add them to {interface.LIST.name}:\n{new}"
