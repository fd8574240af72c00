"""Read Python, JavaScript and other one-liners for what they delete, write, run and send."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from vibe_check.mentor.effects.code.calls import TELLING_NAMES, Program
from vibe_check.mentor.effects.launch import Language, Launch
from vibe_check.mentor.effects.model import Effect
from vibe_check.mentor.effects.view import FileView
from vibe_check.mentor.paths import is_glob

MAX_SOURCE_CHARS = 200_000
_WORD = re.compile(r"\w+")


def read_code(launch: Launch, cwd: str, home: str, view: FileView) -> Iterator[Effect | Launch]:
    for found in _read(launch.source, launch.language, launch.path, tuple(launch.arguments), cwd, home):
        if isinstance(found, Effect) and any(map(is_glob, found.paths)):
            yield replace(found, paths=view.paths(found.paths, cwd))
        else:
            yield found


@lru_cache(maxsize=64)
def _read(
    source: str, language: Language, path: str, arguments: tuple[str, ...], cwd: str, home: str
) -> tuple[Effect | Launch, ...]:
    """Cached, as agents run the same script again and again."""
    launch = Launch(source, language, arguments=list(arguments), path=path)
    program = Program(launch, cwd, home)
    if language == "other":
        from vibe_check.mentor.effects.code.one_liners import scan

        scan(source, program)
    elif not TELLING_NAMES.isdisjoint(_WORD.findall(source)):
        from vibe_check.mentor.effects.code.evaluator import evaluate

        evaluate(launch, program)
    return tuple(program.findings())
