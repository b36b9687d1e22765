"""tdir span: the years that a folder or a collection is known to lie within."""

from pathlib import Path

import click

from tdir_app.cli._options import archive_option, emit, json_option


@click.command()
@archive_option
@click.option("--folder", metavar="PATH", help="Within the photo folder; . is all of it.")
@click.option("--collection", metavar="NAME", help="A collection or series in the catalogue.")
@click.option("--years", metavar="DATE", help='Such as 1920-1939, 1950s or "after 1945".')
@click.option("--remove", is_flag=True, help="Forget this folder's or collection's span.")
@json_option
def command(
    archive: Path | None,
    folder: str | None,
    collection: str | None,
    years: str | None,
    remove: bool,
    as_json: bool,
) -> None:
    """Narrow the estimates of a folder or a collection to known years, and list all spans.

    \b
    Example:
      tdir span --archive my-archive --folder harbour/box7 --years "after 1945"
    """
    from tdir_core.archive.dating import CIRCA_YEARS, read_spans, set_span
    from tdir_core.archive.demo import open_store
    from tdir_core.sources.dates import YearRange, read_date

    named = {kind: name for kind, name in (("folder", folder), ("collection", collection)) if name}
    if len(named) > 1 or len(named) != bool(years) + remove:
        raise click.UsageError("Give one of --folder and --collection, with --years or --remove.")
    span = (read_date(years or "") or YearRange(None, None)).widened(CIRCA_YEARS)
    with open_store(archive) as store:
        for kind, name in named.items():
            set_span(store, kind, name, span.year_from, span.year_to)
        spans = read_spans(store)
    rows = [
        {"kind": kind, "name": name, "year_from": first, "year_to": last}
        for (kind, name), (first, last) in spans.items()
    ]
    lines = [f"{YearRange(*ends).edtf():<11}{kind} {name}" for (kind, name), ends in spans.items()]
    emit(rows, "\n".join(lines) or "This archive has no spans.", as_json)
