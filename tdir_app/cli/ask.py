"""tdir ask: the photographs whose dates would help most."""

from dataclasses import asdict
from pathlib import Path

import click

from tdir_app.cli._options import archive_option, emit, json_option


@click.command()
@archive_option
@click.option("-k", "count", type=click.IntRange(1, 200), default=10, show_default=True)
@click.option("--folder", default="", help="Only this folder, relative to the photo folder.")
@click.option(
    "--skip",
    multiple=True,
    metavar="FILE",
    help="One that you cannot date: the next best takes its place, now and later. May be repeated.",
)
@click.option("--ask-again", is_flag=True, help="Forget which photographs were skipped.")
@json_option
def command(
    archive: Path | None,
    count: int,
    folder: str,
    skip: tuple[str, ...],
    ask_again: bool,
    as_json: bool,
) -> None:
    """List the undated photographs whose dates would improve the other estimates most.

    Give their dates on the page's Dating tab, or in the catalogue and then run `tdir index` again.

    \b
    Example:
      tdir ask --archive my-archive -k 10
    """
    from tdir_core import Archive
    from tdir_core.archive.records.scopes import Scope

    with Archive.open(archive) as opened:
        files = [file.replace("\\", "/") for file in skip]
        skipped = [each for each in opened.photographs() if each.file in files] if skip else []
        if unknown := set(files) - {each.file for each in skipped}:
            raise click.ClickException(
                f"{opened.folder} has no photograph {min(unknown)}. Name it as `tdir ask` does."
            )
        if ask_again:
            opened.questions.ask_again()
        if skipped:
            opened.questions.skip(each.id for each in skipped)
        questions = opened.questions.ask(count, Scope(folder))
    lines = [f"{click.format_filename(each.file)}\n  {each.reason}" for each in questions]
    text = "\n".join(lines) or "No undated photograph is left to ask about."
    emit([asdict(each) for each in questions], text, as_json)
