"""tdir access: say whether a catalogue's unclear wordings mean open or closed."""

from dataclasses import asdict
from pathlib import Path

import click

from tdir_app.cli._options import emit, json_option, progress_bars, required_archive_option
from tdir_app.web.access import computers_user
from tdir_core import Archive

_ANSWERS = {None: "hidden, unanswered", True: "open", False: "closed"}


@click.command("access")
@required_archive_option
@click.option("--open", "opened", multiple=True, metavar="WORDING", help="It means open.")
@click.option("--closed", multiple=True, metavar="WORDING", help="It means closed.")
@click.option("--ask-again", multiple=True, metavar="WORDING", help="Take its answer back.")
@json_option
def command(
    archive: Path,
    opened: tuple[str, ...],
    closed: tuple[str, ...],
    ask_again: tuple[str, ...],
    as_json: bool,
) -> None:
    """List what catalogues say of access that is neither plainly open nor closed, or answer it.

    Visitors see none of those photographs until their wording is called open. An answer also holds
    for photographs that are added later.

    \b
    Examples:
      tdir access --archive my-archive
      tdir access --archive my-archive --open "Fragile: handle with gloves"
    """
    with Archive.open(archive) as found, progress_bars() as progress:
        held_back = found.held_back
        for texts, is_open in ((opened, True), (ask_again, None), (closed, False)):
            for text in texts:
                held_back.answer_wording(text, is_open, by=computers_user(), progress=progress)
        wordings = held_back.wordings()
    lines = [f"{each.count:>7,}  {_ANSWERS[each.is_open]:<18}  {each.text}" for each in wordings]
    said = "\n".join(lines) or "No catalogue says anything unclear of access."
    emit([asdict(each) for each in wordings], said, as_json)
