"""Judge what a tool's handler does."""

from collections.abc import Iterator
from typing import Any

from vibe_check.audit.findings import Finding, Rule
from vibe_check.audit.source.flow.behaviour import Behaviour
from vibe_check.audit.source.resolver.values import Place
from vibe_check.audit.source.rules import arguments, catalogue
from vibe_check.audit.source.rules.results import failure_sent_as_success
from vibe_check.audit.source.tools.inventory import Tool
from vibe_check.excerpts import excerpt


def check(tool: Tool, behaviour: Behaviour, *, is_stdio: bool, shares_stdin: bool) -> Iterator[Finding]:
    """The first finding of each rule is the one to show, unless the user has ignored it."""

    def found(rule: Rule, evidence: str, place: Place, **fields: Any) -> Finding:
        file, line = place.file.path, place.line
        fields.setdefault("cause", f"{file}:{line}")
        return rule.finding(excerpt(evidence, 500), tool=tool.record.name, file=file, line=line, **fields)

    faults = list(arguments.faults(tool.record, behaviour.reaches))
    for fault in faults:
        yield found(fault.rule, fault.evidence, fault.place, **fault.overrides)
    # A call that lets a shell be injected is to be rewritten anyway.
    injected = {fault.place for fault in faults if fault.rule is catalogue.SHELL_INJECTION}
    for act in behaviour.shares_stdin if shares_stdin else ():
        if act.place not in injected:
            yield found(
                catalogue.CHILD_INHERITS_STDIN, f"{act.what} leaves the child the server's stdin", act.place
            )
    if (tool.record.annotations or {}).get("readOnlyHint") is True:
        for act in (
            each for each in behaviour.changes if arguments.is_parameter(each.parameter, tool.record)
        ):
            yield found(catalogue.READ_ONLY_TOOL_WRITES, f"marked read-only, but it {act.what}", act.place)
    for act in behaviour.prints if is_stdio else ():
        yield found(catalogue.WRITES_TO_STDOUT, f"{act.what} writes to stdout during a call", act.place)
    results = {place for _, place in behaviour.exits}
    for swallow, place in sorted(behaviour.swallows, key=lambda each: each[0].is_explained):
        # A helper's empty result may yet be turned into an error by its caller.
        if swallow.returns_at is None or Place(place.file, swallow.returns_at) in results:
            severity = "info" if swallow.is_explained else "warning"
            yield found(catalogue.SWALLOWED_EXCEPTION, swallow.what, place, severity=severity)
    for value, place in behaviour.exits:
        if words := failure_sent_as_success(value):
            evidence = f'returns "{excerpt(words, 80)}" without marking it as an error'
            yield found(catalogue.RETURNS_FAILURE_AS_SUCCESS, evidence, place, cause="")
