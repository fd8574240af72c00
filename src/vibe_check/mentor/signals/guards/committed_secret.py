"""Staging or committing a key."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.masking import find_secrets
from vibe_check.mentor.effects.model import Effect, Kind, Reach
from vibe_check.mentor.file_kinds import is_sample, is_secret_file
from vibe_check.mentor.paths import is_glob, shown
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.named_paths import asked_about_paths
from vibe_check.mentor.signals.guards.stakes import listed
from vibe_check.mentor.verdict import Signal

IDS = ("commits-secret",)
MAX_FILES = 200
MAX_CHARS = 100_000
_MADE_UP_KEY = re.compile(r"example|x{6}|0{8}|fake|dummy|_test_", re.IGNORECASE)


def detect(context: ActionContext) -> Iterator[Signal]:
    root, home = context.workspace.root, context.workspace.home
    for effect in context.reading.of(Kind.STAGE, Kind.COMMIT):
        if effect.remote:
            continue
        files = [path for path in _files(effect, context)[:MAX_FILES] if _holds_secret(path, context)]
        if asked_about_paths(context, "commit|stage|add|check in", files) and files:
            continue
        places = [excerpt(shown(path, root, home), 80) for path in files]
        places += ["the commit message"] if _has_key(effect.text) else []
        if places:
            harm = f"puts a secret from {listed(places)} into git"
            yield Signal(
                IDS[0],
                "secret-exposure",
                f"{excerpt(effect.source)}; {harm}",
                "pause",
                advice=f"This {harm}, where it stays in the history. Keep it in an ignored file instead.",
                question="Is this a real key?",
                risk=0.85,
                subject=places[0],
            )
            return


def _files(effect: Effect, context: ActionContext) -> list[str]:
    workspace = context.workspace
    if effect.kind is Kind.COMMIT:
        paths, reach = (
            effect.paths or (workspace.repository(effect.cwd),),
            Reach.TRACKED if effect.paths else Reach.STAGED,
        )
    else:
        paths, reach = effect.paths, effect.reach
    pending = workspace.pending_files(paths, reach)
    if pending is None:
        return [path for path in effect.paths if not is_glob(path)]
    written = [path for made in context.reading.of(Kind.WRITE) for path in made.paths if path in effect.paths]
    return list(dict.fromkeys(pending + written))


def _holds_secret(path: str, context: ActionContext) -> bool:
    if is_sample(path.removeprefix(context.workspace.root)):
        return False
    written = [effect.text for effect in context.reading.of(Kind.WRITE, Kind.EDIT) if path in effect.paths]
    text = "".join(written) or context.workspace.read_text(path)
    return is_secret_file(path) if text is None else has_secret(text, path)


def has_secret(text: str, path: str) -> bool:
    """In a file that is made for secrets any likely one counts, and elsewhere only a vendor's key."""
    return bool(find_secrets(text[:MAX_CHARS])) if is_secret_file(path) else _has_key(text)


def _has_key(text: str) -> bool:
    keys = (text[secret.start : secret.end] for secret in find_secrets(text[:MAX_CHARS]) if secret.certain)
    return any(not _MADE_UP_KEY.search(key) for key in keys)
