"""Bring the manual's generated parts up to date with the code: `python -m docs.generate`.

A part lies between `<!--generated:NAME-->` and `<!--end-->`. In the tables of signals and settings, the code
decides the rows and the defaults, and the last column is written by hand, in the page.
"""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

from vibe_check import limits
from vibe_check.audit import catalogue
from vibe_check.audit.findings import SEVERITIES
from vibe_check.cli.app import COMMANDS, build_app
from vibe_check.mentor import handover
from vibe_check.mentor.plans.signals import table as plans
from vibe_check.mentor.signals import guards, patterns, rules
from vibe_check.mentor.signals.patterns import shortcuts, tampering
from vibe_check.mentor.signals.retired import RETIRED_IDS
from vibe_check.models.catalogue import PROVIDERS

DOCS = Path(__file__).parent
SOURCE = DOCS.parent / "src"
UNDESCRIBED = "DESCRIBE THIS"
_PART = re.compile(r"(<!--generated:([\w-]+)-->\n)(.*?)(<!--end-->)", re.DOTALL)
_VARIABLE = re.compile(r"(?:VIBE_CHECK|MCP|DEFAULT|CORS|USE)_[A-Z_]*[A-Z]")
# The page's introduction explains these once.
_COMMON_FLAGS = ("--json", "--yes")


def regenerated(page: str) -> str:
    return _PART.sub(lambda part: f"{part[1]}\n{_WRITERS[part[2]](part[3])}\n\n{part[4]}", page)


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---" * (lines[0].count("|") - 1) + "|", *lines[1:]])


def _written_rows(table: str, keys: Iterable[str]) -> Mapping[str, list[str]]:
    """The cells after each key, in the page's order. A key that the page lacks comes last, with none."""
    written = {key: cells.split(" | ") for key, cells in re.findall(r"^\| `(.+?)` \| (.*) \|$", table, re.M)}
    missing = {key: [] for key in sorted(keys) if key not in written}
    return {key: cells for key, cells in written.items() if key in keys} | missing


def _signals(ids: Iterable[str], table: str) -> str:
    rows = [(f"`{key}`", *(cells or [UNDESCRIBED])) for key, cells in _written_rows(table, ids).items()]
    return _table(("Id", "Raised by"), rows)


def _settings(table: str) -> str:
    defaults = _variables()
    rows = []
    for name, cells in _written_rows(table, defaults).items():
        written_default, meaning = cells or (UNDESCRIBED, UNDESCRIBED)
        rows.append((f"`{name}`", defaults[name] or written_default, meaning))
    return _table(("Variable", "Default", "Meaning"), rows)


def _variables() -> dict[str, str]:
    """Each variable that the source names, with its default where that is a fixed number or switch."""
    defaults: dict[str, str] = {}
    of_providers = {provider.url_variable for provider in PROVIDERS.values()}
    for path in sorted(SOURCE.rglob("*.py")):
        text = path.read_text(encoding="utf-8")
        for name in re.findall(f'"({_VARIABLE.pattern})"', text):
            defaults.setdefault(name, "")
        if re.search(r"settings\.(?:number|switch)\(", text):
            module = ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
            defaults.update(_fixed_defaults(ast.parse(text), dict(vars(import_module(module)))))
    return {name: default for name, default in defaults.items() if name not in of_providers}


def _fixed_defaults(tree: ast.Module, names: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(attr="number" | "switch") as method, [variable], [first, *_]) if (
                ast.unparse(method.value).endswith("settings") and first.arg == "default"
            ):
                # A default that needs a local name depends on other settings, and the page says how.
                with suppress(NameError):
                    name, default = (eval(ast.unparse(each), names) for each in (variable, first.value))  # noqa: S307 - our own source
                    yield name, f"`{str(default).lower()}`"


def _commands(_: str) -> str:
    sections = []
    for name in COMMANDS:
        command = typer.main.get_command(build_app(name)).commands[name]
        sections.append(f"## {_usage(name, command)}\n\n{_summary(command)}")
        if items := [*_flags(command), *_subcommands("", command)]:
            sections.append("\n".join(items))
    return "\n\n".join(sections)


