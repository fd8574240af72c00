"""`vibe-check team`"""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from vibe_check.cli.terminal import JsonFlag, print_json, print_table, say, warn
from vibe_check.errors import InputError, VibeCheckError
from vibe_check.excerpts import counted
from vibe_check.mentor.team import cache
from vibe_check.mentor.team.client import TeamClient, membership_from
from vibe_check.mentor.team.health import describe_team
from vibe_check.models.credentials import is_loopback
from vibe_check.settings import load_settings
from vibe_check.store.database import FILE_NAME, Database
from vibe_check.store.lessons import LessonTable
from vibe_check.store.transfer import copy_store

app = typer.Typer()
rules_app = typer.Typer(help="List the team's rules. An admin can add and remove them.")
app.add_typer(rules_app, name="rules")


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        status()


@app.command()
def join(
    url: Annotated[str, typer.Argument(help="The team server, such as https://mentor.example.com.")],
    token: Annotated[
        str | None, typer.Option(help="If left out, it is asked for, or read from stdin.")
    ] = None,
) -> None:
    """Have this machine's hooks and checks use a team's rules and lessons."""
    if token is None:
        token = (
            typer.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
        )
    membership = membership_from(url, token)
    if membership.url.startswith("http:") and not is_loopback(membership.url):
        warn("over http://, anyone on the way can read the token and change the rules; prefer https://")
    say(f"Joined {membership.url} {cache.join(load_settings(), membership).describe()}.")


@app.command()
def status() -> None:
    """Show which team this machine has joined, and how fresh its cache is."""
    lines = [line for _, line in describe_team(load_settings())]
    say(f"This machine has {lines[0]}" if lines else "No team. Join one with: vibe-check team join URL")


@app.command()
def sync() -> None:
    """Fetch the team's rules and lessons now. This also happens by itself while agents work."""
    fetched = cache.sync(load_settings())
    say(f"Fetched {counted(fetched.rules, 'rule')} and {counted(fetched.lessons, 'lesson')}.")


@app.command()
def leave() -> None:
    """Forget the token, and the team's rules and lessons."""
    say("Left the team." if cache.leave(load_settings()) else "This machine had joined no team.")


@rules_app.callback(invoke_without_command=True)
def _default_for_rules(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_rules()


@rules_app.command("list")
def list_rules(as_json: JsonFlag = False) -> None:
    """List the team's rules, as the server has them now."""
    rules = _client().snapshot().rules
    if as_json:
        print_json([rule.model_dump() for rule in rules])
    elif rules:
        print_table(("ID", "Enforcement", "Rule"), [(str(r.id), _enforcement(r.text), r.text) for r in rules])
    else:
        say('No team rules. An admin adds one with: vibe-check team rules add "Never force-push"')


@rules_app.command("add")
def add_rule(text: Annotated[str, typer.Argument(help="The rule, in quotes.")]) -> None:
    """Add a rule for every member and project."""
    with _changing() as client:
        added = client.add_rules([text])
    for rule in added:
        say(f"Added team rule {rule.id} ({_enforcement(rule.text)}): {rule.text}")
    if not added:
        say("The team has that rule already.")


@rules_app.command("remove")
def remove_rule(
    rule_id: Annotated[str, typer.Argument(metavar="ID", help="As `team rules` shows it.")],
) -> None:
    """Remove a team rule."""
    number = rule_id.removeprefix("team-")
    if not (number.isdecimal() and len(number) < 19):
        raise InputError("give a rule's id, as `vibe-check team rules` shows it")
    with _changing() as client:
        rule = client.remove_rule(int(number))
    say(f"Removed team rule {rule.id}: {rule.text}")


@app.command()
def lessons(
    mine: Annotated[bool, typer.Option("--mine", help="List your private lessons on the server.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the lessons that were published to the team."""
    found = _client().private_lessons() if mine else _client().snapshot().lessons
    if as_json:
        print_json([lesson.model_dump() for lesson in found])
    elif found:
        rows = [(str(each.id), each.author or "private", each.mistake, each.solution) for each in found]
        print_table(("ID", "From", "Mistake", "Solution"), rows)
    elif mine:
        say("You have no lessons on the server. `vibe-check lessons` lists those on this machine.")
    else:
        say("No team lessons. Publish one of yours with: vibe-check team publish ID")


@app.command()
def publish(
    lesson_id: Annotated[int, typer.Argument(metavar="ID", min=1, help="As `vibe-check lessons` shows it.")],
    from_server: Annotated[
        bool, typer.Option("--from-server", help="The id is one that `team lessons --mine` shows.")
    ] = False,
) -> None:
    """Give the team a copy of a lesson that `vibe-check lessons` lists."""
    with _changing() as client:
        if from_server:
            published = client.publish_private(lesson_id)
        else:
            with closing(Database(load_settings())) as database:
                lesson = LessonTable(database).get(lesson_id)
            if lesson is None:
                raise InputError(f"no lesson has the id {lesson_id}; `vibe-check lessons list` shows the ids")
            published = client.publish(lesson)
    say(f"Published as team lesson {published.id}: {published.mistake}")


@app.command()
def withdraw(
    lesson_id: Annotated[int, typer.Argument(metavar="ID", min=1, help="As `team lessons` shows it.")],
) -> None:
    """Take back a lesson that you published. An admin can take back any."""
    with _changing() as client:
        lesson = client.withdraw(lesson_id)
    say(f"Withdrew team lesson {lesson.id}: {lesson.mistake}")


@app.command("copy-store")
def copy_to_postgres(
    file: Annotated[Path | None, typer.Argument(help="By default, the one in VIBE_CHECK_HOME.")] = None,
) -> None:
    """Copy a SQLite store into the empty database that VIBE_CHECK_DATABASE_URL names."""
    settings = load_settings()
    if settings.database_url is None:
        raise InputError("set VIBE_CHECK_DATABASE_URL to the PostgreSQL database that is to receive the copy")
    with closing(Database(settings)) as target:
        copied = copy_store(file or settings.home / FILE_NAME, target)
    counts = [counted(copied[f"{noun}s"], noun) for noun in ("rule", "lesson", "session", "event", "token")]
    say(f"Copied {', '.join(counts)} to {target.name}.")


def _client() -> TeamClient:
    return TeamClient(cache.joined(load_settings()))


@contextmanager
def _changing() -> Iterator[TeamClient]:
    """What the user changes on the server applies on their own machine at once."""
    yield _client()
    try:
        cache.sync(load_settings())
    except VibeCheckError as error:
        warn(f"the change was made, but this machine's cache does not have it yet: {error}")


def _enforcement(text: str) -> str:
    from vibe_check.mentor.rules import compile_rule

    return compile_rule(text).enforcement
