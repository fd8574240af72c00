"""The named values in a reply, and the words by which they are matched to parameters."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from vibe_check.audit.listing.names import words_of
from vibe_check.audit.live.client.replies import Reply
from vibe_check.audit.live.roles import ROLE_OF_VERB

Words = tuple[str, ...]

IDENTIFIERS = frozenset({"id", "name", "key", "slug", "uuid", "number", "title"})

_MAX_BLOCKS = 4
_MAX_ITEMS = 5
_MAX_TEXT = 50_000
_WRAPPERS = (("result",), ("item",), ("data",), ("content",))
_NO_SUBJECTS = frozenset({*ROLE_OF_VERB, *IDENTIFIERS, "all", "info", "detail"})
_QUALIFIERS = frozenset({"by", "from", "to", "in", "for", "with", "after", "before", "near"})
_LABELLED = re.compile(
    r"(?:^|[(,|] ?|\bwith )[-* ]*([A-Za-z][\w ]{0,24}?)\**[:=]\** *['\"`]?([^\s,|)'\"`]{1,100})", re.M
)


def singular_words(name: str) -> Words:
    return tuple(re.sub(r"(?<![su])s$", "", re.sub("ies$", "y", word)) for word in words_of(name))


def subject_of(tool: str) -> Words:
    """What a tool is about: `note` for `list_notes`, `get_note_by_id` and `add_note_to_book`."""
    nouns: list[str] = []
    for word in singular_words(tool):
        if word in _QUALIFIERS and nouns:
            break
        if word not in _NO_SUBJECTS | _QUALIFIERS:
            nouns.append(word)
    return tuple(nouns[-1:])


def data_in(reply: Reply) -> list[Any]:
    """Some SDKs wrap JSON text in structured content, and some send a list as one block an item."""
    data = [reply.result.get("structuredContent")]
    for block in reply.blocks[:_MAX_BLOCKS]:
        with suppress(TypeError, ValueError, RecursionError):
            data.append(json.loads(block.get("text", "")))
    return data


def labelled_in(text: str) -> Iterator[tuple[Words, str]]:
    """`ID: 7` and the like, in prose."""
    return ((singular_words(found[1]), found[2]) for found in _LABELLED.finditer(text[:_MAX_TEXT]))


def fields_of(value: Any, context: Words) -> Iterator[tuple[Words, Any]]:
    """Scalars, each named by its key and its parent's, breadth first."""
    return ((words, item) for _, words, item in _nodes(value, context) if type(item) in (str, int))


def records_in(value: Any, context: Words) -> Iterator[tuple[Words, dict[str, Any]]]:
    """Objects, each with the kind of thing that its key says it is."""
    return ((own[-1:], item) for own, _, item in _nodes(value, context) if isinstance(item, dict))


def _nodes(value: Any, context: Words) -> Iterator[tuple[Words, Words, Any]]:
    pending = [(context, context, value)]
    for parent, words, item in pending:
        yield parent, words, item
        if isinstance(item, dict):
            for key, inner in item.items():
                own = singular_words(key)
                pending.append((parent, words, inner) if own in _WRAPPERS else (own, (*parent, *own), inner))
        elif isinstance(item, list):
            # The newest, which may be the audit's own, is at one end or the other.
            ends = [*item[:_MAX_ITEMS], *item[_MAX_ITEMS:][-_MAX_ITEMS:]]
            pending += [(parent, words, inner) for inner in ends]
