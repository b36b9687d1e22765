import click


@click.command("editor")
@click.argument("name", required=False)
@click.option("--remove", is_flag=True, help="Remove this editor's account.")
def command(name: str | None, remove: bool) -> None:
    """Give an editor an account or a new password; with no NAME, list the editors.

    Accounts are for a server that other computers reach. The password is asked for, and only its
    hash is kept. A running server takes the change at once.

    \b
    Example:
      tdir editor ada
    """
    from tdir_app.web.accounts import Accounts

    accounts = Accounts()
    if name is None and remove:
        raise click.UsageError("Say whose account to remove.")
    if name is None:
        click.echo("\n".join(accounts.names()) or "No editor has an account.")
    elif remove:
        accounts.remove(name)
        click.echo(f"{name} can no longer sign in.")
    else:
        accounts.set(name, click.prompt("Password", hide_input=True, confirmation_prompt=True))
        click.echo(f"{name} can now sign in. The account is kept in {accounts.file}.")
