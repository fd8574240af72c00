"""One audit of one running server, from the tool list to the outcome."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from typing import Any

from vibe_check.audit.findings import Finding, OnProgress, Outcome, Progress, ToolRecord, UnreachableError
from vibe_check.audit.listing import check_listing
from vibe_check.audit.live import fuzz, protocol, rules, safety
from vibe_check.audit.live.blanks import arguments_to_fill
from vibe_check.audit.live.calls import Call, Caller, Trial
from vibe_check.audit.live.client.envelope import SERVER_INFO
from vibe_check.audit.live.client.session import Session
from vibe_check.audit.live.inputs.invalid import invalid_cases
from vibe_check.audit.live.inputs.known import KnownValues
from vibe_check.audit.live.inputs.own import OwnThings
from vibe_check.audit.live.inputs.scratch import Scratch
from vibe_check.audit.live.inputs.valid import ArgumentBuilder, NoValueError
from vibe_check.audit.live.ledger import Ledger
from vibe_check.audit.live.lifecycles import Lifecycles
from vibe_check.audit.live.offerings import Offerings
from vibe_check.audit.live.options import LiveOptions, StdioTarget
from vibe_check.audit.live.races import Races
from vibe_check.audit.live.reality import Reality, in_calling_order
from vibe_check.audit.live.roles import Role
from vibe_check.audit.live.tool_list import capabilities_of, check_again, list_tools
from vibe_check.excerpts import counted, excerpt

_LEAST_OF_THE_CALLED = 1 / 3
_LEAST_OF_THE_LISTED = 1 / 10
_LEAST_TO_BLAME_A_BACKEND = 3


class Run:
    def __init__(
        self, session: Session, ledger: Ledger, options: LiveOptions, on_progress: OnProgress
    ) -> None:
        self._session = session
        self._ledger = ledger
        self._options = options
        self._on_progress = on_progress
        self._calls_tools = not {"fuzz", "reality"}.isdisjoint(options.checks)
        self._seen = KnownValues(is_local=isinstance(session.target, StdioTarget))
        self._own = OwnThings()
        self._offerings = Offerings(session, ledger, options, self._seen)
        self._tools: list[ToolRecord] = []
        self._skipped: dict[str, str] = {}
        self._trials: dict[str, Trial] = {}
        self._planned: list[Mapping[str, Any]] = []

    def outcome(self) -> Outcome:
        cut_short = None
        try:
            self._run()
        except UnreachableError as error:
            cut_short = f"the server was lost and did not come back ({excerpt(str(error), 200)})"
            self._ledger.notes.append(f"The audit ended early: {cut_short}.")
        finally:
            if self._own.scratch:
                self._own.scratch.close()
        if self._session.restarts and self._session.can_restart:
            times = counted(self._session.restarts, "time")
            self._ledger.notes.append(f"The server was restarted {times}, after it died or hung.")
        if doubtful := self._discount_empty_answers():
            self._ledger.notes.append(
                f"{counted(len(doubtful), 'tool')} returned an empty list while others could not reach their "
                "backend, which may hide a failure and is not counted as proof: "
                f"{excerpt(', '.join(doubtful))}."
            )
        tools = {tool.name: self._record(tool) for tool in self._tools}
        inconclusive = cut_short or self._why_inconclusive()
        return Outcome(
            checks=tuple(self._options.checks),
            tools=tuple(tools.values()),
            findings=tuple(map(self._excused, self._ledger.findings)),
            notes=tuple(self._ledger.notes),
            inconclusive=inconclusive,
            server=self._server_name(),
            revision=self._session.revision,
            planned=tuple(self._planned),
            arguments_to_fill=self._blanks(proved_little=bool(inconclusive)),
        )

    def _run(self) -> None:
        self._on_progress(Progress("protocol", 0, 1))
        self._tools = list_tools(self._session, self._ledger)
        if self._session.uses_sse:
            self._ledger.notes.append("The server speaks HTTP+SSE, which streamable HTTP replaced in 2025.")
        self._ledger.notes += safety.unmatched_names(self._tools, self._options)
        if self._calls_tools:
            self._choose_tools()
        checks_protocol = "protocol" in self._options.checks
        if checks_protocol:
            self._report(protocol.check_greeting(self._session))
            self._report(check_listing(self._tools, "protocol", self._options.name))
            self._offerings.check(capabilities_of(self._session))
        if self._options.dry_run:
            self._plan()
            return
        self._call_tools()
        if checks_protocol:
            if any(trial.called for trial in self._trials.values()):
                self._report(check_again(self._session, self._tools))
            # Last, because an HTTP server that one of these kills cannot be restarted.
            self._report(protocol.probe(self._session, has_tools=bool(self._tools)))
            self._report(protocol.check_exit(self._session))
            if self._session.has_unfinished_call and self._session.can_restart:
                self._ledger.notes.append(
                    "Exit at the end of stdin was not checked: a call was still running."
                )
        self._on_progress(Progress("protocol", 1, 1))

    def _report(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self._ledger.add(finding)

    def _choose_tools(self) -> None:
        if isinstance(target := self._session.target, StdioTarget):
            self._seen.learn_command(target.command, target.cwd)
        # Of two tools with one name, either may be the one that runs.
        for tool in self._tools:
            if reason := safety.why_not_called(tool, self._options) or tool.skipped:
                self._skipped[tool.name] = reason
        for tool in self._tools:
            if tool.name not in self._skipped:
                self._trials.setdefault(tool.name, self._trial(tool))
        writes = any(trial.builder.writes for trial in self._trials.values())
        if writes and isinstance(target, StdioTarget):
            self._own.scratch = Scratch()

    def _trial(self, tool: ToolRecord) -> Trial:
        writes = safety.may_write(tool)
        builder = ArgumentBuilder(tool, self._seen, {}, writes=writes, own=self._own)
        shared = self._options.arguments.get("*", {})
        builder.given = {name: value for name, value in shared.items() if name in builder.parameters}
        builder.given |= self._options.arguments.get(tool.name, {})
        self._own.disown(builder.given)
        with suppress(NoValueError):
            if builder.given and not builder.checker.may_accept(builder.build()):
                self._ledger.notes.append(f"Your arguments for {excerpt(tool.name)} do not fit its schema.")
        return Trial(tool, builder)

    def _call_tools(self) -> None:
        trials = in_calling_order(self._trials.values())
        caller = Caller(self._session, self._ledger)
        reality = Reality(caller, self._options, self._seen, self._own)
        tried = count()

        def on_tool(name: str) -> None:
            self._on_progress(Progress("reality", next(tried), len(trials), name))

        # Things are moved and deleted only once every other tool has had its use of them.
        keeping = [trial for trial in trials if trial.role < Role.DISPLACES]
        reality.run(keeping, on_tool)
        if "reality" in self._options.checks:
            if self._options.concurrency:
                Races(caller, keeping, self._options.concurrency).check()
            Lifecycles(caller, trials, is_thorough=self._options.sequential).check()
        reality.run(trials[len(keeping) :], on_tool)
        if "fuzz" in self._options.checks:
            self._fuzz(caller, trials)

    def _fuzz(self, caller: Caller, trials: Sequence[Trial]) -> None:
        cut_short: dict[str, list[str]] = {}
        for done, trial in enumerate(trials):
            self._on_progress(Progress("fuzz", done, len(trials), trial.tool.name))
            if reason := fuzz.fuzz(caller, trial, self._options):
                cut_short.setdefault(reason, []).append(trial.tool.name)
        for reason, names in cut_short.items():
            self._ledger.notes.append(f"Fuzzing of {excerpt(', '.join(names))} was cut short: {reason}.")

    def _plan(self) -> None:
        for trial in in_calling_order(self._trials.values()):
            with suppress(NoValueError):
                calls = [trial.builder.build()]
                if "fuzz" in self._options.checks:
                    cases = invalid_cases(trial.builder, calls[0], self._options.seed)
                    calls += [case.value for case in islice(cases, fuzz.MAX_CASES)]
                self._planned += [Call(trial.tool.name, one, "fuzz", "").request for one in calls]
        self._ledger.notes.append(
            "A real run also varies the valid calls, with values from the server's answers."
        )

    def _is_backend_away(self) -> bool:
        blaming = sum(trial.blames_backend for trial in self._trials.values())
        working = sum(trial.answered and not trial.is_empty for trial in self._trials.values())
        return blaming > working or blaming >= max(_LEAST_TO_BLAME_A_BACKEND, len(self._trials) / 4)

    def _discount_empty_answers(self) -> list[str]:
        """With the backend away, an empty list may be a swallowed error."""
        if not self._is_backend_away():
            return []
        empty = [trial for trial in self._trials.values() if trial.answered and trial.is_empty]
        for trial in empty:
            trial.answered, trial.obstacle = False, "an empty answer, while the backend was away"
        return [trial.name for trial in empty]

    def _blanks(self, *, proved_little: bool) -> str | None:
        unanswered = [trial for trial in self._trials.values() if not trial.answered]
        if self._options.dry_run or not (proved_little or len(unanswered) > len(self._trials) / 2):
            return None
        return arguments_to_fill([one for one in unanswered if not one.blames_backend and not one.is_empty])

    def _excused(self, finding: Finding) -> Finding:
        is_a_wait = finding.id in (rules.HANG.id, rules.SLOW_ANSWER.id) and finding.tool in self._trials
        if is_a_wait and not self._trials[finding.tool or ""].answered and self._is_backend_away():
            return replace(
                finding, severity="info", evidence=f"{finding.evidence}, while the backend was away"
            )
        return finding

    def _record(self, tool: ToolRecord) -> ToolRecord:
        if trial := self._trials.get(tool.name):
            unreached = (
                None if trial.called else "dry run" if self._options.dry_run else "the audit ended early"
            )
            return replace(
                tool,
                called=trial.called,
                answered=trial.answered,
                raced=trial.raced,
                skipped=trial.obstacle or unreached,
            )
        return replace(tool, skipped=self._skipped.get(tool.name, "only the protocol was checked"))

    def _why_inconclusive(self) -> str | None:
        answered = sum(trial.answered for trial in self._trials.values())
        listed = len({tool.name for tool in self._tools})
        if self._options.dry_run:
            return "a dry run calls nothing"
        if not listed:
            return None if self._offerings.served else "the server offers no tools, and served nothing else"
        if not self._calls_tools:
            return None
        if not self._trials:
            return "no tool could be called safely: name some with --tool, or pass --include-destructive"
        if answered < len(self._trials) * _LEAST_OF_THE_CALLED:
            return f"{answered} of the {counted(len(self._trials), 'tool')} tried gave a real answer"
        if answered < listed * _LEAST_OF_THE_LISTED and not self._options.tools:
            return f"{answered} of {listed} tools gave a real answer: name more with --tool"
        return None

    def _server_name(self) -> str | None:
        match self._session.greeting:
            case {"serverInfo": dict(info)}:
                pass
            case {"_meta": dict(meta)} if isinstance(meta.get(SERVER_INFO), dict):
                info = meta[SERVER_INFO]
            case _:
                return None
        return excerpt(f"{info.get('name', '')} {info.get('version', '')}") or None
