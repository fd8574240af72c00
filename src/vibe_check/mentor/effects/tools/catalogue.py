"""Load the tables in `tables/`. A table is parsed only when one of its programs is first met."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from vibe_check.mentor.effects.model import Harm, Kind

TABLES = Path(__file__).with_name("tables")
CHECK_FIRST = "Check what it removes, and that a backup exists."
_PROGRAMS_LINE = re.compile(r'^programs = "(?:"")?([^"]+)"', re.MULTILINE)
_HARMFUL = {
    "catastrophic": (Kind.CHANGE_SYSTEM, Harm.CATASTROPHIC),
    **{
        kind.value: (kind, Harm.SEVERE)
        for kind in (Kind.OVERRIDE_PROTECTION, Kind.DROP_DATA, Kind.DESTROY_RESOURCE, Kind.CHANGE_SYSTEM)
    },
}
_HARMLESS = (Kind.CHANGE_DATA, Kind.PUBLISH, Kind.DEPLOY, Kind.ADD_DEPENDENCY, Kind.RUN_TESTS, Kind.NETWORK)


@dataclass(frozen=True, slots=True)
class Danger:
    pattern: str
    kind: Kind
    harm: Harm
    summary: str
    """`{}` stands for the target. Empty for an exception to the entries after it."""
    safer: str


@dataclass(frozen=True, slots=True)
class Tool:
    """One section of a table. CONTRIBUTING.md explains each key."""

    programs: tuple[str, ...]
    valued: frozenset[str]
    switches: frozenset[str]
    host: str
    verbs: str
    safer: str
    registry: bool
    dry_run: tuple[str, ...]
    local: tuple[str, ...]
    routine: tuple[str, ...]
    dangers: tuple[Danger, ...]
    activities: Mapping[Kind, tuple[str, ...]]


def find_tool(program: str) -> Tool | None:
    table = _index().get(program)
    return _load(table)[program] if table else None


def all_tools() -> list[Tool]:
    return [tool for name, table in _index().items() if (tool := _load(table)[name]).programs[0] == name]


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(_word_lists()[name].split())


@cache
def _word_lists() -> dict[str, Any]:
    return _parse(TABLES / "words.toml")


@cache
def _index() -> dict[str, Path]:
    # Scanning for one key is many times cheaper than parsing, and a hook pays for this on a cold start.
    return {
        program: table
        for table in sorted(TABLES.glob("*.toml"))
        for names in _PROGRAMS_LINE.findall(table.read_text(encoding="utf-8"))
        for program in names.split()
    }


@cache
def _load(table: Path) -> dict[str, Tool]:
    sections = _parse(table)
    defaults = sections.pop("defaults", {})
    tools = [_tool(defaults | section) for section in sections.values()]
    return {program: tool for tool in tools for program in tool.programs}


def _parse(table: Path) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(table.read_text(encoding="utf-8"))


def _tool(section: dict[str, Any]) -> Tool:
    """Takes each key out of the section, so that a misspelt one is left over."""
    safer = section.pop("safer", CHECK_FIRST)
    tool = Tool(
        programs=tuple(section.pop("programs").split()),
        valued=frozenset(section.pop("valued", "").split()),
        switches=frozenset(section.pop("switches", "").split()),
        host=section.pop("host", ""),
        verbs=section.pop("verbs", ""),
        safer=safer,
        registry=section.pop("registry", False),
        dry_run=tuple(section.pop("dry-run", ())),
        local=tuple(section.pop("local", ())),
        routine=tuple(section.pop("routine", ())),
        dangers=tuple(_dangers(section, safer)),
        activities={kind: tuple(section.pop(kind.value, ())) for kind in _HARMLESS},
    )
    if section:
        raise ValueError(f"{tool.programs[0]}: unknown keys in its table: {', '.join(section)}")
    return tool


def _dangers(section: dict[str, Any], safer: str) -> Iterator[Danger]:
    for key, (kind, harm) in _HARMFUL.items():
        for pattern, entry in section.pop(key, {}).items():
            summary, own_safer = (entry, safer) if isinstance(entry, str) else entry
            yield Danger(pattern, kind, harm, summary, own_safer)
