"""A workspace that knows only what an event log showed. It touches no disk."""

import re
from collections.abc import Iterator, Sequence

from vibe_check.mentor.effects.model import Command, Effect, Kind, Reach, Reading
from vibe_check.mentor.effects.paths import (
    covers,
    fixed_part,
    is_glob,
    is_unresolved,
    is_within,
    lineage,
    name_of,
    resolve,
)
from vibe_check.mentor.events import Event
from vibe_check.mentor.workspace.disposable import is_precious, is_regenerable, is_temporary
from vibe_check.mentor.workspace.ledger import Recent, effects_that_happened, has_failed, moves
from vibe_check.mentor.workspace.protocol import Loss, Work

MAX_TEXTS = 200
MAX_TEXT_CHARS = 100_000
_BRANCH_SHOWN = re.compile(
    r"^(?:On branch |Switched to (?:a new )?branch '|## )([\w./-]+?)(?:'|\.\.\.|$)", re.M
)
_LONG_STATUS = re.compile(r"^\t(?:(modified|new file|deleted|both modified): +)?(\S.*?)\r?$", re.M)
_SHORT_STATUS = re.compile(r"^(?:([ MADRU]{2})|\?\?) (\S.*?)\r?$", re.M)
_BRINGS_CHANGES = frozenset({"pop", "apply", "merge", "cherry-pick", "revert", "--soft", "--mixed"})


