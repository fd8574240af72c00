"""Ruby, Perl and PHP, for which we carry no grammar: only calls on a literal string are found."""

import re

from vibe_check.mentor.effects.code.calls import Call, Program

_STRING = r"""(?:'[^']*'|"(?:[^"\\]|\\.)*")"""
# A string that stands alone is matched too, so that what it holds is passed over.
_TOKEN = re.compile(
    rf"""(?<![\w.])(?:(?P<module>\w+)(?:\.|::))?(?P<name>\w+)[ ]?[(\[ ]{{1,3}}
         (?P<arguments>{_STRING}(?:,[ ]*{_STRING})*)
       | `(?P<backticks>[^`]*)` | (?:%x|\bqx)[({{](?P<quoted>[^)}}]*) | {_STRING}""",
    re.VERBOSE,
)


def scan(source: str, program: Program) -> None:
    for token in _TOKEN.finditer(source[:20_000]):
        if command := token["backticks"] or token["quoted"]:
            program.call(Call("kernel", "system", token[0], [command]))
        elif token["name"]:
            strings = [string[1:-1] for string in re.findall(_STRING, token["arguments"])]
            is_argv = token["name"] in ("system", "exec") and len(strings) > 1
            text = token[0] + ")" * ("(" in token[0])
            program.call(
                Call(token["module"] or "os", token["name"], text, [strings] if is_argv else [*strings])
            )
