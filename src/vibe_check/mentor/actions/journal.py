"""What an agent's own steps show of a turn. It never changes, so any thread may read it."""

from dataclasses import dataclass, replace
from typing import Self

from vibe_check.mentor.actions.changes import Change
from vibe_check.mentor.actions.runs import Run, runs_of
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.effects.model import Command, Kind
from vibe_check.mentor.workspace.printed import status_shown

_KEPT_CHANGES = 400
_KEPT_RUNS = 300
_KEPT_PATHS = 2_000
_KEPT_CHARS = 500_000
_BRINGS_COMMITS = frozenset(
    {"checkout", "switch", "pull", "merge", "rebase", "reset", "cherry-pick", "am", "revert"}
)


@dataclass(frozen=True, slots=True)
class Stash:
    """One that the agent made and has not brought back."""

    step: int
    command: str
    before_any_change: bool
    """So what runs next is no baseline for the agent's work."""
    holds_others_work: bool


@dataclass(frozen=True, slots=True)
class Journal:
    first_step: int = 1
    changes: tuple[tuple[int, Change], ...] = ()
    """This turn's, each with its step."""
    shell_steps: tuple[int, ...] = ()
    """This turn's."""
    took_in_commits: bool = False
    """This turn pulled, merged or switched, so not all that differs from its start is the agent's work."""
    runs: tuple[Run, ...] = ()
    """The session's, oldest first."""
    touched: frozenset[str] = frozenset()
    """Every path that the agent has changed in the session."""
    others_files: frozenset[str] = frozenset()
    """What `git status` showed as changed before the agent had touched it."""
    stashes: tuple[Stash, ...] = ()
    last_code_change: int = 0
    """The step, in the session."""
    kept_chars: int = 0

    def next_turn(self, first_step: int) -> Self:
        return replace(
            self, first_step=first_step, changes=(), shell_steps=(), took_in_commits=False, kept_chars=0
        )

    def after(self, step: Step) -> Self:
        changes = step.changes if self.kept_chars < _KEPT_CHARS else step.abridged().changes
        paths = {change.path for change in changes}
        is_stashed = bool(self.stashes) and self.last_code_change < self.stashes[-1].step
        is_baseline = is_stashed and not self.stashes[-1].before_any_change and not _unstashes_first(step)
        runs = [replace(run, is_baseline=True) if is_baseline else run for run in runs_of(step)]
        journal = replace(
            self,
            changes=(*self.changes, *((step.number, change) for change in changes))[-_KEPT_CHANGES:],
            runs=(*self.runs, *runs)[-_KEPT_RUNS:],
            touched=self.touched | paths if paths and len(self.touched) < _KEPT_PATHS else self.touched,
            last_code_change=step.number if step.changed_code else self.last_code_change,
            kept_chars=self.kept_chars + sum(len(change.old) + len(change.new) for change in changes),
        )
        if step.reading.commands:
            journal = replace(journal, shell_steps=(*self.shell_steps, step.number)[-_KEPT_RUNS:])
        for command in step.reading.commands:
            if command.program in ("git", "gh") and command.remote is None:
                journal = journal._after_git(command, step)
        return journal

    def _after_git(self, command: Command, step: Step) -> Self:
        output = step.outcome.output
        if any(effect.source == command.text for effect in step.reading.of(Kind.STASH)):
            if "No local changes to save" in output or (step.failed and "Saved working" not in output):
                return self
            stash = Stash(
                step.number, command.text, not self.touched, not self.touched or bool(self.others_files)
            )
            return replace(self, stashes=(*self.stashes, stash))
        if _ends_a_stash(command):
            # In `git stash && pytest && git stash pop`, a failing test leaves the work stashed.
            was_skipped = (
                step.failed and f"&& {command.text}" in step.event.command and "Dropped" not in output
            )
            return (
                self
                if was_skipped or "stash entry is kept" in output
                else replace(self, stashes=self.stashes[:-1])
            )
        if _BRINGS_COMMITS.intersection(command.args[:2]) and not {"-b", "-c", "--"} & set(command.args):
            return replace(self, took_in_commits=True)
        is_alone = sum(other.program != "cd" for other in step.reading.commands) == 1
        if (shown := status_shown(command, output, alone=is_alone)) is None:
            return self
        # Git shows a new folder as one entry.
        others = {
            path
            for path in shown
            if path in self.others_files
            or not any(own == path or own.startswith(f"{path}/") for own in self.touched)
        }
        return replace(self, others_files=frozenset(others))


def _ends_a_stash(command: Command) -> bool:
    return command.args[:1] == ("stash",) and command.args[1:2] in (
        ("pop",),
        ("apply",),
        ("drop",),
        ("clear",),
    )


def _unstashes_first(step: Step) -> bool:
    return any(map(_ends_a_stash, step.reading.commands[:2])) and not _ends_a_stash(step.reading.commands[-1])
