"""`vibe-check rules import`: read a file of instructions, and account for each of its items."""

from collections import Counter
from pathlib import Path

import typer

from vibe_check import limits
from vibe_check.cli.terminal import say, warn
from vibe_check.errors import InputError, VibeCheckError
from vibe_check.excerpts import counted, excerpt
from vibe_check.masking import mask
from vibe_check.mentor.reviewer.options import choose_reviewer, reviewer_options
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.documents import DocumentItem, read_with_includes
from vibe_check.models.catalogue import PROVIDERS
from vibe_check.scope import project_root
from vibe_check.settings import load_settings

_MAX_DOCUMENT_CHARS = 2_000_000
_REASONS = {
    "description": "gives no direction",
    "lead-in": "leads into what follows",
    "repeat": "repeats a rule",
    "code block": "is a code block",
    "table row": "is a table's row",
    "include": "is an include that was not followed",
}


def read_items(file: Path, home: Path) -> list[DocumentItem]:
    """A checked-out file is not trusted, so it may include only files of its own project."""
    start = file.absolute()
    root = Path(project_root(start.parent))
    texts: dict[str, str | None] = {start.as_posix(): _read(file)}

    def read(name: str) -> str | None:
        if name not in texts:
            try:
                if not Path(name).resolve().is_relative_to(root):
                    raise InputError(f"{name} is outside {root}; import it by name if you want its rules")
                texts[name] = _read(Path(name))
            except InputError as error:
                texts[name] = None
                warn(f"an include was not followed: {error}")
        return texts[name]

    return read_with_includes(start.as_posix(), home.as_posix(), read)


def place_of(item: DocumentItem, file: Path) -> str:
    path, folder = Path(item.file), file.absolute().parent
    if path == file.absolute():
        return f"line {item.number}"
    return f"{path.relative_to(folder) if path.is_relative_to(folder) else path}, line {item.number}"


def say_left_out(items: list[DocumentItem], file: Path) -> None:
    left_out = [item for item in items if item.kind != "rule"]
    if left_out:
        say(f"\nLeft out: {counted(len(left_out), 'item')}. `vibe-check rules add` takes any of them.")
    for kind, count in Counter(item.kind for item in left_out).most_common():
        say(f"{count:,} that {'each ' if count > 1 else ''}{_REASONS[kind]}:")
        for item in (item for item in left_out if item.kind == kind):
            say(f"  {place_of(item, file)}: {excerpt(mask(item.text), 70)}", "dim")


def accepted_wordings(rules: list[str], *, accept_all: bool, can_ask: bool) -> list[str]:
    """Shows the reviewer's wordings for the advisory rules, if there is a reviewer to ask."""
    settings = load_settings()
    advisory = [rule for rule in rules if compile_rule(rule).enforcement == "advisory"]
    if not advisory or reviewer_options(settings).name not in PROVIDERS:
        return []
    from vibe_check.mentor.reviewer.wordings import propose_wordings

    choice = choose_reviewer(settings)
    try:
        if choice.target is None:
            raise InputError(choice.reason)
        proposed = propose_wordings(settings, choice.target, advisory)
    except VibeCheckError as error:
        warn(f"no wordings were proposed: {error}")
        return []
    accepted = []
    for rule, wording in proposed:
        say(f"\nFor “{excerpt(mask(rule))}”, {choice.target.name} proposes: {wording}")
        say(f"  {compile_rule(wording).explanation}", "dim")
        if accept_all or (can_ask and typer.confirm("Add it?")):
            accepted.append(wording)
    if proposed and not (accept_all or can_ask):
        say("Add --accept-wordings to save these too.")
    return accepted


def _read(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig") as opened:
            document = opened.read(_MAX_DOCUMENT_CHARS + 1)
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    if "\0" in document:
        raise InputError(f"{file} is not UTF-8 text; save it as UTF-8")
    limits.require_within(str(file), document, _MAX_DOCUMENT_CHARS)
    return document
