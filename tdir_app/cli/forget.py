"""tdir forget: remove the photographs that indexing no longer finds."""

from pathlib import Path

import click

from tdir_app.cli._options import emit, json_option, required_archive_option


@click.command()
@required_archive_option
@click.option("--yes", is_flag=True, help="Remove them. Without this they are only listed.")
@click.option("--whole-folders", is_flag=True, help="Even where a whole folder is gone.")
@json_option
def command(archive: Path, yes: bool, whole_folders: bool, as_json: bool) -> None:
    """Remove the photographs that `tdir index` no longer finds.

    `tdir index --undo` brings them back. Work on them is kept, and returns with their files.

    \b
    Example:
      tdir forget --archive my-archive --yes
    """
    from tdir_core import Archive

    with Archive.open(archive) as opened:
        with_work = opened.removal.missing_with_work()
        files = opened.removal.remove_missing(dry_run=not yes, whole_folders=whole_folders)
    worked_on = set(with_work).intersection(files)
    lines = [f"{file}  (holds people's work)" if file in worked_on else file for file in files]
    lines.append(
        f"Removed: {len(files):,}." if yes else f"Missing: {len(files):,}. --yes removes them."
    )
    if worked_on:
        lines.append(
            f"With dates, descriptions or other work: {len(worked_on):,}. It returns only with the "
            "very same file. If the picture is here under another name, the page's tab Held back "
            "can give the work to that one, for as long as it is not removed."
        )
    result = {"missing": files, "with_work": sorted(worked_on), "removed": len(files) * yes}
    emit(result, "\n".join(lines) if files else "No photograph is missing.", as_json)
