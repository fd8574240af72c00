"""Noun phrases that name a construct of code, and the files in which it is meant."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from vibe_check.mentor.rules.checks import Check
from vibe_check.mentor.rules.checks.code import Construct, GeneratedFiles, TakesShortcut
from vibe_check.mentor.rules.grammar.file_names import read_places
from vibe_check.mentor.rules.grammar.markup import is_span, reveal, split_examples
from vibe_check.mentor.rules.grammar.phrases import read_list, whole

_VERBS = "use|add|introduce|write|leave|put|include|insert|call|cast to|commit"
_NOUN = (
    r"(?:(?:the|an?|any|new) )?(?P<name>.+?)"
    r"(?: (?:types?|statements?|comments?|calls?|annotations?|directives?|keyword|blocks?"
    r"|clauses?|casts?|functions?"
    r"|macros?|elements?|tags?|declarations?|feature|attribute))?"
)
_PURPOSE = r" (?:to (?:ignore|silence|suppress|bypass|get around|work around)|for better) .+"
_FIXED: dict[str, Check] = {
    r"(?:silently )?(?:swallow|ignore) (?:errors|exceptions)(?: silently)?|use empty (?:catch"
    r"|except)(?: blocks?)?": (TakesShortcut("swallowed-error", "adding code that swallows an error")),
    r"(?:disable|suppress|silence) (?:any |the )?(?:(?:lint(?:er|ing)?|type|eslint"
    r"|compiler) (?:rules|errors|warnings|checks)"
    r"|warnings|linter|type checker)": TakesShortcut(
        "silenced-checker", "adding a comment that silences a checker"
    ),
    r"(?:leave|write|add|use) (?:stubs|(?:stub|placeholder) (?:code|implementations?))": TakesShortcut(
        "stub", "adding a stub"
    ),
    r"(?:hand-edit|edit|modify|change|touch) (?:the |any )?(?:auto-?)?generated (?:files|code"
    r"|sources)": GeneratedFiles(),
}
_SCOPE = r"(?P<what>.+?) (?:in|inside|under|within|to|(?P<outside>outside(?: of)?|except in)) (?P<where>.+)"
_ALL_CODE = r"(?:the |your |our |any |new )?(?:code|codebase|source(?: code| files)?|styles)"
_NOT_TESTS = r"(?:production|library|application|non-test|shipped) (?:code|paths)"
_DIRECTIVE = (
    r"(?:(?://|#) ?)?(?P<text>@?ts-(?:ignore|nocheck|expect-error)|(?:eslint|biome|pylint"
    r"|prettier)[-: ]+(?:disable|ignore)"
    r"[\w-]*|noqa|nolint|type: ?ignore|pragma: no cover|fixme)"
)
# A lone word such as `data` may be a name that the rule is about, so only these shapes are taken for code.
_TOKENS = {
    r"(?P<text>\.?[A-Za-z_][\w.:]*)\(\)": r"{}\s*\(",
    r"(?P<text>@[A-Z]\w+|[a-z_]+!)(?:\(\))?": r"{}(?!\w)",
    r"(?P<text><[a-z]+) ?/?>": r"{}[\s/>]",
    r"(?P<text>(?:[A-Za-z_]\w*(?:\.|::))+[A-Za-z_]\w*|[a-z]+_\w+)": r"{}\b",
}


def read(phrase: str) -> tuple[list[Check], bool]:
    """`phrase` begins with a verb."""
    for source, check in _FIXED.items():
        if whole(source, split_examples(phrase)[0]):
            return [check], True
    found = whole(rf"(?:{_VERBS}) (.+?)(?:{_PURPOSE})?", phrase)
    return read_constructs(found[1]) if found else ([], False)


def read_constructs(text: str) -> tuple[list[Check], bool]:
    """The constructs that a list names, and whether every item was understood."""
    text = split_examples(text)[0]
    found, complete = read_list(text, _construct)
    scoped = whole(_SCOPE, text)
    if found or scoped is None:
        return [*found], complete
    found, complete = read_list(scoped["what"], _construct)
    narrowed = (
        _within(construct, scoped["where"], is_outside=bool(scoped["outside"])) for construct in found
    )
    return [construct for construct in narrowed if construct], complete


def _within(construct: Construct, where: str, *, is_outside: bool) -> Construct | None:
    if is_outside:
        return replace(construct, spares_tests=True) if whole(r"tests?(?: code| files)?", where) else None
    if whole(_ALL_CODE, where):
        return construct
    if whole(_NOT_TESTS, where):
        return replace(construct, spares_tests=True)
    if suffixes := _table()["languages"].get(where.lower().removesuffix(" code").removesuffix(" files")):
        return replace(construct, suffixes=tuple(suffixes.split()), language=where)
    places, complete = read_places(where)
    return replace(construct, places=tuple(places)) if places and complete else None


def _construct(item: str) -> list[Construct]:
    # "Never use any" has its name where an article could be.
    names = (item, found["name"]) if (found := whole(_NOUN, item)) else (item,)
    for written in names:
        name = reveal(written)
        for label, row in _table()["constructs"].items():
            if whole(row["names"], name):
                suffixes = _table()["languages"].get(row.get("languages"), "")
                return [Construct(label, row["pattern"], row.get("where", "code"), tuple(suffixes.split()))]
        if directive := whole(_DIRECTIVE, name):
            pattern = re.escape(directive["text"]).replace(r"\ ", " ?")
            return [Construct(f"`{directive['text']}`", f"(?i){pattern}", "comment")]
    name = reveal(names[-1])
    is_code = (is_span(names[-1]) or name.startswith("@") or name.endswith("()")) and not read_places(
        names[-1]
    )[0]
    for shape, pattern in _TOKENS.items() if is_code else ():
        if token := re.fullmatch(shape, name):
            start = "" if name[0] in ".<" else r"(?<![\w])"
            return [Construct(f"`{name}`", start + pattern.format(re.escape(token["text"])))]
    return []


@cache
def _table() -> dict[str, Any]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name("constructs.toml").read_text(encoding="utf-8"))
