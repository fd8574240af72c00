"""The `[audit.arguments]` that a user can fill in, for the tools that gave no real answer."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import tomlkit

from vibe_check.audit.listing.schema_tree import required_of
from vibe_check.audit.live.calls import Trial
from vibe_check.audit.live.inputs.shapes import shapes_of
from vibe_check.excerpts import counted, excerpt

_BLANKS: dict[str, Any] = {"integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}
_LEAST_TO_SHARE = 3
_MAX_TOOLS = 8


def arguments_to_fill(trials: Sequence[Trial]) -> str | None:
    """A parameter that many of the tools need is asked for once."""
    needs = {trial.name: _needs(trial) for trial in trials}
    uses = Counter(name for blanks in needs.values() for name in blanks)
    shared = {
        name: blank
        for blanks in needs.values()
        for name, blank in blanks.items()
        if uses[name] >= _LEAST_TO_SHARE
    }
    tables = [_table("*", shared, "for every tool that has the parameter")] if shared else []
    own = [
        _table(trial.name, blanks, (trial.obstacle or "").removeprefix("no real answer: "))
        for trial in trials
        if (blanks := {name: blank for name, blank in needs[trial.name].items() if name not in shared})
    ]
    tables += own[:_MAX_TOOLS]
    if own[_MAX_TOOLS:]:
        tables.append(f"# and {counted(len(own) - _MAX_TOOLS, 'more tool')}")
    return "\n\n".join(tables) or None


def _needs(trial: Trial) -> dict[str, Any]:
    builder = trial.builder
    blanks = {}
    for name in (*required_of(builder.root), *(trial.best.arguments if trial.best else ())):
        shapes = shapes_of(builder.parameters.get(name), builder.root)
        if name not in builder.given and shapes and not {"enum", "const"} & shapes[0].keys():
            blanks[name] = _BLANKS.get(shapes[0]["type"], "")
    return blanks


def _table(tool: str, blanks: dict[str, Any], remark: str) -> str:
    lines = [f"[audit.arguments.{tomlkit.key(tool).as_string()}]  # {excerpt(remark, 100)}"]
    for name, blank in blanks.items():
        lines.append(
            f"{tomlkit.key(name).as_string()} = {'{}' if blank == {} else tomlkit.item(blank).as_string()}"
        )
    return "\n".join(lines)
