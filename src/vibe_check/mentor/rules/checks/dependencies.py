"""New dependencies, whether a package manager adds them or an edit of a manifest does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.paths import name_of, resolve
from vibe_check.mentor.rules.checks import Breach, CheckedAction

_ASKING_VERBS = "add|install|use|switch to"
# An edit shows only a fragment of its file, so entries are known by their shape rather than by parsing.
_TOML_ENTRY = r"""^[ \t]*([\w-]+) *= *(?:"[\^~>=]*(?:\d|\*)[^"\n]*"|\{ *(?:version|git)\b)"""
_PINNED = r"""["']([A-Za-z][\w.-]*)(?:\[[\w, -]*\])? ?[=<>~!]="""
_ENTRIES = {
    r"(?:package|composer)\.json": r'"([@\w./-]+)" *: *"(?:[\^~>=]*\d[^"\n]*|\*|latest)"',
    r"(?:.*[-_])?requirements.*\.(?:txt|in)": r"^[ \t]*([A-Za-z][\w.-]*)[ \t]*(?:$|[\[=<>~!;@#])",
    r"pyproject\.toml|setup\.py|Pipfile": f"{_PINNED}|{_TOML_ENTRY}",
    r"Cargo\.toml": _TOML_ENTRY,
    r"go\.mod": r"([\w.-]+\.\w+/[\w./-]+) v\d(?!.*// indirect)",
    r"Gemfile": r"""^[ \t]*gem ["']([\w-]+)""",
}
_MANIFESTS = {
    r"p?npm|yarn|bun": ("package.json",),
    r"pip[\d.]*|python[\d.]*|uv|poetry|pdm": ("pyproject.toml", "requirements.txt", "requirements-dev.txt"),
    r"cargo": ("Cargo.toml",),
    r"go": ("go.mod",),
    r"bundle|gem": ("Gemfile",),
    r"composer": ("composer.json",),
}
_PYTHON_LIST = re.compile(r"(?:dependencies|install_requires) *= *\[((?:[^\[\]]|\[[\w, -]*\])*)")
_SETTINGS = re.compile(r".*version.*|edition|resolver|node|npm|pnpm|yarn|python|php|vscode|opt-level")


@dataclass(frozen=True, slots=True)
class Dependencies:
    description = "adding a dependency"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        for effect in action.reading.of(Kind.ADD_DEPENDENCY):
            if not _is_declared(effect, action):
                names = tuple(re.findall(r"[A-Za-z][\w-]+", effect.target))
                yield Breach(effect.source, "", _ASKING_VERBS, names)
        for effect in action.reading.of(Kind.EDIT, Kind.WRITE):
            for path in effect.paths if effect.text else ():
                if added := _added(path, effect.text, action):
                    yield Breach(effect.source, f"it adds {', '.join(added)}", _ASKING_VERBS, added)


def _is_declared(effect: Effect, action: CheckedAction) -> bool:
    """Installing or upgrading what the project already depends on adds nothing."""
    manifests = (
        resolve(name, command.cwd)
        for command in action.reading.commands
        if command.text == effect.source
        for programs, names in _MANIFESTS.items()
        if re.fullmatch(programs, command.program)
        for name in names
    )
    return any(
        _normalised(effect.target) in _names(entry, action.workspace.read_text(path) or "")
        for path in manifests
        if (entry := _entry_of(path))
    )


def _entry_of(path: str) -> str | None:
    return next((entry for name, entry in _ENTRIES.items() if re.fullmatch(name, name_of(path))), None)


def _added(path: str, text: str, action: CheckedAction) -> tuple[str, ...]:
    entry = _entry_of(path)
    if entry is None:
        return ()
    before = action.workspace.read_text(path) or action.replaced
    if not before and action.workspace.exists(path):
        return ()  # With the old text unknown, every entry would look new.
    after = (
        before.replace(action.replaced, text, 1) if action.replaced and action.replaced in before else text
    )
    return tuple(sorted(_names(entry, after) - _names(entry, before)))


def _names(entry: str, text: str) -> set[str]:
    names = {found[found.lastindex or 0] for found in re.finditer(entry, text, re.MULTILINE)}
    for listed in _PYTHON_LIST.findall(text):
        names.update(re.findall(r"""(?:^|,)\s*["']([A-Za-z][\w.-]*)""", listed))
    return {_normalised(name) for name in names if not _SETTINGS.fullmatch(name)}


def _normalised(name: str) -> str:
    return name.lower().replace("_", "-")
