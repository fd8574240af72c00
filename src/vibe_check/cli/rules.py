"""`vibe-check rules`: the user's side of the constitution."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.text import Text

from vibe_check import limits
from vibe_check.cli.terminal import (
    DECISION_STYLES,
    JsonFlag,
    local_time,
    plain,
    print_json,
    print_table,
    say,
    warn,
)
from vibe_check.errors import InputError
from vibe_check.excerpts import counted, excerpt
from vibe_check.masking import mask
from vibe_check.mentor.review import Mentor
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.constitution import Constitution, Rule
from vibe_check.mentor.rules.project_file import load_project_file
from vibe_check.mentor.rules.suggestions import nearest_enforced
from vibe_check.scope import Scope, project_root
from vibe_check.settings import load_settings

app = typer.Typer()


class Level(StrEnum):
    SESSION = "session"
    PROJECT = "project"
    USER = "user"


LevelOption = Annotated[
    Level | None,
    typer.Option("--scope", help="Where it applies. Default: project, or session with --session."),
]
SessionOption = Annotated[str | None, typer.Option("--session", help="A session's id.")]


@app.command()
def add(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help="Each rule, in quotes.")],
    level: LevelOption = None,
    session: SessionOption = None,
) -> None:
    """Add rules, and show how each is enforced."""
    if len(texts) > 1 and not any(" " in text.strip() for text in texts):
        raise InputError(
            f'each argument is one rule, so quote it: vibe-check rules add "{excerpt(" ".join(texts))}"'
        )
    scope = _scope(level, session)
    with _constitution() as constitution:
        added = constitution.add(scope, texts, "user")
    for rule in added:
        say(f"Added rule {rule.id} ({rule.scope}): {rule.text}")
        _say_enforcement(rule.text)
        _say_if_exempted(rule.text)
    if len(added) < len(texts):
        say(f"Already set: {counted(len(texts) - len(added), 'rule')}.")


@app.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand is None:
        list_rules(as_json=as_json)


@app.command("list")
def list_rules(session: SessionOption = None, as_json: JsonFlag = False) -> None:
    """List the rules of this project and its sessions, and those for every project."""
    rules = _rules(session)
    if as_json:
        print_json([_as_json(rule) for rule in rules])
    elif not rules:
        say('No rules. Add one with: vibe-check rules add "Never force-push"')
    else:
        rows = [(rule.id, _where(rule), _who(rule), _enforcement(rule), rule.text) for rule in rules]
        print_table(("ID", "Scope", "Owner", "Enforcement", "Rule"), rows)


@app.command()
def remove(rule_id: Annotated[str, typer.Argument(metavar="ID", help="As shown by `rules list`.")]) -> None:
    """Remove a rule."""
    with _constitution() as constitution:
        rule = constitution.remove(rule_id)
    say(f"Removed rule {rule.id}: {rule.text}")


@app.command()
def explain(
    rule: Annotated[str, typer.Argument(metavar="ID_OR_TEXT", help="A rule's id, or any rule in quotes.")],
    command: Annotated[
        str | None, typer.Argument(help="A shell command to try against it. It is not run.")
    ] = None,
) -> None:
    """Show what a rule enforces. Nothing is saved."""
    text = _text_of(rule)
    say(mask(text), "bold")
    _say_enforcement(text)
    _say_if_exempted(text)
    if command is not None:
        _try(text, command)


@app.command("import")
def import_rules(
    file: Annotated[Path, typer.Argument(help="A Markdown or text file, such as AGENTS.md.")],
    level: LevelOption = None,
    session: SessionOption = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Save without asking.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show, and save nothing.")] = False,
    accept_wordings: Annotated[
        bool, typer.Option("--accept-wordings", help="Also save every wording that the reviewer proposes.")
    ] = False,
) -> None:
    """Show what each line of a file would enforce, then save its rules."""
    from vibe_check.cli.rules_import import accepted_wordings, place_of, read_items, say_left_out

    scope = _scope(level, session)
    items = read_items(file, load_settings().user_home)
    lines = [item for item in items if item.kind == "rule"]
    for line in lines:
        limits.require_within(f"{file}, {place_of(line, file)}", line.text, limits.MAX_RULE_CHARS)
        say(f"{place_of(line, file)}: {mask(line.text)}")
        _say_enforcement(line.text, is_brief=True)
    say_left_out(items, file)
    if not lines:
        say(f"No rules found in {file}.")
        return
    enforced = sum(compile_rule(line.text).enforcement != "advisory" for line in lines)
    say(f"\n{counted(len(lines), 'rule')}: {enforced} enforced, {len(lines) - enforced} advisory.")
    texts = [line.text for line in lines]
    texts += accepted_wordings(
        texts, accept_all=accept_wordings, can_ask=sys.stdin.isatty() and not (yes or dry_run)
    )
    if dry_run or not (yes or (sys.stdin.isatty() and typer.confirm("Save them?"))):
        say("Nothing was saved." + ("" if dry_run or sys.stdin.isatty() else " Add --yes to save them."))
        return
    with _constitution() as constitution:
        added = constitution.add(scope, texts, "user")
    repeated = f" {len(texts) - len(added)} already set." if len(added) < len(texts) else ""
    say(f"Saved {counted(len(added), 'rule')}.{repeated}")


@contextmanager
def _constitution() -> Iterator[Constitution]:
    """Afterwards, the copy of the rules that serves when the store fails is renewed."""
    with Mentor(load_settings()) as mentor:
        yield mentor.constitution
        mentor.policies.of(Scope.at(Path.cwd()))


def _scope(level: Level | None, session: str | None) -> Scope:
    level = level or (Level.PROJECT if session is None else Level.SESSION)
    if level is Level.SESSION and not session:
        raise InputError("a session's rule needs --session ID; `vibe-check sessions` lists the ids")
    if level is not Level.SESSION and session is not None:
        raise InputError(f"--session goes only with --scope session, not --scope {level}")
    limits.require_within("--session", session or "", limits.MAX_NAME_CHARS)
    return Scope() if level is Level.USER else Scope.at(Path.cwd(), session or "")


def _rules(session: str | None = None) -> list[Rule]:
    project = project_root(Path.cwd())
    if problem := load_project_file(project).problem:
        warn(problem)
    with _constitution() as constitution:
        return constitution.overview(project, session)


def _text_of(id_or_text: str) -> str:
    if not id_or_text.strip():
        raise InputError('give an id, or a rule such as "Never force-push"')
    if not id_or_text.removeprefix("file-").removeprefix("team-").isdecimal():
        limits.require_within("rule", id_or_text, limits.MAX_RULE_CHARS)
        return id_or_text
    for rule in _rules():
        if rule.id == id_or_text:
            return rule.text
    raise InputError(f"no rule here has the id {excerpt(id_or_text)!r}; see `vibe-check rules list`")


def _try(text: str, command: str) -> None:
    from vibe_check.mentor.rules.trial import try_command
    from vibe_check.mentor.workspace import DiskWorkspace

    settings = load_settings()
    workspace = DiskWorkspace(project_root(settings.cwd), settings.user_home, settings.home)
    for broken in try_command([text], command, str(settings.cwd.resolve()), workspace):
        detail = f" ({broken.detail})" if broken.detail else ""
        say(f"`{excerpt(command)}`: {broken.force}{detail}", DECISION_STYLES[broken.force])
        return
    say(f"`{excerpt(command)}`: passes this rule", DECISION_STYLES["proceed"])


def _enforcement(rule: Rule) -> Text:
    enforcement = "exempted" if rule.exempted_by else compile_rule(rule.text).enforcement
    return plain(enforcement, DECISION_STYLES.get(enforcement, "dim"))


def _say_enforcement(text: str, *, is_brief: bool = False) -> None:
    rule = compile_rule(text)
    explanation = "" if is_brief and rule.enforcement == "advisory" else f": {mask(rule.explanation)}"
    say(f"  {rule.enforcement}{explanation}", DECISION_STYLES.get(rule.enforcement, "dim"))
    if nearest := nearest_enforced(text):
        say(f"  nearest enforced wording: {mask(nearest)}", "dim")


def _say_if_exempted(text: str) -> None:
    for rule in _rules():
        if rule.text == text and rule.exempted_by:
            say(
                f"  exempted here. To enforce it again: vibe-check allow --withdraw {rule.exempted_by}",
                "yellow",
            )
            return


def _where(rule: Rule) -> str:
    return f"session {excerpt(rule.session, 40)}" if rule.session else rule.scope


def _who(rule: Rule) -> str:
    return rule.owner if rule.expires_at is None else f"{rule.owner}, until {local_time(rule.expires_at)}"


def _as_json(rule: Rule) -> dict[str, Any]:
    compiled = compile_rule(rule.text)
    expires_at = rule.expires_at and datetime.fromtimestamp(rule.expires_at, UTC).isoformat(
        timespec="seconds"
    )
    return {
        "id": rule.id,
        "text": rule.text,
        "scope": rule.scope,
        "session": rule.session or None,
        "owner": rule.owner,
        "enforcement": compiled.enforcement,
        "explanation": compiled.explanation,
        "exempted": bool(rule.exempted_by),
        "expiresAt": expires_at,
    }
