"""Values for parameters that name a file or a folder."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from vibe_check.audit.live.inputs.fields import singular_words
from vibe_check.audit.live.inputs.guesses import FRESH_NAME
from vibe_check.audit.live.inputs.known import KnownValues
from vibe_check.audit.live.inputs.scratch import Scratch
from vibe_check.audit.live.roles import Role

_WORKSPACE = frozenset({"repo", "repository", "root", "cwd", "workspace", "project", "workdir"})
_FOLDER = _WORKSPACE | {"dir", "directory", "folder"}
_PATH = frozenset({"path", "file", "filename", "filepath", "dir", "directory", "folder", "cwd", "workdir"})
_MAYBE_A_PATH = frozenset({"source", "src", "destination", "dest", "root"})
_OUTPUT = frozenset({"output", "out", "save", "destination", "dest", "export", "download"})
_MAKES_A_FILE = frozenset({"create", "new", "save"})
_PICTURES = frozenset({"image", "picture", "photo", "media"})
_EXTENSION = re.compile(r"(?<![\w/.)\]])\.[a-z]\w{1,4}\b")
_QUOTED_FILE = re.compile(r"\w(\.[a-z]\w{1,4})['\"`]")
_MAX_FILES = 3


@dataclass(frozen=True, slots=True)
class PathParameter:
    name: str
    tool: str
    extensions: tuple[str, ...]
    """Those that its refusals and descriptions name, the likeliest first."""
    usual_extension: str | None
    """What the server asked of another tool."""

    @property
    def wants_a_folder(self) -> bool:
        own, of_tool = set(singular_words(self.name)), set(singular_words(self.tool))
        if own & _FOLDER or own & {"file", "filename", "filepath"}:
            return bool(own & _FOLDER) and "file" not in own
        return bool(of_tool & (_FOLDER | {"list", "search", "find", "tree", "ls", "glob"}))

    def best_first(self, files: Iterable[str]) -> list[str]:
        words = singular_words(self.name)
        named = (".png",) if _PICTURES.intersection(words) else tuple(f".{word}" for word in words[:-1])
        wanted = (*self.extensions, *named)
        return sorted(dict.fromkeys(files), key=lambda path: not path.endswith(wanted))[:_MAX_FILES]


def is_a_path(name: str, tool: str, description: str) -> bool:
    words = singular_words(name)
    if not words:
        return False
    if words[-1] in _PATH or words[-2:] == ("file", "name"):
        return True
    return words[-1] in _MAYBE_A_PATH and ("file" in singular_words(tool) or "path" in description.lower())


def is_an_output(name: str) -> bool:
    return not _OUTPUT.isdisjoint(singular_words(name))


def extensions_in(text: str) -> list[str]:
    """As in "must end in .mscz", and in "e.g. 'q1.xlsx'"."""
    return [*_EXTENSION.findall(text), *_QUOTED_FILE.findall(text)]


def to_read(parameter: PathParameter, known: KnownValues, scratch: Scratch | None) -> Iterator[str]:
    made = scratch.made_files() if scratch else []
    folders = [*(os.path.dirname(path) for path in made[:1]), *known.directories[:3]]
    if parameter.wants_a_folder:
        yield from (*known.directories[:3], *folders[:1], *made[:1], ".", os.getcwd())
    yield from parameter.best_first([*made, *known.files])
    if scratch and not parameter.wants_a_folder:
        for folder in scratch.folders(known.directories):
            yield from parameter.best_first(scratch.samples_in(folder))[:1]
    yield from (*folders[:1], "README.md", os.path.abspath("README.md"))


def to_write(
    parameter: PathParameter, role: Role, served: Sequence[str], scratch: Scratch | None, *, is_alone: bool
) -> Iterator[str]:
    """Never a path that holds the user's data, except as the workspace of a tool that does not delete.

    `is_alone` says that the tool requires nothing else, so that what it creates is this file.
    """
    if not _WORKSPACE.isdisjoint(singular_words(parameter.name)) and role != Role.DELETES and served:
        yield from served[:2]
        return
    verbs = set(singular_words(parameter.tool))
    is_new = is_an_output(parameter.name) or (is_alone and not verbs.isdisjoint(_MAKES_A_FILE))
    fresh = f"{FRESH_NAME}-{'_'.join(singular_words(parameter.tool))}"
    if parameter.wants_a_folder:
        fresh = fresh if is_an_output(parameter.name) else FRESH_NAME
    else:
        fresh += next(iter(parameter.extensions), parameter.usual_extension or ".txt")
    if scratch is None:
        yield from (os.path.join(folder, _shared(fresh, parameter)) for folder in served[:2])
    else:
        for folder in scratch.folders(served):
            present = parameter.best_first([*scratch.made_files(), *scratch.samples_in(folder)])[:1]
            new = [os.path.join(folder, fresh)]
            if is_an_output(parameter.name) or parameter.wants_a_folder:
                yield from new
            elif is_new or (role == Role.CREATES and not scratch.made_files()):
                yield from (*new, *present)
            else:
                yield from (*present, *new)
    yield _shared(fresh, parameter)


def _shared(fresh: str, parameter: PathParameter) -> str:
    """Where the audit cannot see what was written, only a common name lets one tool find another's file."""
    return fresh if is_an_output(parameter.name) else FRESH_NAME + os.path.splitext(fresh)[1]
