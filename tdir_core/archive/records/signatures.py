"""Who made a change, and when."""

from datetime import UTC, datetime

from tdir_core.errors import TdirError


def signature(by: str) -> tuple[str, str]:
    """Who makes a change, and when."""
    if not by.strip():
        raise TdirError("Give your name: it is stored with each change.")
    return one_line(by), datetime.now(UTC).isoformat(timespec="seconds")


def one_line(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())
