from typing import Any

import click

from tdir_app.cli._options import archive_option, device_option


class _Column(click.types.StringParamType):
    envvar_list_splitter = ","  # a column's name may hold spaces


@click.command("serve")
@archive_option
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    envvar="TDIR_HOST",
    help="0.0.0.0 lets other computers search; editing then needs a login.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    envvar=["TDIR_PORT", "GRADIO_SERVER_PORT"],
    help="By default 7860, or the next that is free.",
)
@click.option("--public", is_flag=True, envvar="TDIR_PUBLIC", help="Read-only, for a reading room.")
@click.option(
    "--public-field",
    "public_fields",
    type=_Column(),
    multiple=True,
    metavar="COLUMN",
    envvar="TDIR_PUBLIC_FIELDS",
    help="A catalogue column that visitors may see, beside title, date and credit. Repeatable. "
    "tdir_text stands for the backs and their writing.",
)
@click.option(
    "--login", is_flag=True, help="Ask editors to sign in even on 127.0.0.1, as behind a proxy."
)
@click.option("--open", "open_browser", is_flag=True, help="Open the page in the browser.")
@device_option
def command(open_browser: bool, **settings: Any) -> None:
    """Serve the page and the HTTP API for an archive, or for the demo.

    \b
    Examples:
      tdir serve --archive ~/my-archive --open
      tdir serve --archive ~/my-archive --host 0.0.0.0 --public --public-field Place
    """
    from tdir_app.server import Settings, serve

    serve(Settings(**settings), open_browser=open_browser)
