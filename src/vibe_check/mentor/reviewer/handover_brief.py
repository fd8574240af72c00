"""What a reviewer is told about a finished turn, or about a working tree."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from vibe_check.excerpts import both_ends, counted, excerpt
from vibe_check.mentor.actions.diffs import FileDiff
from vibe_check.mentor.actions.step import Step
from vibe_check.mentor.actions.tree_diffs import TreeDiff
from vibe_check.mentor.actions.turn import Turn
from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.file_kinds import holds_credentials, is_regenerable, relative
from vibe_check.mentor.language.request import Request
from vibe_check.mentor.reviewer.brief import Brief, bullets, findings_section, users_sections
from vibe_check.mentor.rules.policy import Policy
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.verdict import Signal
from vibe_check.models.prompting import Recipient, Section, clean, fit

_BUDGET_BYTES = 36_000
_DIFF_SHARE = 0.45
_OUTPUT_SHARE = 0.17
_MAX_FILES = 40
_COMMAND_CHARS = 220
_OUTPUT_CHARS = 900
_WEIGHTS = {"source": 3, "test": 2}


def handover_brief(
    context: ActionContext, policy: Policy, findings: Sequence[Signal], recipient: Recipient
) -> Brief:
    recipient, turn = _for_handover(recipient), context.turn
    steps = list(context.trajectory.this_turn())[::-1]
    gap = turn.gap or ("programs ran, and what they changed is not known" if turn.may_hide_changes else "")
    sections = [
        *users_sections(context.request, policy, recipient),
        Section("steps of this turn, oldest first", _steps(steps, turn, recipient), weight=8),
        Section("changes of this turn", _diff(turn.files, turn.workspace.root, gap, recipient), weight=12),
        Section("checks", _checks(turn), weight=2),
        findings_section(findings),
        Section("agent's final message", context.event.text, weight=6),
    ]
    return Brief.of("handover", sections, recipient)


def tree_brief(
    diff: TreeDiff,
    policy: Policy,
    request: str,
    message: str,
    findings: Sequence[Signal],
    recipient: Recipient,
) -> Brief:
    recipient = _for_handover(recipient)
    gap = f"{counted(diff.unread, 'more changed file')} not read" if diff.unread else ""
    sections = [
        *users_sections(Request.of(request), policy, recipient),
        Section("changes", _diff(diff.files, diff.top, gap, recipient, share=0.8), weight=24),
        Section("checks", "There is no record of what was run, so judge only the changes."),
        findings_section(findings),
        Section("agent's final message", message, weight=6),
    ]
    return Brief.of("handover", sections, recipient)


def _for_handover(recipient: Recipient) -> Recipient:
    return replace(recipient, budget_bytes=min(recipient.budget_bytes, _BUDGET_BYTES))


def _diff(
    files: Sequence[FileDiff], root: str, gap: str, recipient: Recipient, share: float = _DIFF_SHARE
) -> str:
    """Each file gets a fair share, so that one long file cannot crowd out the rest."""
    shown = [
        file
        for file in files
        if not (holds_credentials(file.path) or (is_regenerable(file.path, root) and file.by_program))
    ]
    shown = sorted(shown, key=lambda file: -_WEIGHTS.get(file.role, 1))[:_MAX_FILES]
    patches = fit(
        [clean(file.patch.split("\n", 2)[-1], recipient) for file in shown],
        int(recipient.budget_bytes * share),
        [_WEIGHTS.get(file.role, 1) for file in shown],
    )
    parts = [f"=== {_title(file)}\n{patch}" for file, patch in zip(shown, patches, strict=True)]
    if others := [file for file in files if file not in shown]:
        parts.append(f"Changed too, and left out: {excerpt(', '.join(map(_title, others)), 1_000)}")
    return "\n".join(
        [*(parts or ["No file is known to have changed."]), *([f"Incomplete: {gap}."] if gap else [])]
    )


def _title(file: FileDiff) -> str:
    by_program = ", by a program" if file.by_program else ""
    return f"{file.name} ({file.kind}{by_program}, +{len(file.added)} -{len(file.removed)})"


def _steps(steps: Sequence[Step], turn: Turn, recipient: Recipient) -> str:
    """Edits and reads are only named. The latest outputs get the most room, as conclusions rest on them."""
    with_output = [step for step in steps if _shows_output(step)]
    texts = [_output(step, turn, recipient) for step in with_output]
    weights = [1 + 2 * (step.purpose != "look") + 2 * (step in with_output[-5:]) for step in with_output]
    fitted = fit(texts, int(recipient.budget_bytes * _OUTPUT_SHARE), weights)
    outputs = {step.number: text for step, text in zip(with_output, fitted, strict=True)}
    first = steps[0].number if steps else turn.first_step
    lines = (
        [f"[{counted(first - turn.first_step, 'earlier step')} left out]"] if first > turn.first_step else []
    )
    for verb, group in groupby(steps, key=_plain_verb):
        if verb:
            names = dict.fromkeys(name for step in group for name in _names(step, turn.workspace.root))
            lines.append(f"{verb} {excerpt(', '.join(names), 300)}")
        else:
            lines += (
                line for step in group for line in _described(step, outputs.get(step.number, ""), recipient)
            )
    return "\n".join(lines)


def _output(step: Step, turn: Turn, recipient: Recipient) -> str:
    """What a search showed matters less once the turn has gone on to change files."""
    output = clean(step.outcome.output, recipient).replace(f"{turn.workspace.root}/", "")
    return both_ends(output, _OUTPUT_CHARS // 3 if step.purpose == "look" and turn.files else _OUTPUT_CHARS)


def _plain_verb(step: Step) -> str:
    if step.failed or step.event.type == "shell":
        return ""
    return "edited" if step.changes else "read" if step.event.type == "read" else ""


def _names(step: Step, root: str) -> list[str]:
    return [change.name for change in step.changes] or [relative(step.event.path, root)]


def _shows_output(step: Step) -> bool:
    """A file of secrets holds some that no pattern knows."""
    read = (path for effect in step.reading.of(Kind.READ) for path in effect.paths)
    return (
        not _plain_verb(step) and bool(step.outcome.output.strip()) and not any(map(holds_credentials, read))
    )


def _described(step: Step, output: str, recipient: Recipient) -> Iterator[str]:
    event = step.event
    arguments = json.dumps(dict(event.input), ensure_ascii=False, default=str) if event.input else event.path
    action = f"$ {event.command}" if event.type == "shell" else f"{event.name or event.type} {arguments}"
    if any(holds_credentials(change.path) for change in step.changes):
        action = f"changed {step.changes[0].name}"
    yield excerpt(clean(action, recipient), _COMMAND_CHARS) + (" [failed]" if step.failed else "")
    if output and not output.startswith("\n[") and len(output) > 1:
        yield from (f"  {line.strip()}" for line in output.splitlines() if line.strip())


def _checks(turn: Turn) -> str:
    """How the checks stand against the code as it is now."""
    if not (turn.files or turn.checks):
        return ""
    latest = {run.command: run for run in (*turn.checks, *turn.since_change()) if run.is_check}
    current = turn.since_change()
    lines = [
        f"{run.kind}: `{run.command}` {run.status}{f' ({run.summary})' if run.summary else ''}, "
        + ("after the last change" if run in current else "BEFORE the last change")
        for run in list(latest.values())[-10:]
    ]
    ran = {run.kind for run in current}
    unrun = {check.kind: check.command for check in reversed(turn.known_checks) if check.kind not in ran}
    if turn.files:
        lines += [
            f"{kind}: the project has `{command}`, not run since the last change"
            for kind, command in unrun.items()
        ]
    return bullets(lines) or "No check ran in this turn."
