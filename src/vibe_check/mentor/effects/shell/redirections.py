"""Where a statement's input comes from, and which files its output goes to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.effects.shell.state import Shell, Stream, joined
from vibe_check.mentor.effects.shell.syntax import HERE_STRING, HEREDOC, Script
from vibe_check.mentor.effects.shell.words import Expander, adjacent


@dataclass(slots=True)
class Redirections:
    stdin: Stream | None = None
    takes_output: bool = False
    arguments: list[str] = field(default_factory=list)
    """Words after a redirection, which belong to the command."""
    files: list[tuple[Kind, tuple[str, ...], bool]] = field(default_factory=list)
    """What happens to which paths, and whether standard output goes there."""

    def effects(self, output: Stream, source: str) -> Iterator[Effect]:
        for kind, paths, is_output in self.files:
            text = output.text if is_output else None
            # The shell empties the file before the command reads it, as in `sort list > list`.
            empties = is_output and (
                (not (text or "").strip() and text is not None) or paths[0] in output.paths
            )
            origins = output.paths if is_output else ()
            yield Effect(
                kind, source, paths, text=text or "", empties=empties, origins=origins, recursive=False
            )


def read_redirections(
    nodes: Iterable[Node], script: Script, expander: Expander, shell: Shell
) -> Redirections:
    found = Redirections()
    for node in nodes:
        target, *rest = list(adjacent(node.children_by_field_name("destination"))) or [[]]
        if not target:
            continue
        found.arguments += expander.words(piece for word in rest for piece in word)
        operator = script.between(node.start_byte, target[0].start_byte).strip()
        fed = len(expander.sources)
        word = expander.value(target)
        if "<" in operator:
            stdin = _input(word, script, expander, shell, fed)
            found.stdin = stdin
            if stdin.paths and word[:1] not in (HEREDOC, HERE_STRING):
                found.files.append((Kind.READ, stdin.paths, False))
        elif not (operator.endswith("&") and word.isdigit()):
            is_output = operator[0] in "1>&"
            found.takes_output |= is_output
            if paths := shell.view.paths([word], shell.cwd):
                found.files.append((Kind.EDIT if ">>" in operator else Kind.WRITE, paths, is_output))
    return found


def _input(word: str, script: Script, expander: Expander, shell: Shell, fed: int) -> Stream:
    """`fed` is how many substitutions there were before this redirection's own."""
    if word.startswith(HERE_STRING):
        text = word[1:] + "\n"
    elif word.startswith(HEREDOC) and word[1:].isdigit():
        heredoc = script.heredocs[int(word[1:])]
        text = expander.text(heredoc.body) if heredoc.expands else heredoc.body
    elif word.startswith("/dev/fd/"):
        return joined(expander.sources[fed:])
    else:
        return Stream(paths=shell.view.paths([word], shell.cwd))
    return replace(joined(expander.sources[fed:]), text=text, names=None)
