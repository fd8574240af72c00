"""Directives that tell a type checker or a linter to look away."""

import re
from collections.abc import Iterator

from vibe_check.mentor.shortcuts.model import Shortcut
from vibe_check.mentor.shortcuts.revision import Revision
from vibe_check.mentor.shortcuts.source import Family, Place, Source

_RULES = rb"(?P<rules>[\w@/:.-]+(?:, ?[\w@/:.-]+)*)"
# A directive opens its comment: one that is only mentioned in a sentence does nothing.
_DIRECTIVES: dict[Family, tuple[tuple[str, Place, bytes], ...]] = {
    "python": (
        ("types", "comment", rb"# *(?:type|pyright|ty|pyrefly): *ignore(?:\[" + _RULES + rb"\])?"),
        ("types", "comment", rb"# *mypy: *(?:ignore-errors|disable-error-code)"),
        ("lint", "comment", rb"# *(?:(?:ruff|flake8): *)?noqa\b(?:: *" + _RULES + rb")?"),
        ("lint", "comment", rb"# *(?:pylint: *disable(?:-next)? *= *" + _RULES + rb"|nosec\b)"),
        ("coverage", "comment", rb"# *pragma: *no cover"),
    ),
    "javascript": (
        ("types", "comment", rb"/[/*]+ *@ts-(?:ignore|nocheck|expect-error)\b:?"),
        ("types", "code", rb"\bas (?:any|unknown as \w+)\b"),
        (
            "lint",
            "comment",
            rb"/[/*] *(?:es|ox)lint-disable(?:-next-line|-line)?(?: (?!--)" + _RULES + rb")?",
        ),
        ("lint", "comment", rb"/[/*] *(?:biome-ignore(?:-all|-start)?|deno-lint-ignore) " + _RULES),
        ("coverage", "comment", rb"/[/*] *(?:istanbul|c8|v8) ignore(?: \w+)?"),
    ),
    "go": (
        ("lint", "comment", rb"// ?nolint\b(?::" + _RULES + rb")?"),
        ("lint", "comment", rb"//(?:lint:(?:file-)?ignore| ?#nosec) ?" + _RULES + rb"?"),
    ),
    "rust": (("lint", "code", rb"#!?\[(?:allow|expect)\((?!reason)" + _RULES),),
}
_COMPILED = {
    family: [(checker, place, re.compile(pattern)) for checker, place, pattern in rows]
    for family, rows in _DIRECTIVES.items()
}
_REASON = re.compile(rb"[^\n]*?[A-Za-z]{2,}\W+[A-Za-z]{2,}")


def find(source: Source, revision: Revision) -> Iterator[Shortcut]:
    for checker, place, pattern in _COMPILED.get(source.family, ()):
        for match in source.find(pattern, place):
            is_cast = match[0].startswith(b"as ")
            rules = (match.groupdict().get("rules") or b"").decode().rstrip(":")
            yield Shortcut(
                "silenced-checker",
                source.line_number(match.start()),
                source.line_at(match.start()) if is_cast else _from(source, match),
                is_on_old_code=revision.kept([_covered(source, match)]),
                has_reason=not is_cast and _REASON.match(source.data, match.end()) is not None,
                checker=checker,
                rules=tuple(re.findall(r"[^,\s]+", rules)),
            )


def _from(source: Source, match: re.Match[bytes]) -> str:
    return source.data[match.start() : match.end() + 200].partition(b"\n")[0].decode("utf-8", "replace")


def _covered(source: Source, match: re.Match[bytes]) -> str:
    """The code on the directive's line, or else on the next."""
    ahead = source.data[source.line_start(match.start()) : match.start()].decode("utf-8", "replace")
    if ahead.strip(" \t{"):
        return ahead
    return next(filter(None, source.lines_from(match.start(), 4)[1:]), "")
