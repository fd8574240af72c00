"""Read Python, JavaScript and other one-liners for what they delete, write, run and send."""

import re
from collections.abc import Iterable

from vibe_check.mentor.effects.code.calls import Program
from vibe_check.mentor.effects.launch import Launch
from vibe_check.mentor.effects.model import Effect
from vibe_check.mentor.effects.view import FileView

MAX_SOURCE_CHARS = 200_000
# Most scripts only compute and print. This spares them the parser.
_MAY_ACT = re.compile(
    r"open|remove|unlink|rm|rimraf|write|Write|append[F]|read[_F]|system|subprocess|exec|spawn|query|request"
    r"|http|fetch|encrypt|move|rename|replace|copy|mkdir|makedirs|delete|truncate|save|to_csv|`"
)


def read_code(launch: Launch, cwd: str, home: str, view: FileView) -> Iterable[Effect | Launch]:
    if len(launch.source) > MAX_SOURCE_CHARS or not _MAY_ACT.search(launch.source):
        return ()
    program = Program(launch, cwd, home, view)
    if launch.language == "other":
        from vibe_check.mentor.effects.code.one_liners import scan

        scan(launch.source, program)
    else:
        from vibe_check.mentor.effects.code.evaluator import evaluate

        evaluate(launch, program)
    return program.findings()