def _subcommands(prefix: str, group: Any) -> Iterator[str]:
    for name, command in getattr(group, "commands", {}).items():
        yield f"- `{_usage(prefix + name, command)}`: {_summary(command)}"
        yield from (f"  {flag}" for flag in _flags(command))
        yield from _subcommands(f"{prefix}{name} ", command)


def _usage(name: str, command: Any) -> str:
    words = [name]
    for each in command.params:
        if each.param_type_name == "argument":
            word = each.metavar or each.name.upper() + "..." * (each.nargs == -1)
            words.append(word if each.required or "[" in word else f"[{word}]")
        else:
            words += [f"[{flag}]" for flag in each.opts if flag in _COMMON_FLAGS]
    return " ".join(words)


def _summary(command: Any) -> str:
    return " ".join(command.help.partition("\n\n")[0].split())


def _flags(command: Any) -> Iterator[str]:
    for each in command.params:
        if each.param_type_name == "option" and not each.hidden and not {*each.opts} & {*_COMMON_FLAGS}:
            usage, _ = each.get_help_record(typer.Context(command))
            choices = re.search(r"<(\w+(?:\|\w+)+)>", usage)
            placeholder = choices[1] if choices else each.metavar or each.opts[0].lstrip("-").upper()
            value = "" if each.is_flag else f" {placeholder}"
            yield f"- `{', '.join([*each.opts, *each.secondary_opts])}{value}`: {each.help}"


def _audit_rules(_: str) -> str:
    sections = []
    for heading, section in catalogue.sections().items():
        sections.append(f"## {heading}")
        for severity in SEVERITIES:
            items = [
                f"- `{rule.id}`{' (security)' * (rule.category == 'security')}: {rule.title}. {rule.repair}"
                for rule in sorted(section, key=lambda rule: rule.id)
                if rule.severity == severity
            ]
            if items:
                sections += [f"**{severity.capitalize()}**", "\n".join(items)]
    return "\n\n".join(sections)


def _providers(_: str) -> str:
    rows = [
        (
            f"`{each.name}`",
            _listed(each.key_variables) or "none",
            f"`{each.url_variable}`",
            f"`{each.default_model}`" if each.default_model else "none",
            _listed((*each.newer_models, *each.suggested_models)),
        )
        for each in PROVIDERS.values()
    ]
    return _table(("Provider", "Key", "Base URL", "Default model", "Also suggested"), rows)


def _limits(_: str) -> str:
    rows = {
        "Characters in a plan": limits.MAX_PLAN_CHARS,
        "In a check's other texts, each, and in all its uncertainties": limits.MAX_TEXT_CHARS,
        "In a lesson's mistake or solution, or one uncertainty": limits.MAX_LESSON_CHARS,
        "In a rule": limits.MAX_RULE_CHARS,
        "In a session id, project, category or model id": limits.MAX_NAME_CHARS,
        "Uncertainties in one check": limits.MAX_LIST_ITEMS,
        "Rules of one owner in one scope": limits.MAX_RULES,
    }
    return _table(("What", "Limit"), [(what, f"{limit:,}") for what, limit in rows.items()])


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


_WRITERS: dict[str, Callable[[str], str]] = {
    "guards": partial(_signals, guards.SIGNAL_IDS),
    "rule-signals": partial(_signals, rules.SIGNAL_IDS),
    "patterns": partial(
        _signals, {*patterns.SIGNAL_IDS, patterns.REVIEW_REQUESTED} - {*tampering.IDS, *shortcuts.IDS}
    ),
    "tampering": partial(_signals, tampering.IDS),
    "shortcuts": partial(_signals, shortcuts.IDS),
    "stop-signals": partial(_signals, handover.SIGNAL_IDS - patterns.SIGNAL_IDS - {handover.RECEIPT}),
    "plan-signals": partial(_signals, plans.SIGNAL_IDS),
    "retired-signals": lambda _: _listed(sorted(RETIRED_IDS)),
    "settings": _settings,
    "limits": _limits,
    "commands": _commands,
    "audit-rules": _audit_rules,
    "providers": _providers,
}

if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(regenerated(path.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
