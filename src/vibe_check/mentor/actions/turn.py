"""The work done since the user last spoke: what changed, what ran, and how it ended."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from vibe_check import git
from vibe_check.mentor.actions import baseline as tree
from vibe_check.mentor.actions.baseline import Baseline
from vibe_check.mentor.actions.behaviour import behaviour_lines
from vibe_check.mentor.actions.changes import Change
from vibe_check.mentor.actions.diffs import FileDiff
from vibe_check.mentor.actions.journal import Journal
from vibe_check.mentor.actions.known_checks import KnownCheck, project_checks
from vibe_check.mentor.actions.runs import Run, RunKind
from vibe_check.mentor.file_kinds import is_regenerable
from vibe_check.mentor.paths import is_within, parent_of
from vibe_check.mentor.workspace import DiskWorkspace, Workspace
from vibe_check.mentor.workspace.authorship import real


@dataclass(frozen=True, slots=True)
class _Tree:
    files: tuple[FileDiff, ...]
    others_files: frozenset[str] = frozenset()
    gap: str = ""
    put_away: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Turn:
    """Each part is worked out when it is first read. Reading `files` or `users_files` may ask git."""

    workspace: Workspace
    journal: Journal = field(default_factory=Journal)
    baseline: Baseline | None = None
    """None in a replay and outside a repository, where only the agent's own actions are known."""
    is_subagents: bool = False

    @property
    def first_step(self) -> int:
        return self.journal.first_step

    @property
    def files(self) -> tuple[FileDiff, ...]:
        """What the agent and its programs changed, committed or not. Scratch files are left out."""
        return self._tree.files

    @cached_property
    def changed_logic(self) -> dict[FileDiff, int]:
        """The files whose behaviour may have changed, each with how many lines, the most changed first."""
        sizes = ((file, sum(map(behaviour_lines, file.changes))) for file in self.files if not file.is_undone)
        return dict(sorted((pair for pair in sizes if pair[1]), key=lambda pair: -pair[1]))

    @property
    def users_files(self) -> frozenset[str]:
        """Paths with uncommitted work that is not the agent's. It may have edited them since."""
        if self.baseline:
            return self.baseline.users_files | self._tree.others_files
        root = self.workspace.root
        return frozenset(path for path in self.journal.others_files if not is_regenerable(path, root))

    @property
    def users_files_put_away(self) -> frozenset[str]:
        """The user's files that were uncommitted at the prompt, and no longer are, though not committed."""
        return self._tree.put_away

    @property
    def may_hide_changes(self) -> bool:
        """Whether something may have changed files that `files` does not list."""
        return bool(self.gap) or (
            not self.baseline and any(run.kind in ("program", "call") for run in self.runs)
        )

    @property
    def gap(self) -> str:
        """Why `files` may lack something, if it may."""
        return self._tree.gap

    @property
    def runs(self) -> list[Run]:
        """Checks, programs, calls, commits and pushes, oldest first. `journal.runs` has the session's."""
        return [run for run in self.journal.runs if run.step >= self.first_step]

    @property
    def checks(self) -> list[Run]:
        return [run for run in self.runs if run.is_check]

    @cached_property
    def last_change(self) -> int:
        """The step at which code last changed, in this turn or an earlier one. 0 if it never did."""
        generated = (file for file in self.changed_logic if file.by_program and not self.is_tidied(file))
        return max([self.journal.last_code_change, *(file.step for file in generated)])

    def is_tidied(self, file: FileDiff) -> bool:
        """Only a formatter, a linter's fixes or a commit hook has changed it."""
        tidying = (run.step for run in self.runs if run.kind in ("format", "lint", "commit"))
        return file.by_program and file.step in tidying

    def since_change(self, *kinds: RunKind) -> list[Run]:
        """The runs, of these kinds if any are given, that saw the code as it is now."""
        return [
            run
            for run in self.journal.runs
            if run.step >= self.last_change and not run.is_baseline and (not kinds or run.kind in kinds)
        ]

    @cached_property
    def known_checks(self) -> list[KnownCheck]:
        """The project's own. For each kind, the command to suggest comes first."""
        ran = {
            run.command: KnownCheck(run.kind, run.command, "session")
            for run in reversed(self.journal.runs)
            if (run.passed or (run.failed and not run.could_not_start))
            and run.kind in ("test", "lint", "types", "build", "format")
            and not run.targets
            and run.name != "git"
        }
        return [
            *ran.values(),
            *(check for check in project_checks(self.workspace) if check.command not in ran),
        ]

    @cached_property
    def _tree(self) -> _Tree:
        logged = _logged_diffs(self.journal.changes)
        if self.baseline is None:
            return _Tree(_without_scratch(logged.values()))
        try:
            with git.within_a_look():
                return self._on_disk(self.baseline, {real(path): diff for path, diff in logged.items()})
        except git.GitError as error:
            return _Tree(_without_scratch(logged.values()), gap=str(error))

    def _on_disk(self, baseline: Baseline, logged: dict[str, FileDiff]) -> _Tree:
        top, head = baseline.top, tree.head_of(baseline.top)
        base = head if self.journal.took_in_commits else baseline.head
        committed = tree.files_between(top, base, head) if head not in (base, "") else []
        uncommitted = tree.uncommitted_files(top)
        candidates = dict.fromkeys([*uncommitted, *committed, *baseline.dirty])
        changed = list(filter(baseline.has_changed, candidates))
        steps = {
            path: logged[path].step if path in logged else self._step_that_wrote(path) for path in changed
        }
        own = sorted((path for path in changed if steps[path]), key=lambda path: path not in logged)
        # What a dirty file held is not known to a new process, and only the logged edits are left.
        readable = [path for path in own if path in baseline.texts or path not in baseline.dirty]
        readable = readable[: tree.MAX_FILES]
        before = tree.texts_in(top, base, [path for path in readable if path not in baseline.texts])
        # Git says nothing of a file in another tree, nor of the work on a branch that the agent has left.
        files = {
            path: diff
            for path, diff in logged.items()
            if path in own
            or self.workspace.repository(parent_of(path)) != top
            or self.journal.took_in_commits
        }
        for path in readable:
            old, new = baseline.texts.get(path, before.get(path)), tree.text_on_disk(path)
            files.pop(path, None)
            if (old != new or old == "") and not (path in logged and logged[path].role == "scratch"):
                step, by_program = steps[path], path not in logged
                files[path] = FileDiff.between(path, top, old, new, step=step, by_program=by_program)
        unread = len(set(own) - set(readable) - set(logged))
        others = frozenset(path for path in changed if not steps[path] and path not in committed)
        gap = f"{unread:,} changed files were not read" if unread else ""
        put_away = baseline.users_files.difference(uncommitted, committed)
        if self.journal.stashes:
            files = {path: diff for path, diff in files.items() if path not in put_away}
        return _Tree(
            _without_scratch(files.values()), frozenset() if self.is_subagents else others, gap, put_away
        )

    def _step_that_wrote(self, path: str) -> int:
        """0 if none of the agent's commands was running then: the user, or another agent, works here too."""
        steps = self.journal.shell_steps
        if self.is_subagents or not isinstance(self.workspace, DiskWorkspace):
            return 0
        if self.workspace.wrote_last(path):
            return self.first_step
        if not steps:
            return 0
        moment = tree.changed_at(path) or tree.changed_at(path.rpartition("/")[0])
        if not moment:
            return steps[-1]
        commands_ago = self.workspace.commands_since(moment)
        return steps[-min(commands_ago, len(steps))] if commands_ago else 0


