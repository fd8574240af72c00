"""Our hooks in a client that takes a script instead of a list of commands. The file is ours alone."""

import json
import re
from pathlib import Path

from vibe_check.clients.config.files import ConfigFile
from vibe_check.clients.config.hook_lines import is_our_hook
from vibe_check.errors import InputError

_LINE = re.compile(r'^const LINE = ("(?:[^"\\\n]|\\["\\]|\\u[0-9a-f]{4})*");?\r?$', re.MULTILINE)


class HookScript:
    def __init__(self, template: Path, file: ConfigFile) -> None:
        self.file = file
        self._template = template

    def lines(self) -> set[str]:
        return set(filter(is_our_hook, map(json.loads, _LINE.findall(self.file.text))))

    def why_idle(self) -> str | None:
        return None

    def why_outdated(self) -> str | None:
        is_current = any(self.file.text == self._script(line) for line in self.lines())
        return None if is_current else f"{self.file.path} is not this version's script"

    def write(self, line: str) -> None:
        if self.file.text.strip() and not self.lines():
            raise InputError(f"{self.file.path} was not written by this installer. Nothing was changed.")
        self.file.replace_text(self._script(line))

    def remove(self) -> None:
        self.file.replace_text("")

    def _script(self, line: str) -> str:
        return self._template.read_text(encoding="utf-8").replace('"HOOK_LINE"', json.dumps(line))
