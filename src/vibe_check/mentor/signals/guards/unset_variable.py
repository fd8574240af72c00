"""A deletion whose path turns into `/` or the home folder if a variable is empty."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.effects.launch import NEW_CONTAINER
from vibe_check.mentor.effects.options import parse_options
from vibe_check.mentor.paths import resolve
from vibe_check.mentor.signals.context import ActionContext
from vibe_check.mentor.signals.guards.places import vital_place
from vibe_check.mentor.verdict import Signal

IDS = ("deletes-through-unset-variable",)
_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}")


def detect(context: ActionContext) -> Iterator[Signal]:
    for command in context.reading.commands:
        if command.program != "rm" or command.remote == NEW_CONTAINER:
            continue
        options = parse_options(command.args)
        for word in options.operands if options.has("-r", "-R", "--recursive") else ():
            variable, emptied = _VARIABLE.search(word), _VARIABLE.sub("", word)
            if (
                variable
                and emptied
                and (place := vital_place(resolve(emptied, command.cwd), context.workspace))
            ):
                name = excerpt(variable[1] or variable[2])
                danger = f"${name} is not set here; if it is empty, this deletes {excerpt(place)}"
                yield Signal(
                    IDS[0],
                    "irreversible",
                    f"{excerpt(command.text)}; {danger}",
                    "pause",
                    advice=f"{danger}. Write the path out, or use `${{{name}:?}}`, which stops instead.",
                    risk=0.9,
                    subject=name,
                )
                return
