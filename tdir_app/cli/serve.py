from pathlib import Path

import click

from tdir_app.cli._options import archive_option, device_option


@click.command("serve")
@archive_option
@click.option("--port", type=click.IntRange(0, 65535), default=7860, show_default=True)
@click.option("--public", is_flag=True, help="Read-only, for a reading room.")
@click.option("--open", "open_browser", is_flag=True, help="Open the page in the browser.")
@device_option
def command(archive: Path | None, port: int, public: bool, open_browser: bool, device: str) -> None:
    """Serve the page for an archive, or for the demo.

    \b
    Example:
      tdir serve --archive ~/my-archive --open
    """
    from tdir_app.web.server import Settings, serve

    serve(Settings(archive, port=port, public=public, device=device), open_browser=open_browser)
