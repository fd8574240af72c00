"""Programs that are started with a list of words."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vibe_check.audit.source.flow.sinks import command_lines
from vibe_check.audit.source.flow.sinks.table import Kind, Row, Sink, options_of, read_table
from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.library import joined
from vibe_check.audit.source.resolver.values import (
    Closure,
    List,
    Record,
    Text,
    Unknown,
    Value,
    call_chain,
    is_tainted,
    known_text,
    outline,
)

_SCRIPT_FLAGS = frozenset({"-c", "-lc", "-ic", "/c", "-command", "-e"})
_SHELL_FLAGS = frozenset({"-lc", "-ic", "/c", "-command"})
_OWN_INTERPRETERS = {"sys.executable": "python", "process.execPath": "node"}
_COMMAND_WORD = re.compile(r"[a-z/][\w./-]* ")
_SHELL_VARIABLE = re.compile(r"shell|comspec", re.IGNORECASE)


def sinks_of(call: Invocation, row: Row) -> Iterator[Sink]:
    words = command_lines.words_of(call, _SCRIPT_FLAGS) if row.one_line else _words(call, row)
    shell = options_of(call).get("shell")
    if shell is True or isinstance(shell, Text) or known_text(shell) or _names_shell(shell):
        # Python hands the shell only the first word of a list.
        yield Sink("shell", List(words[:1] if call.frame.language == "python" else words))
    elif words:
        yield from _by_program(words)


def inherits_stdin(call: Invocation, row: Row) -> bool:
    options = options_of(call)
    streams = options.get("stdio")
    if (streams.items[0] if isinstance(streams, List) and streams.items else streams) == "inherit":
        return True
    is_redirected = any(link.name == "stdin" for link in call_chain(call.callee)) or any(
        options.get(name) is not None for name in ("stdin", "input", "**")
    )
    return row.inherits_stdin and not is_redirected


def _words(call: Invocation, row: Row) -> list[Value]:
    earlier = [link for link in call_chain(call.callee) if link.name in row.chain.split()]
    given = [value for link in earlier for value in link.args or ()]
    given += [call.keywords["args"]] if "args" in call.keywords else call.args[int(row.takes[0]) :]
    words: list[Value] = [row.program] if row.program else []
    for value in given:
        if isinstance(value, List):
            words += value.items
        elif not isinstance(value, Record | Closure):
            words.append(value)
    return words


def _by_program(words: Sequence[Value]) -> Iterator[Sink]:
    programs = read_table("programs")
    if _leads(words[0]) and isinstance(words[0], Unknown):
        yield Sink("program", words[0], remark="it is the program to run")
    names = [_name(word) for word in words]
    # An interpreter may come after a launcher, as in `docker exec box sh -c`.
    kind: Kind | None = "shell" if _names_shell(words[0]) else None
    for position, name in enumerate(names[:-1]):
        kind = programs["interpreters"].get(
            name, kind if name.startswith(("-", "/")) or not position else None
        )
        flag = outline(words[position]).lower()
        kind = "shell" if flag in _SHELL_FLAGS else kind
        if flag in _SCRIPT_FLAGS and kind:
            if position == 1 or names[0] in programs["interpreters"] or names[0] in ("sudo", "env"):
                yield Sink(kind, words[position + 1])
            return
    yield from _for_remote_shell(names, words)
    if option := programs["options"].get(names[0]):
        for word in _operands(words, programs["letters"].get(names[0], "")):
            yield Sink("option", word, remark=f"{names[0]} would take a value such as {option} for an option")


def _for_remote_shell(names: Sequence[str], words: Sequence[Value]) -> Iterator[Sink]:
    """A whole command is what a remote tool is for, so only one with an argument spliced in counts."""
    remark = f"{names[0]} hands it to a shell on the other side"
    if names[0] == "adb" and "shell" in names:
        line = joined(List(list(words[names.index("shell") + 1 :])), " ")
    else:
        line = words[-1] if names[0] == "ssh" else None
    if isinstance(line, Text) and _COMMAND_WORD.match(outline(line)):
        yield Sink("shell", line, remark=remark)


def _operands(words: Sequence[Value], letters: str) -> Iterator[Value]:
    """The arguments that start a word where an option may stand. `letters` are switches of this program."""
    switches = read_table("programs")["switches"]
    for before, word in pairwise(words):
        previous = outline(before)
        if previous in ("--", "--end-of-options"):
            return
        is_switch = previous in switches or (previous[1:] and set(previous[1:]) <= set(letters))
        is_value = previous.startswith("-") and "=" not in previous and not is_switch
        if not is_value and _leads(word):
            yield word.parts[0] if isinstance(word, Text) else word


def _leads(word: Value) -> bool:
    return is_tainted(word.parts[0] if isinstance(word, Text) else word)


def _name(word: Value) -> str:
    if isinstance(word, Unknown) and word.path in _OWN_INTERPRETERS:
        return _OWN_INTERPRETERS[word.path]
    text = known_text(word) or outline(word)
    return text if text.lower() in _SCRIPT_FLAGS else re.split(r"[/\\]", text)[-1].removesuffix(".exe")


def _names_shell(value: Value) -> bool:
    """True for the user's own shell, as the environment gives it."""
    if not isinstance(value, Unknown) or value.origin:
        return False
    return any(
        isinstance(name, str) and _SHELL_VARIABLE.fullmatch(name)
        for name in (value.name, *(value.args or ()))
    )
