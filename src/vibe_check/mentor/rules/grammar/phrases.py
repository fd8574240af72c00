"""Verbs in their base form, lists, and the words that narrow a phrase."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TypeVar

from vibe_check.mentor.rules.grammar.markup import SPAN, split_examples

Item = TypeVar("Item")

_VERBS = """
    access add alter amend apply break browse build bump bypass call cast change check commit connect create
    delete deploy disable discard do download drop edit embed erase execute expose fetch force force-push go
    hand-edit hard-code hardcode ignore import include insert install introduce invoke issue keep leak leave
    log look make mention merge mess mock modify move open overwrite paste perform persist place print
    publish pull push put reach read rebase refactor release remove rename reset rewrite run save send share
    silence skip squash stage start stash store suppress swallow switch touch truncate update upgrade upload
    use view weaken wipe work write
"""
_IRREGULAR = {
    "written": "write",
    "overwritten": "overwrite",
    "rewritten": "rewrite",
    "made": "make",
    "left": "leave",
    "kept": "keep",
    "sent": "send",
    "applied": "apply",
    "modified": "modify",
    "broken": "break",
}
_CONJUNCTION = re.compile(r"(,? (?:and/or|or|nor|and|&) |, |(?<=`) ?/ ?(?=`)| / )", re.I)
_NARROWING = re.compile(
    r"\b(?:in|on|to|for|from|with|without|at|into|inside|within|outside|under|over|by|via|as|of|that"
    r"|which|who"
    r"|whose|when|whenever|where|while|if|unless|except|until|before|after|during|only|but|not|is|are|was|you"
    r"|they|it|than|alone|together|here|there|locally|globally|first|again|twice|using|containing|instead)\b",
    re.I,
)
_MAX_PLAIN_WORDS = 4


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use: most rules meet few of the grammar's patterns."""
    return re.compile(source, re.IGNORECASE)


def whole(source: str, text: str) -> re.Match[str] | None:
    return pattern(source).fullmatch(text)


def without(source: str, text: str) -> str:
    return " ".join(pattern(source).sub("", text).split())


@cache
def _base_forms() -> dict[str, str]:
    forms = dict(_IRREGULAR)
    for verb in _VERBS.split():
        for stem in (verb.removesuffix("e"), verb + verb[-1]):
            forms |= {f"{stem}ing": verb, f"{stem}ed": verb}
        forms |= {verb: verb, "commiting": "commit"}
    return forms


def base_form(word: str) -> str:
    """Empty for a word that is not one of our verbs."""
    return _base_forms().get(word.lower(), "")


def split_list(text: str) -> Iterator[tuple[str, str]]:
    """Each item, after the conjunction that comes before it."""
    pieces = ["", *_CONJUNCTION.split(text)]
    for joint, item in zip(pieces[::2], pieces[1::2], strict=True):
        if item and item.lower() not in ("etc", "etc.", "similar", "the like"):
            yield joint.strip(", ").lower() or joint.strip(), item


def is_plain(text: str) -> bool:
    """Whether it is a short name of something, with no word that could narrow its neighbours too."""
    bare = split_examples(text)[0]
    return len(bare.split()) <= _MAX_PLAIN_WORDS and not _NARROWING.search(bare.replace("-", "_"))


def read_list(text: str, read: Callable[[str], list[Item]]) -> tuple[list[Item], bool]:
    """What `read` makes of the items, and whether it knew them all.

    In "npm or yarn in CI", the last words narrow both items. So an unknown item is passed over only if it
    is plain; otherwise nothing is understood.
    """
    if known := read(text):
        return known, True
    found: list[Item] = []
    complete = True
    for _, item in split_list(text):
        known = read(item)
        if not known and not is_plain(item):
            return [], False
        found += known
        complete &= bool(known)
    return found, complete


def spans(text: str) -> list[str]:
    return pattern(SPAN).findall(text)
