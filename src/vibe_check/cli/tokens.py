"""`vibe-check tokens`: run where the server's store can be opened."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import Annotated

import typer

from vibe_check.cli.terminal import JsonFlag, console, local_time, plain, print_json, print_table, say
from vibe_check.settings import load_settings
from vibe_check.store.database import Database
from vibe_check.store.tokens import Tokens

app = typer.Typer()
Name = Annotated[str, typer.Argument(help="Whose token it is, such as a login name.")]


@app.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand is None:
        list_tokens(as_json)


@app.command()
def create(
    name: Name, admin: Annotated[bool, typer.Option("--admin", help="It may change team rules.")] = False
) -> None:
    """Print a new token. From then on the HTTP server asks every caller for one."""
    with _tokens() as tokens:
        secret = tokens.create(name, is_admin=admin)
    typer.echo(secret)
    advice = f"It is not shown again. {name} joins with: vibe-check team join URL"
    console(stderr=True).print(plain(advice, "dim"), soft_wrap=True)


@app.command("list")
def list_tokens(as_json: JsonFlag = False) -> None:
    """List the names that have, or had, a token."""
    with _tokens() as tokens:
        every = tokens.all()
    if as_json:
        print_json(
            [
                {
                    "name": token.member,
                    "admin": token.is_admin,
                    "createdAt": _iso(token.created_at),
                    "revokedAt": token.revoked_at and _iso(token.revoked_at),
                }
                for token in every
            ]
        )
    elif not every:
        say("No named tokens. Make one with: vibe-check tokens create NAME")
    else:
        rows = [
            (
                token.member,
                "admin" if token.is_admin else "member",
                local_time(token.created_at),
                local_time(token.revoked_at) if token.revoked_at else "",
            )
            for token in every
        ]
        print_table(("Name", "Role", "Created", "Revoked"), rows)


@app.command()
def revoke(name: Name) -> None:
    """Refuse a token from now on. Its sessions and lessons stay, for the next token of that name."""
    with _tokens() as tokens:
        tokens.revoke(name)
    say(f"Revoked the token of {name}.")


@contextmanager
def _tokens() -> Iterator[Tokens]:
    with closing(Database(load_settings())) as database:
        yield Tokens(database)


def _iso(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="seconds")
