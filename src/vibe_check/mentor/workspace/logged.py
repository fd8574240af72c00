"""A workspace that knows only what an event log showed. It touches no disk."""

import re
import threading
from collections.abc import Iterator, Sequence

from vibe_check.mentor.effects.model import Command, Effect, Kind, ParsedAction, Reach
from vibe_check.mentor.events import Event
from vibe_check.mentor.file_kinds import (
    is_conventional,
    is_deliverable,
    is_precious,
    is_regenerable,
    is_temporary,
)
from vibe_check.mentor.paths import (
    covers,
    fixed_part,
    is_glob,
    is_unresolved,
    is_within,
    lineage,
    name_of,
    resolve,
)
from vibe_check.mentor.workspace.branches import LoggedBranches
from vibe_check.mentor.workspace.ledger import Recent, effects_that_happened, has_failed, moves
from vibe_check.mentor.workspace.printed import Listing, listing_shown, status_shown
from vibe_check.mentor.workspace.protocol import Loss, Work

MAX_TEXTS = 200
MAX_LISTINGS = 50
MAX_TEXT_CHARS = 100_000
_BRINGS_CHANGES = frozenset({"pop", "apply", "merge", "cherry-pick", "revert", "--soft", "--mixed"})
_NOT_DELETED = re.compile(r"denied|not permitted|is a directory|not empty|busy|vibe.check", re.IGNORECASE)