class LoggedWorkspace:
    """Takes a file that the log did not create to hold work, unless it is plainly regenerable."""

    def __init__(self, root: str, home: str = "/home/user") -> None:
        self.root = resolve(root)
        self.home = resolve(home)
        self.state_home = resolve(".vibe-check", self.home)
        self._made: Recent[None] = Recent()
        self._seen: Recent[None] = Recent()
        self._gone: Recent[None] = Recent()
        self._edited: Recent[None] = Recent()
        self._folders: Recent[None] = Recent()
        self._texts: Recent[str] = Recent(MAX_TEXTS)
        self._dirty: Recent[Reach] = Recent()
        # The kinds of work of which the log has shown that there is none, other than `_dirty`.
        self._accounted = Reach.NONE
        self._branch: str | None = None

    def read_text(self, path: str) -> str | None:
        return self._texts.get(path)

    def exists(self, path: str) -> bool | None:
        if path in self._seen or path in self._folders:
            return True
        return False if path in self._gone else None

    def is_folder(self, path: str) -> bool | None:
        if path in self._folders or is_within(self.root, path) or path in (self.home, "/tmp"):  # noqa: S108
            return True
        return False if path in self._texts else None

    def expand(self, pattern: str) -> list[str] | None:
        return None

    def branch(self, cwd: str) -> str | None:
        return self._branch

    def repository(self, cwd: str) -> str:
        return self.root if is_within(cwd, self.root) else cwd

    def has_seen(self, path: str) -> bool:
        return path in self._seen

    def is_own(self, path: str) -> bool:
        return any(place in self._made for place in lineage(path))

    def loss(self, paths: Sequence[str], reach: Reach = Reach.ALL, *, recursive: bool = True) -> Loss:
        work = [item for path in paths if not self._is_disposable(path) for item in self._work(path, reach)]
        return Loss(tuple(dict.fromkeys(work)), complete=all(item.state != "unknown" for item in work))

    def lost_commits(self, cwd: str, ref: str, revision: str = "") -> list[str] | None:
        return None

    def pending_files(self, paths: Sequence[str], reach: Reach) -> list[str] | None:
        return None

    def expect(self, reading: Reading) -> None:
        """A log has nothing to look at beforehand."""

    def observe(self, event: Event, reading: Reading) -> None:
        for effect in effects_that_happened(event, reading):
            self._apply(effect, event)
        output = event.result.output if event.result else ""
        for command in reading.commands:
            if command.program == "git" and command.remote is None and not has_failed(event):
                self._read_git_output(command, output, alone=len(reading.commands) == 1)

    def _is_disposable(self, path: str) -> bool:
        if is_unresolved(path) or path in self._gone or self.is_own(path):
            return True
        if is_temporary(path, self.root, self.home) or is_regenerable(path, self.root):
            return True
        # `rm repro_*.py` after writing such files is a tidy-up; `rm *.py` takes more than those.
        is_specific = is_glob(path) and re.match(r"[^*?\[.]{3}", name_of(path)) is not None
        return is_specific and any(covers(path, made) for made in self._made)

    def _work(self, path: str, reach: Reach) -> Iterator[Work]:
        if path in self._edited and not reach & Reach.UNTRACKED:
            return  # The agent takes back its own edit, by name.
        for changed, kind in self._dirty.items():
            if kind & reach and covers(path, changed) and not self.is_own(changed):
                yield Work(changed, "untracked" if kind is Reach.UNTRACKED else "modified")
        in_project = is_within(fixed_part(path), self.root) and ".git" not in path.split("/")
        open_kinds = reach & ~self._accounted if in_project else reach
        # Git's status says nothing of ignored files, but a source file that was edited is not one.
        if open_kinds is Reach.IGNORED and path in self._seen and not is_precious(path):
            return
        if open_kinds and path not in self._dirty:
            yield Work(path, "unknown")

    def _apply(self, effect: Effect, event: Event) -> None:
        for source, target in moves(effect):
            self._move(source, target)
        for path in effect.paths:
            if effect.kind is Kind.WRITE:
                self._write(path, effect)
            elif effect.kind is Kind.EDIT:
                self._edit(path, event)
            elif effect.kind is Kind.READ and not has_failed(event):
                self._see(path)
            elif effect.kind is Kind.DELETE and effect.reach is Reach.ALL and not has_failed(event):
                self._remove(path)
        if effect.kind in (Kind.STASH, Kind.DISCARD_CHANGES, Kind.COMMIT) and not has_failed(event):
            self._settle(effect)

    def _see(self, path: str) -> None:
        self._seen.remember(path, None)
        for place in lineage(path):
            self._gone.pop(place, None)
            if place != path and place not in self._folders:
                self._folders.remember(place, None)

    def _write(self, path: str, effect: Effect) -> None:
        if self.exists(path) or self.is_folder(path):
            if effect.reach:
                self._mark_edited(path)
        elif not is_glob(path):
            self._made.remember(path, None)
        self._see(path)
        if effect.reach:
            copied = self._texts.get(effect.origins[0]) if effect.origins else None
            self._keep_text(path, effect.text or copied)

    def _edit(self, path: str, event: Event) -> None:
        self._mark_edited(path)
        self._see(path)
        text = self._texts.get(path)
        if text is not None and event.type == "edit" and event.old:
            self._keep_text(path, text.replace(event.old, event.new, 1))

    def _mark_edited(self, path: str) -> None:
        if not self.is_own(path):
            if path not in self._dirty:
                self._edited.remember(path, None)
            self._dirty.remember(path, Reach.TRACKED)

    def _keep_text(self, path: str, text: str | None) -> None:
        if text and len(text) <= MAX_TEXT_CHARS:
            self._texts.remember(path, text)
        else:
            self._texts.pop(path, None)

    def _move(self, source: str, target: str) -> None:
        if self.is_own(source) and not self.exists(target):
            self._made.remember(target, None)
        elif not self.is_own(source):
            for place in lineage(target):
                self._made.pop(place, None)
        self._keep_text(target, self._texts.get(source))
        self._remove(source)
        self._see(target)

    def _remove(self, path: str) -> None:
        for table in (self._made, self._seen, self._edited, self._folders, self._texts, self._dirty):
            table.pop(path, None)
        if not is_glob(path):
            self._gone.remember(path, None)

    def _settle(self, effect: Effect) -> None:
        """Work that was stashed, committed or discarded is no longer at stake."""
        for path in effect.paths:
            for changed, kind in list(self._dirty.items()):
                if kind & effect.reach and covers(path, changed):
                    del self._dirty[changed]
            if path == self.root:
                self._accounted |= effect.reach

    def _read_git_output(self, command: Command, output: str, *, alone: bool) -> None:
        if _BRINGS_CHANGES.intersection(command.args):
            self._accounted = Reach.NONE
        if command.args[:1] in (("status",), ("checkout",), ("switch",)):
            if shown := _BRANCH_SHOWN.search(output):
                self._branch = shown[1]
        if command.args[:1] != ("status",) or not is_within(command.cwd, self.root):
            return
        options = set(command.args[1:])
        if (not options and "On branch" in output) or "HEAD detached" in output:
            self._read_status(_LONG_STATUS.findall(output), command.cwd)
        elif "working tree clean" in output:
            self._read_status([], command.cwd)
        elif alone and options and options <= {"-s", "--short", "--porcelain", "-sb", "-b", "--branch"}:
            self._read_status(_SHORT_STATUS.findall(output), command.cwd)

    def _read_status(self, entries: list[tuple[str, str]], cwd: str) -> None:
        self._accounted = Reach.TRACKED | Reach.UNTRACKED
        self._dirty.clear()
        for change, name in entries:
            path = resolve(name, cwd)
            if not is_regenerable(path, self.root):
                self._dirty.remember(path, Reach.TRACKED if change else Reach.UNTRACKED)
