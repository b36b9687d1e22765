from pathlib import Path

import click

from tdir_app.cli._options import archive_option, emit, json_option, progress_bars


@click.command("map")
@archive_option
@click.option("--afresh", is_flag=True, help="Draw it all again, not only what is new.")
@json_option
def command(archive: Path | None, afresh: bool, as_json: bool) -> None:
    """Draw the map of the Timeline tab now, and store it in the archive.

    The page does this by itself, in the background. Run it beforehand to have a large
    archive's map ready for its first visitor.

    \b
    Example:
      tdir map --archive ~/my-archive
    """
    from tdir_core import Archive

    with Archive.open(archive) as opened, progress_bars() as progress:
        placed = opened.map.update(progress, afresh=afresh)
    emit({"placed": placed}, f"{placed:,} photographs are on the map.", as_json)