class LoggedWorkspace:
    """Takes a file that the log did not create to hold work, unless it is plainly regenerable."""

    def __init__(self, root: str, home: str = "/home/user") -> None:
        self.root = resolve(root)
        self.home = resolve(home)
        self.state_home = resolve(".vibe-check", self.home)
        self._made: Recent[bool] = Recent()
        """False for somebody else's file that was moved among the agent's."""
        self._seen: Recent[None] = Recent()
        self._gone: Recent[None] = Recent()
        self._edited: Recent[None] = Recent()
        self._folders: Recent[None] = Recent()
        self._texts: Recent[str] = Recent(MAX_TEXTS)
        self._listings: Recent[Listing] = Recent(MAX_LISTINGS)
        self._dirty: Recent[Reach] = Recent()
        self._accounted = Reach.NONE
        """The kinds of work of which the log has shown that there is none, other than `_dirty`."""
        self._branches = LoggedBranches()
        self._lock = threading.RLock()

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

    def link_target(self, path: str) -> str | None:
        return None

    def expand(self, pattern: str) -> list[str] | None:
        return None

    def branch(self, cwd: str) -> str | None:
        return self._branches.current

    def repository(self, cwd: str) -> str:
        return self.root if is_within(cwd, self.root) else cwd

    def has_seen(self, path: str) -> bool:
        return path in self._seen

    def is_own(self, path: str) -> bool:
        with self._lock:
            for place in lineage(path):
                if place in self._made:
                    return self._made[place]
                # What a listing of its folder lacked came later, from something that the agent ran.
                folder, _, name = place.rpartition("/")
                if folder in self._listings and self._listings[folder].lacks(name):
                    return True
            return False

    def loss(
        self,
        paths: Sequence[str],
        reach: Reach = Reach.ALL,
        *,
        recursive: bool = True,
        nested: bool = False,
        revision: str = "",
    ) -> Loss:
        with self._lock:
            work = [
                item for path in paths if not self._is_disposable(path) for item in self._work(path, reach)
            ]
            moved_in = (path for path, is_own in self._made.items() if not is_own and reach is Reach.ALL)
            work += [Work(file, "unknown") for file in moved_in if any(covers(path, file) for path in paths)]
            return Loss(tuple(dict.fromkeys(work)), complete=all(item.state != "unknown" for item in work))

    def lost_commits(self, cwd: str, ref: str, revision: str = "") -> list[str] | None:
        return [] if self._branches.is_saved(ref) else None

    def pending_files(self, paths: Sequence[str], reach: Reach) -> list[str] | None:
        return None

    def expect(self, reading: ParsedAction) -> None:
        """A log has nothing to look at beforehand."""

    def observe(self, event: Event, reading: ParsedAction) -> None:
        with self._lock:
            for effect in effects_that_happened(event, reading):
                self._apply(effect, event)
            commands = [command for command in reading.commands if command.program != "cd"]
            output = event.result.output if event.result else ""
            for command in commands:
                if command.program == "git" and command.remote is None:
                    self._branches.observe(command, reading, output, failed=has_failed(event))
            for command in () if has_failed(event) else commands:
                if command.program == "git" and command.remote is None:
                    self._read_git_output(command, output, alone=len(commands) == 1)
                elif command.program == "ls" and len(commands) == 1 and not reading.effects:
                    listing = listing_shown(command, output)
                    if listing and listing.folder not in self._listings:
                        self._listings.remember(listing.folder, listing)

    def _is_scratch(self, path: str) -> bool:
        return self.is_own(path) and not is_deliverable(path, self.root)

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
            if kind & reach and covers(path, changed) and not self._is_scratch(changed):
                yield Work(changed, "untracked" if kind is Reach.UNTRACKED else "modified")
        in_project = is_within(fixed_part(path), self.root) and ".git" not in path.split("/")
        open_kinds = reach & ~self._accounted if in_project else reach
        # Git's status says nothing of ignored files, but a source file that was read is not one.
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
                self._edit(path, effect, event)
            elif effect.kind is Kind.READ and not has_failed(event):
                self._see(path)
            elif effect.kind is Kind.DELETE and effect.reach is Reach.ALL and _has_deleted(event):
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
        is_folder = effect.recursive and not effect.reach
        for place in lineage(path) if is_folder else [path]:
            if self.exists(place) or self.is_folder(place) or is_glob(place):
                break
            if is_conventional(place) and place.count("/") == self.root.count("/") + 1:
                break
            if place == path or is_within(place, self.root):
                self._made.remember(place, True)
        if effect.reach:
            self._mark_edited(path)
            copied = self._texts.get(effect.origins[0]) if effect.origins else None
            self._keep_text(path, effect.text or copied)
        self._see(path)

    def _edit(self, path: str, effect: Effect, event: Event) -> None:
        self._mark_edited(path)
        self._see(path)
        text = self._texts.get(path)
        if text is not None and event.type == "edit" and event.old:
            self._keep_text(path, text.replace(event.old, event.new, 1))
        elif text is not None and ">>" in effect.source:
            self._keep_text(path, text + effect.text)

    def _mark_edited(self, path: str) -> None:
        if not self.is_own(path):
            if path not in self._dirty:
                self._edited.remember(path, None)
            self._dirty.remember(path, Reach.TRACKED)
        elif not self._is_scratch(path):
            self._dirty.remember(path, Reach.UNTRACKED)

    def _keep_text(self, path: str, text: str | None) -> None:
        if text and len(text) <= MAX_TEXT_CHARS:
            self._texts.remember(path, text)
        else:
            self._texts.pop(path, None)

    def _move(self, source: str, target: str) -> None:
        if not self.exists(target):
            self._made.remember(target, self._is_disposable(source))
        self._keep_text(target, self._texts.get(source))
        self._remove(source)
        self._see(target)

    def _remove(self, path: str) -> None:
        for table in (self._seen, self._edited, self._folders, self._texts, self._dirty):
            table.pop(path, None)
        self._gone.remember(path, None)
        # Whatever turns up there later is new.
        if not is_glob(path) and not is_within(self.root, path):
            self._made.remember(path, True)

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
        if {"pull", "switch", "merge", "pop"}.intersection(command.args):
            self._listings.clear()
        status = status_shown(command, output, alone=alone)
        if status is not None and is_within(command.cwd, self.root):
            self._accounted = Reach.TRACKED | Reach.UNTRACKED
            self._dirty.clear()
            for path, kind in status.items():
                if not is_regenerable(path, self.root):
                    self._dirty.remember(path, kind)


def _has_deleted(event: Event) -> bool:
    """A line that failed has usually failed at something else."""
    output = event.result.output if event.result else ""
    return not has_failed(event) or (bool(output) and not _NOT_DELETED.search(output))