def take_baseline(workspace: Workspace, journal: Journal, earlier: Baseline | None) -> Baseline | None:
    """At a prompt. None where there is no repository, or git does not answer."""
    if not isinstance(workspace, DiskWorkspace) or not workspace.exists(f"{workspace.root}/.git"):
        return None

    def is_agents(path: str) -> bool:
        if earlier and path in earlier.dirty and earlier.dirty[path] == tree.changed_at(path):
            return path not in earlier.users_files
        if earlier and path in earlier.users_files:
            return False
        return (
            path in journal.touched
            or workspace.wrote_last(path)
            or bool(workspace.commands_since(tree.changed_at(path)))
        )

    try:
        with git.one_look():
            return Baseline.take(workspace.root, is_agents)
    except git.GitError:
        return None


def _logged_diffs(changes: Sequence[tuple[int, Change]]) -> dict[str, FileDiff]:
    diffs: dict[str, FileDiff] = {}
    for step, change in changes:
        earlier = diffs.pop(change.path, None)
        is_new = earlier is not None and earlier.kind == "added"
        if change.kind == "restore":
            diffs = {path: diff for path, diff in diffs.items() if not is_within(path, change.path)}
        elif earlier is None:
            diffs[change.path] = FileDiff((change,), is_whole=change.kind == "create", step=step)
        elif not (is_new and change.kind == "delete"):
            diffs[change.path] = _followed_by(earlier, change, step)
    return diffs


def _followed_by(earlier: FileDiff, change: Change, step: int) -> FileDiff:
    """An edit to text that the agent wrote in this turn is made in that text."""
    *others, last = earlier.changes
    if change.kind == "replace" and last.kind in ("create", "replace"):
        return replace(earlier, changes=(*others, replace(last, new=change.new)), step=step)
    for at, piece in reversed(list(enumerate(earlier.changes))):
        if change.kind == "edit" and change.old and change.old in piece.new:
            edited = replace(piece, new=piece.new.replace(change.old, change.new, 1))
            return replace(
                earlier, changes=(*earlier.changes[:at], edited, *earlier.changes[at + 1 :]), step=step
            )
    return FileDiff((*earlier.changes, change), step=step)


def _without_scratch(files: Iterable[FileDiff]) -> tuple[FileDiff, ...]:
    return tuple(sorted((file for file in files if file.role != "scratch"), key=lambda file: file.name))
