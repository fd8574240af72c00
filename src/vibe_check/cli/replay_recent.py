"""`vibe-check replay --since`: what the mentor would have caught in a user's recent work, worst first."""

import json
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from rich.padding import Padding
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from vibe_check.cli.terminal import DECISION_STYLES, console, local_time, plain, say, warn
from vibe_check.clients.catalogue import CLIENTS
from vibe_check.clients.transcripts import find_since, read_recording
from vibe_check.errors import InputError
from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.events import ACTION_TYPES, Event
from vibe_check.mentor.sessions.replay import Replayed, replay
from vibe_check.mentor.verdict import severity
from vibe_check.settings import Settings

OUTCOMES = {"reflect": "note", "pause": "pause", "block": "block"}
_UNIT_SECONDS = {"h": 3_600, "d": 86_400, "w": 604_800}
_EXAMPLES = {"block": 3, "pause": 3, "reflect": 1}


@dataclass(frozen=True, slots=True)
class _Catch:
    replayed: Replayed
    client: str
    project: str
    file: Path
    at: float


@dataclass(slots=True)
class _Survey:
    since: float
    dosage: float
    catches: list[_Catch] = field(default_factory=list)
    sessions: set[tuple[str, str]] = field(default_factory=set)
    tally: Counter[str] = field(default_factory=Counter)
    seen: set[int] = field(default_factory=set)
    """A session that was resumed or forked starts with a copy of the earlier one."""

    def read(self, file: Path) -> Iterator[int]:
        """Yields how far into the file it is."""
        earlier, changed_at = frozenset(self.seen), file.stat().st_mtime
        folders: dict[str, str] = {}
        with file.open("rb") as stream:
            recording = read_recording(stream, lambda *_: self.tally.update(["damaged"]), self.since)
            if recording.client is None:
                return
            for item in replay(recording.events, dosage=self.dosage, assume_ran=False):
                folder = folders[item.event.session] = folders.get(item.event.session) or item.event.cwd or ""
                at = recording.time_of(item.line) or changed_at
                identity = hash((at, describe(item.event)))
                if at >= self.since and identity not in earlier:
                    self.seen.add(identity)
                    self._count(_Catch(item, recording.client, PureWindowsPath(folder).name, file, at))
                yield stream.tell()
            self.tally["unread"] += recording.unread_calls()

    def _count(self, catch: _Catch) -> None:
        event, decision = catch.replayed.event, catch.replayed.verdict.decision
        if event.type in ACTION_TYPES:
            self.tally["steps"] += 1
            self.sessions.add((catch.client, event.session))
        if decision != "proceed":
            self.tally[decision] += 1
            self.catches.append(catch)


def replay_recent(settings: Settings, period: str, dosage: float, *, as_json: bool) -> None:
    survey = _Survey(time.time() - _seconds(period), dosage)
    sizes = find_since(settings, survey.since)
    with progress_bar() as progress:
        task, done = progress.add_task("", total=sum(sizes.values())), 0
        for number, (file, size) in enumerate(sizes.items(), 1):
            progress.update(task, description=f"transcript {number} of {len(sizes)}")
            try:
                for position in survey.read(file):
                    progress.update(task, completed=done + position)
            except (OSError, InputError) as error:
                warn(f"{file} was skipped: {getattr(error, 'strerror', error)}")
            done += size
    catches = sorted(survey.catches, key=_gravity, reverse=True)
    if as_json:
        for catch in catches:
            item = catch.replayed
            place = {"session": item.event.session, "line": item.line, "file": str(catch.file)}
            print(json.dumps({**item.verdict.to_dict(), **place, "client": catch.client, "time": catch.at}))
    else:
        _print_report(survey, catches, period)
    if survey.tally["unread"]:
        warn(f"{counted(survey.tally['unread'], 'tool call')} could not be read, and went unjudged")
    if survey.tally["damaged"]:
        warn(f"{counted(survey.tally['damaged'], 'damaged line')} skipped")


def progress_bar() -> Progress:
    return Progress(
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.description}"),
        console=console(stderr=True),
        disable=not sys.stderr.isatty(),
        redirect_stdout=sys.stdout.isatty(),
        transient=True,
    )


def describe(event: Event) -> str:
    if event.type == "shell":
        return f"$ {event.command}"
    return (
        f"{event.type} {event.path or event.name or (event.plan.text if event.plan else event.text)}".rstrip()
    )


def outcomes(tally: Counter[str]) -> str:
    found = [counted(tally[decision], noun) for decision, noun in OUTCOMES.items() if tally[decision]]
    return ", ".join(found) or "nothing to say"


def _seconds(period: str) -> int:
    written = re.fullmatch(r"(\d{1,5}) ?(h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)", period.strip().lower())
    if not written:
        raise InputError(
            f"--since is {excerpt(period, 40)!r}; use hours, days or weeks, such as 12h, 7d or 2w"
        )
    return int(written[1]) * _UNIT_SECONDS[written[2][0]]


def _gravity(catch: _Catch) -> tuple[int, float, float]:
    verdict = catch.replayed.verdict
    return severity(verdict.decision), max((signal.risk for signal in verdict.signals), default=0), catch.at


def _print_report(survey: _Survey, catches: list[_Catch], period: str) -> None:
    if not survey.sessions:
        say(f"No agent took a step in the last {period}. Try a longer time, such as --since 30d.")
        return
    titles = ", ".join(sorted({CLIENTS[client].title for client, _ in survey.sessions}))
    work = f"{counted(survey.tally['steps'], 'step')} in {counted(len(survey.sessions), 'session')}"
    say(f"Last {period}: {work} ({titles}): {outcomes(survey.tally)}.", "bold")
    kinds: dict[tuple[str, str], list[_Catch]] = {}
    for catch in catches:
        verdict = catch.replayed.verdict
        kinds.setdefault((verdict.decision, verdict.signals[0].id if verdict.signals else ""), []).append(
            catch
        )
    for (decision, signal), alike in kinds.items():
        heading = plain(f"\n{OUTCOMES[decision]}", f"bold {DECISION_STYLES[decision]}")
        console().print(heading + plain(f"  {signal}, {counted(len(alike), 'time')}"))
        for catch in alike[: _EXAMPLES[decision]]:
            _print_catch(catch)
    if catches:
        say("\nA replay cannot ask git, so it takes every file to hold work; a live hook says less.", "dim")
        say("--json lists them all. `vibe-check install` has them said as they happen.", "dim")


def _print_catch(catch: _Catch) -> None:
    item = catch.replayed
    where = f"subagent {item.event.agent}" if item.event.agent else f"line {item.line}"
    say(f"  {local_time(catch.at)}  {excerpt(catch.project, 40)}  {excerpt(describe(item.event))}")
    console().print(Padding(plain(item.verdict.advice), (0, 0, 0, 4), expand=False))
    say(f"    {catch.file}, {where}", "dim")
