"""What a session has shown about its files, and so what each action changes."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from vibe_check.mentor.actions.changes import Change, ChangeKind, edited_text
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Effect, Kind, ParsedAction
from vibe_check.mentor.events import Event
from vibe_check.mentor.file_kinds import relative, role_of
from vibe_check.mentor.paths import covers, is_glob, is_unresolved, lineage, name_of, resolve
from vibe_check.mentor.workspace import Workspace
from vibe_check.mentor.workspace.ledger import Recent, moves

_MAX_CHANGES = 100
_KEPT_TEST_FILES = 4
_KINDS: dict[Kind, ChangeKind] = {
    Kind.EDIT: "edit",
    Kind.WRITE: "create",
    Kind.DELETE: "delete",
    Kind.MOVE: "move",
    Kind.DISCARD_CHANGES: "restore",
}
_FORMATTER = re.compile(r"\b(?:black|isort|prettier|gofmt|rustfmt|fmt|format)(?: |$)")
_LINE_NUMBER = re.compile(r"^ *(\d{1,7})[\t→|]", re.M)


class KnownFiles:
    def __init__(self) -> None:
        self._own: Recent[None] = Recent()
        self._lines: Recent[int] = Recent()
        """Each file that the agent has read or changed, with its length as far as that was shown."""
        self._tests: Recent[str] = Recent(_KEPT_TEST_FILES)
        """Test files as last shown whole, since a log cannot otherwise say what a write does to them."""

    def is_own(self, path: str) -> bool:
        return any(place in self._own for place in lineage(path))

    def has_seen(self, path: str) -> bool:
        return path in self._lines

    def runs_own_script(self, step: Step) -> bool:
        if step.purpose not in ("run", "test"):
            return False
        made = {change.path for change in step.changes if change.is_own}
        paths = (
            resolve(word, command.cwd)
            for command in step.reading.commands
            for word in (command.program, *command.args[:3])
            if "." in word
        )
        return any(path in made or self.is_own(path) for path in paths)

    def changes(
        self,
        event: Event,
        reading: ParsedAction,
        root: str,
        disk: Workspace | None,
        named: Callable[[str], bool],
    ) -> tuple[Change, ...]:
        """`disk` is given only before the action. `named` says if the session has shown a file to exist."""
        return tuple(islice(self._changes(event, reading, root, disk, named), _MAX_CHANGES))

    def observe(self, step: Step) -> None:
        if not step.failed:
            self._note_read(step)
        for change in step.changes:
            self._tests.pop(change.path, None)
            if change.kind == "create":
                self._own.remember(change.path, None)
            if change.kind in ("create", "replace"):
                self._lines.remember(change.path, len(change.new.splitlines()))
            elif change.kind == "edit":
                growth = change.new.count("\n") - change.old.count("\n")
                self._lines.remember(change.path, self._lines.get(change.path, 0) + growth)
            elif change.kind == "delete":
                self._lines.pop(change.path, None)
        for effect in step.reading.effects:
            for source, target in moves(effect):
                if self.is_own(source) and not self.has_seen(target):
                    self._own.remember(target, None)

    def _note_read(self, step: Step) -> None:
        paths = [path for effect in step.reading.of(Kind.READ) for path in effect.paths][:_MAX_CHANGES]
        is_shown = step.purpose == "look" and len(paths) == 1
        output = step.event.result.output if step.event.result and is_shown else ""
        shown = max([len(output.splitlines()), *map(int, _LINE_NUMBER.findall(output[-1000:]))])
        for path in paths:
            self._lines.remember(path, max(shown, self._lines.get(path, 0)))
        is_whole = not step.event.range and all(command.program == "cat" for command in step.reading.commands)
        if output and is_whole and output.count("\n") >= shown - 1 and "test" in paths[0].lower():
            self._tests.remember(paths[0], _LINE_NUMBER.sub("", step.outcome.output))

    def _changes(
        self,
        event: Event,
        reading: ParsedAction,
        root: str,
        disk: Workspace | None,
        named: Callable[[str], bool],
    ) -> Iterator[Change]:
        made: set[str] = set()
        for effect in reading.effects:
            if not _changes_content(effect):
                continue
            for path in effect.paths:
                if path.startswith("/dev/") or is_unresolved(path):
                    continue
                kind = _KINDS[effect.kind]
                if kind == "create" and self._is_there(path, root, disk, named):
                    kind = "replace"
                elif kind == "create":
                    made.add(path)
                is_own = path in made or self.is_own(path) or self._matches_only_own(path)
                old, new = edited_text(event, reading, effect, path) if kind == "edit" else ("", effect.text)
                if kind == "replace":
                    old = (disk and disk.read_text(path)) or self._tests.get(path, "")
                yield Change(
                    path,
                    relative(path, root),
                    kind,
                    role_of(path, root, is_own=is_own),
                    is_own,
                    old,
                    new,
                    lines_before=(len(old.splitlines()) or self._lines.get(path, 0))
                    if kind == "replace"
                    else 0,
                    identity=(hash(old.strip()), hash(new.strip())),
                )

    def _matches_only_own(self, path: str) -> bool:
        """`rm repro_*.py`, after writing such files."""
        return is_glob(path) and any(covers(path, own) for own in self._own)

    def _is_there(self, path: str, root: str, disk: Workspace | None, named: Callable[[str], bool]) -> bool:
        exists = disk.exists(path) if disk else None
        return self.has_seen(path) or named(relative(path, root)) if exists is None else exists


def _changes_content(effect: Effect) -> bool:
    """An empty file, a new folder, captured output and a formatter's work do not change what code does."""
    if effect.kind not in _KINDS or effect.remote:
        return False
    if effect.kind is Kind.WRITE:
        is_named_like_code = any("." in name_of(path) for path in effect.paths)
        return bool(effect.reach) and (bool(effect.text) or is_named_like_code)
    return effect.kind is not Kind.EDIT or bool(effect.text) or not _FORMATTER.search(effect.source[:40])
