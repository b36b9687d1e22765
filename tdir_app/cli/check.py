from datetime import datetime
from pathlib import Path

import click

from tdir_app.cli._options import emit, json_option, progress_bars, required_archive_option
from tdir_core import Archive
from tdir_core.archive import Backups


@click.command("check")
@required_archive_option
@click.option("--restore", is_flag=True, help="If it is damaged, go back to the last backup.")
@json_option
def command(archive: Path, restore: bool, as_json: bool) -> None:
    """Look for damage in an archive, back it up if there is none, and mend its search index.

    \b
    Example:
      tdir check --archive ~/my-archive
    """
    backups = Backups(archive.expanduser())
    damage = backups.find_damage()
    backup: Path | None
    lost: list[dict[str, str]] = []
    if not damage and backups.read_only:
        backup, said = None, "The archive is sound. It is read-only, so it was not backed up."
    elif not damage:
        backup = backups.back_up()
        said = f"The archive is sound, and was backed up to {backup}."
    elif restore:
        backup, aside = backups.restore()
        lost = backups.decisions_only_in(aside)
        said = (
            f"The archive is as it was on {_when(backup)}; what was entered since is not in it. "
            f"If you added photographs since, index their folder again. "
            f"The damaged files are in {aside}."
        )
        if lost:
            said += "\nThese later decisions could still be read there, and need making again:"
            said += "".join("\n  " + "  ".join(map(str, each.values())) for each in lost)
    else:
        remedy = (
            "It has no sound backup. Export what can still be read with `tdir export`, "
            "and index the photographs into a new archive."
        )
        if backup := backups.newest_sound():
            remedy = f"With --restore, this command goes back to the backup of {_when(backup)}."
        said = f"The archive is damaged: {damage[0].splitlines()[-1]}. {remedy}"
    restored = bool(damage) and restore
    if (restored or not damage) and not backups.read_only:
        with Archive.open(archive) as opened, progress_bars() as progress:
            opened.sources.finish_stopped_work(progress)
            opened.sources.mend_search_index(progress)
    result = {"damage": damage, "restored": restored, "backup": backup and str(backup)}
    emit(result | {"lost_decisions": lost}, said, as_json)
    if damage and not restored:
        raise SystemExit(1)


def _when(backup: Path) -> str:
    return f"{datetime.fromtimestamp(backup.stat().st_mtime):%Y-%m-%d at %H:%M}"
