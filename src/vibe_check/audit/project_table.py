"""The `[audit]` table of `.vibe-check.toml`.

It comes with a repository, so no key of it starts a program, names a file, or widens which tools are called.
"""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vibe_check.audit.catalogue import why_unknown
from vibe_check.audit.ignoring import Ignore, parse_ignore
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt
from vibe_check.scope import project_root

FILE_NAME = ".vibe-check.toml"
_MAX_BYTES = 1_000_000
_KEYS = ("fail-under", "exclude", "skip-tools", "ignore", "arguments")


@dataclass(frozen=True, slots=True)
class ProjectTable:
    fail_under: float | None = None
    exclude: tuple[str, ...] = ()
    skip_tools: tuple[str, ...] = ()
    ignores: tuple[Ignore, ...] = ()
    arguments: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


def load_project_table(*starts: Path) -> ProjectTable:
    """From the nearest file that has the table, at or above one of `starts` and inside its repository."""
    for start in starts:
        folder = start.resolve() if start.is_dir() else start.resolve().parent
        root = Path(project_root(folder))
        for path in (it / FILE_NAME for it in (folder, *folder.parents) if it.is_relative_to(root)):
            if path.is_file() and "audit" in (document := _read_toml(path)):
                try:
                    return _parse(document["audit"], path)
                except InputError as error:
                    raise InputError(f"{path}: {error}") from error
    return ProjectTable()


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is over the limit of {_MAX_BYTES:,} bytes")
        return tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def _parse(audit: Any, path: Path) -> ProjectTable:
    table = {key.replace("_", "-"): value for key, value in _table(audit, "audit").items()}
    reasons = _table(table.get("ignore", {}), "audit.ignore", 'rule-id = "reason"')
    ignores = [parse_ignore(*entry) for entry in reasons.items()]
    problems = [
        f"`{excerpt(key, 40)}` under [audit] is not read; the keys are {', '.join(_KEYS)}"
        for key in table
        if key not in _KEYS
    ]
    problems += filter(None, (why_unknown(ignore.id) for ignore in ignores))
    least = table.get("fail-under")
    if least is not None and (type(least) not in (int, float) or not 0 <= least <= 100):
        raise InputError("`fail-under` must be a number from 0 to 100")
    arguments = {
        tool: _as_json(_table(values, f"audit.arguments.{excerpt(tool, 60)}"))
        for tool, values in _table(table.get("arguments", {}), "audit.arguments").items()
    }
    return ProjectTable(
        least,
        _strings(table, "exclude"),
        _strings(table, "skip-tools"),
        tuple(ignores),
        arguments,
        tuple(f"{path}: {problem}" for problem in problems),
    )


def _table(value: Any, name: str, example: str = "key = value") -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"`{name}` must be a table: write [{name}], then one `{example}` on each line")
    return value


def _strings(table: Mapping[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"`{key}` must be a list of strings")
    return tuple(items)


def _as_json(values: dict[str, Any]) -> Any:
    """TOML has dates and times, which JSON spells as strings."""
    try:
        return json.loads(json.dumps(values, default=lambda moment: moment.isoformat(), allow_nan=False))
    except (ValueError, RecursionError) as error:
        raise InputError(f"an argument cannot be sent as JSON: {error}") from error
