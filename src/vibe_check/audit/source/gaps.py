"""What a scan did not see, and the sentences that say so."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field

from vibe_check.audit.source.files import Tree
from vibe_check.audit.source.flow.behaviour import Act
from vibe_check.excerpts import counted, excerpt

_OTHER_LANGUAGES = {
    **dict.fromkeys((".cpp", ".cc", ".cxx", ".hpp"), "C++"),
    **dict.fromkeys((".ex", ".exs"), "Elixir"),
    ".kt": "Kotlin",
    ".scala": "Scala",
    ".groovy": "Groovy",
    ".clj": "Clojure",
    ".fs": "F#",
    ".vb": "Visual Basic",
    ".rb": "Ruby",
    ".php": "PHP",
    ".swift": "Swift",
    ".dart": "Dart",
    ".c": "C",
    ".zig": "Zig",
    ".lua": "Lua",
    ".hs": "Haskell",
    ".ml": "OCaml",
    ".erl": "Erlang",
    ".pl": "Perl",
    ".jl": "Julia",
    ".R": "R",
    ".nim": "Nim",
    ".pas": "Pascal",
    ".el": "Emacs Lisp",
}
_MENTIONS_MCP = re.compile(r"mcp|modelcontextprotocol|tools/list", re.IGNORECASE)
_LOSSES_NAMED = 5


@dataclass(slots=True)
class Gaps:
    tree: Tree
    generated: list[str] = field(default_factory=list)
    without_handler: list[str] = field(default_factory=list)
    losses: dict[Act, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The tools whose arguments were lost at each place."""
    unparsed_tools: list[str] = field(default_factory=list)
    """The files in which text that could not be parsed mentions a tool."""
    _languages: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def see_other_file(self, path: str) -> None:
        language = _OTHER_LANGUAGES.get(posixpath.splitext(path)[1])
        is_packaging = "Formula" in path.split("/")
        if (
            language
            and not is_packaging
            and (self.tree.is_one_file or _MENTIONS_MCP.search(self.tree.text(path)))
        ):
            self._languages[language].append(path)
            self.tree.unread.add(path)

    def other_languages(self) -> list[str]:
        return [
            f"{language} is not read, so {_listed(paths)} went unchecked; audit the running server."
            for language, paths in sorted(self._languages.items())
        ]

    def notes(self) -> list[str]:
        notes = self.other_languages()
        if names := self.without_handler:
            count = counted(len(names), "tool")
            notes.append(f"No handler was read for {count}, so no body was checked: {_listed(names)}")
        commonest = sorted(self.losses.items(), key=lambda loss: -len(loss[1]))
        for act, tools in commonest[:_LOSSES_NAMED]:
            place = f"{excerpt(act.place.file.path, 200)}:{act.place.line}"
            notes.append(f"A flow was lost at {place} ({excerpt(act.what)}): {_listed(tools)}")
        if rest := commonest[_LOSSES_NAMED:]:
            notes.append(f"Flows were lost at {counted(len(rest), 'other place')}.")
        if paths := self.generated:
            notes.append(f"Skipped {counted(len(paths), 'generated file')}: {_listed(paths)}")
        return notes


def _listed(names: list[str]) -> str:
    return excerpt(", ".join(names), 200)
