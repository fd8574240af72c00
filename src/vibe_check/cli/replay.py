"""`vibe-check replay`"""

import io
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer
from rich.console import Console
from rich.padding import Padding
from rich.progress import Progress

from vibe_check.cli.replay_recent import describe, outcomes, progress_bar, replay_recent
from vibe_check.cli.terminal import DECISION_STYLES, JsonFlag, console, plain, warn
from vibe_check.clients.transcripts import find_last, read_recording
from vibe_check.errors import InputError
from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.events import ACTION_TYPES
from vibe_check.mentor.sessions.replay import Replayed, replay
from vibe_check.mentor.signals.pacing import DEFAULT_DOSAGE
from vibe_check.models.catalogue import PROVIDERS
from vibe_check.settings import Settings, load_settings

if TYPE_CHECKING:
    from vibe_check.mentor.reviewer.replayed import BriefWriter

_EVENTS_PER_UPDATE = 500


def command(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE", help="An event log or a client's transcript, plain or gzipped; - for stdin."
        ),
    ] = None,
    last: Annotated[bool, typer.Option("--last", help="The newest transcript of any client.")] = False,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Sum up all your sessions of the last 12h, 7d or 2w.")
    ] = None,
    briefs: Annotated[
        bool,
        typer.Option("--briefs", help="Print what a reviewer would be sent, as JSON lines. Calls no model."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what the mentor would have said about a past run. Nothing is run, and nothing is stored."""
    if last + (file is not None) + (since is not None) != 1:
        raise InputError("name a FILE or pass --last or --since, but only one of them")
    if briefs and since is not None:
        raise InputError("--briefs takes one FILE or --last, not --since")
    settings, as_json = load_settings(), as_json or briefs
    dosage = settings.number("VIBE_CHECK_DOSAGE", default=DEFAULT_DOSAGE, high=1)
    if since is not None:
        replay_recent(settings, since, dosage, as_json=as_json)
        return
    if file is None:
        file = str(find_last(settings))
        console(stderr=True).print(plain(f"Replaying {file}", "dim"), soft_wrap=True)
    tally: Counter[str] = Counter()

    def skip(line: int, cause: str) -> None:
        tally["damaged"] += 1
        warn(f"line {line} skipped: {cause}")

    def forget(session: str) -> None:
        tally["forgotten"] += 1
        if tally["forgotten"] == 1:
            warn("the log is long, so the sessions idle longest are dropped; one that resumes starts afresh")

    with _open(file) as stream, progress_bar() as progress:
        recording = read_recording(stream, skip)
        replayed = replay(
            recording.events,
            dosage=dosage,
            assume_ran=recording.client is None,
            on_forget=forget,
            briefs=_brief_writers(settings) if briefs else None,
        )
        noted = _interruptions(_tracked(replayed, stream, progress), tally)
        if briefs:
            _print_briefs(_tracked(replayed, stream, progress), tally)
        elif as_json:
            _print_json_lines(noted)
        else:
            # On one terminal, only the bar's own console can print above the bar.
            _print_timeline(
                noted, progress.console if sys.stdout.isatty() and not progress.disable else console()
            )
    _report_gaps(file, tally, recording.unread_calls())
    if tally["events"] and not as_json:
        _print_summary(tally)


def _report_gaps(file: str, tally: Counter[str], unread: int) -> None:
    if unread:
        warn(f"{counted(unread, 'tool call')} could not be read, and went unjudged")
    if tally["damaged"] and not tally["events"]:
        raise InputError(f"{file} holds no events; an event log is UTF-8 JSON Lines with session and type")
    if not tally["events"]:
        warn(f"{file} holds no events")


@contextmanager
def _open(file: str) -> Iterator[io.BufferedReader]:
    if file == "-":
        yield cast(io.BufferedReader, sys.stdin.buffer)
        return
    try:
        stream = Path(file).open("rb")  # noqa: SIM115 - closed below; only opening is the user's error
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    with stream:
        yield stream


def _tracked(
    replayed: Iterable[Replayed], stream: io.BufferedReader, progress: Progress
) -> Iterator[Replayed]:
    size = None
    if stream.seekable():
        start = stream.tell()
        size = stream.seek(0, io.SEEK_END)
        stream.seek(start)
    task = progress.add_task("", total=size, visible=False)
    for count, item in enumerate(replayed, 1):
        if count % _EVENTS_PER_UPDATE == 0:
            done = stream.tell() if size else 0
            progress.update(task, completed=done, description=counted(count, "event"), visible=True)
        yield item


def _brief_writers(settings: Settings) -> "Callable[[], BriefWriter]":
    from vibe_check.mentor.reviewer.options import choose_reviewer, reviewer_options
    from vibe_check.mentor.reviewer.replayed import BriefWriter
    from vibe_check.models.credentials import configured_keys
    from vibe_check.models.prompting import Recipient

    target = choose_reviewer(settings).target if reviewer_options(settings).name in PROVIDERS else None
    return partial(BriefWriter, Recipient.of(target) if target else Recipient(configured_keys(settings)))


def _print_briefs(replayed: Iterable[Replayed], tally: Counter[str]) -> None:
    for item in replayed:
        tally["events"] += 1
        if brief := item.brief:
            record = {
                "session": item.event.session,
                "line": item.line,
                "kind": brief.kind,
                "brief": brief.text,
            }
            sys.stdout.write(json.dumps(record) + "\n")


def _interruptions(replayed: Iterable[Replayed], tally: Counter[str]) -> Iterator[Replayed]:
    for item in replayed:
        tally["events"] += 1
        tally["steps"] += item.event.type in ACTION_TYPES
        if item.verdict.decision != "proceed":
            tally[item.verdict.decision] += 1
            yield item


def _print_json_lines(noted: Iterable[Replayed]) -> None:
    for item in noted:
        record = {**item.verdict.to_dict(), "session": item.event.session, "line": item.line}
        print(json.dumps(record), flush=True)


def _print_timeline(noted: Iterable[Replayed], out: Console) -> None:
    session = None
    for item in noted:
        if item.event.session != session:
            session = item.event.session
            out.print(plain(f"Session {excerpt(session)}", "bold"))
        _print_entry(out, item)


def _print_entry(out: Console, item: Replayed) -> None:
    verdict = item.verdict
    place = f"  line {item.line}" + (f", step {item.step}" if item.event.type in ACTION_TYPES else "")
    decision = plain(verdict.decision, f"bold {DECISION_STYLES[verdict.decision]}")
    ids = ", ".join(dict.fromkeys(signal.id for signal in verdict.signals))
    out.print(plain(f"{place}  ", "dim") + decision + plain(f"  {ids}".rstrip()))
    for text in (plain(excerpt(describe(item.event)), "dim"), plain(verdict.advice)):
        out.print(Padding(text, (0, 0, 0, 4), expand=False))
    out.print()


def _print_summary(tally: Counter[str]) -> None:
    summary = f"{counted(tally['events'], 'event')}, {counted(tally['steps'], 'step')}: "
    summary += outcomes(tally)
    if tally["damaged"]:
        summary += f"; {counted(tally['damaged'], 'damaged line')} skipped"
    console().print(plain(f"{summary}.", "bold"))
