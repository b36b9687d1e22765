from dataclasses import asdict
from pathlib import Path

import click

from tdir_app.cli._options import archive_option, device_option, emit, json_option, progress_bars
from tdir_core.timeline import DEFAULT_FIRST_YEAR, DEFAULT_PROMPT, TRIALS

_FILE = click.Path(dir_okay=False, path_type=Path)
_NAMES = {
    "kpca": "Kernel PCA, first axis",
    "umap": "UMAP, tuned",
    "umap_untuned": "UMAP, default settings",
    "bezier": "Bézier, 13 dimensions",
    "bezier_full": "Bézier, full space",
}


@click.command("timeline")
@click.option("--vectors", type=_FILE, metavar="FILE.npy", help="Year vectors, one a row.")
@click.option("--years", type=_FILE, metavar="FILE.txt", help="The year of each row, one a line.")
@click.option("--encoder", metavar="NAME", help="A SigLIP or CLIP model, or a folder holding one.")
@archive_option
@click.option(
    "--prompt",
    default=DEFAULT_PROMPT,
    show_default=True,
    help="Your own, or P1 to P9 (the paper's).",
)
@click.option(
    "--from", "first", default=DEFAULT_FIRST_YEAR, show_default=True, help="The first year."
)
@click.option("--to", "last", type=int, help="The last year.  [default: this year]")
@click.option(
    "--trials",
    type=click.IntRange(min=1),
    default=TRIALS,
    show_default=True,
    help="How many UMAP settings to try.",
)
@click.option("--plot", type=_FILE, metavar="FILE.html", help="Also draw the years in 1 to 3D.")
@device_option
@json_option
def command(
    vectors: Path | None,
    years: Path | None,
    encoder: str | None,
    archive: Path | None,
    prompt: str,
    first: int,
    last: int | None,
    trials: int,
    plot: Path | None,
    device: str,
    as_json: bool,
) -> None:
    """Measure how well an encoder keeps the years in order.

    Draws a line through one text vector a year, in five ways, and compares each with the
    calendar: 1 is perfect. The vectors come from files, from --encoder, from an archive's
    encoder, or else from the default one.

    \b
    Example:
      tdir timeline --prompt P7 --from 1700 --to 2024 --plot years.html
      tdir timeline --vectors year_vectors.npy --years years.txt --json
    """
    from tdir_core import Archive
    from tdir_core.timeline import compare_orders, encode_years, read_year_vectors
    from tdir_core.vision import DEFAULT_ENCODER, EncoderId, load_encoder

    if (vectors is None) != (years is None):
        raise click.UsageError("--vectors and --years go together.")
    if sum(source is not None for source in (vectors, encoder, archive)) > 1:
        raise click.UsageError("Give only one of --vectors, --encoder and --archive.")

    with progress_bars() as progress:
        if vectors and years:
            prompts = read_year_vectors(vectors, years)
        else:
            identity = EncoderId.parse(encoder) if encoder else DEFAULT_ENCODER
            if archive:
                with Archive.open(archive) as opened:
                    identity = opened.encoder.identity
            prompts = encode_years(load_encoder(identity, device), prompt, first, last, progress)
        orders = compare_orders(prompts, trials, progress)
        if plot:
            from tdir_app.figures.year_projections import write_year_projections

            write_year_projections(plot, prompts, trials)

    lines = [f"{f'{prompts.years[0]}–{prompts.years[-1]}':<24}{'rho':>7}{'tau':>7}{'MNDL':>7}"]
    for name, order in orders.items():
        lines.append(f"{_NAMES[name]:<24}{order.rho:7.3f}{order.tau:7.3f}{order.mndl:7.3f}")
    emit({name: asdict(order) for name, order in orders.items()}, "\n".join(lines), as_json)
