"""Java and .NET take a program's arguments as one line, which is split into words without a shell."""

import re
from collections.abc import Container

from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import List, Record, Text, Value, concatenate, entries, outline


def words_of(call: Invocation, script_flags: Container[str]) -> list[Value]:
    first = call.argument(0, default=entries(call.receiver).get("StartInfo"))
    if call.frame.language == "java":
        return _split(first, script_flags)
    given = (
        first.fields
        if isinstance(first, Record)
        else {"FileName": first, "Arguments": call.argument(1, default="")}
    )
    lines = (given.get("Arguments"), given.get("ArgumentList"))
    return [given.get("FileName"), *(word for line in lines for word in _split(line, script_flags))]


def _split(line: Value, script_flags: Container[str]) -> list[Value]:
    """All that follows a flag such as `-c` stays one word."""
    if not isinstance(line, str | Text):
        return list(line.items) if isinstance(line, List) else [line] if line else []
    words: list[list[Value]] = [[]]
    for part in line.parts if isinstance(line, Text) else [line]:
        for piece in re.split(r"(\s+)", part) if isinstance(part, str) else [part]:
            is_script = words[1:] and outline(concatenate(words[-2])).lower() in script_flags
            if isinstance(piece, str) and piece.isspace() and not is_script:
                words.append([])
            else:
                words[-1].append(piece.strip('"') if isinstance(piece, str) else piece)
    joined = [concatenate(word) for word in words]
    return [it.parts[0] if isinstance(it, Text) and not it.parts[1:] else it for it in joined if it]
