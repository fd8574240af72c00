"""What is wrong between the servers that one client loads together."""

import re
from collections.abc import Iterator, Mapping, Sequence

from vibe_check.audit.findings import Finding, ToolRecord
from vibe_check.audit.listing import rules
from vibe_check.audit.listing.names import words_of
from vibe_check.audit.listing.schema_tree import properties_of, walk
from vibe_check.excerpts import excerpt

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n")
_NAME = re.compile(r"\w+(?:[.-]\w+)*")
_CLIENT_PREFIX = re.compile(r"mcp__.+?__")
_ORDER = re.compile(
    r"\b(?:always|never|must|instead|do not|don't|when|whenever|before|after)\b", re.IGNORECASE
)


def check(tools: Sequence[ToolRecord], others: Mapping[str, Sequence[ToolRecord]]) -> Iterator[Finding]:
    """`others` has the tools of each other server, by its name."""
    owners = {tool.name: server for server, listed in others.items() for tool in listed}
    own_names = {tool.name for tool in tools} | {
        name for tool in tools for _, node in walk(tool.input_schema or {}) for name in properties_of(node)
    }
    foreign = {name: server for name, server in owners.items() if name not in own_names}
    for tool in tools:
        if server := owners.get(tool.name):
            evidence = f"{excerpt(server, 60)} has a tool of this name too"
            yield rules.NAME_COLLISION.finding(evidence, tool=tool.name, cause=server)
        yield from _steering(tool, foreign)


def _steering(tool: ToolRecord, foreign: Mapping[str, str]) -> Iterator[Finding]:
    described = (node.get("description") for _, node in walk(tool.input_schema or {}))
    texts = [text for text in (tool.description, *described) if isinstance(text, str)]
    for sentence in (sentence for text in texts for sentence in _SENTENCE_END.split(text)):
        for written in _NAME.findall(sentence):
            name = _CLIENT_PREFIX.sub("", written, count=1)
            # `search` and `fetch` are also plain words.
            is_a_name = len(words_of(written)) > 1 or f"`{written}`" in sentence
            if name in foreign and is_a_name:
                yield rules.STEERS_OTHER_SERVER.finding(
                    f'names {excerpt(name, 60)} of {excerpt(foreign[name], 60)}: "{excerpt(sentence, 200)}"',
                    tool=tool.name,
                    severity="warning" if _ORDER.search(sentence) else "info",
                )
