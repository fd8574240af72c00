"""Values for parameters that name a file or a folder."""

import os
import re

from vibe_check.audit.listing.annotations import deleting_word
from vibe_check.audit.live.inputs.guesses import FRESH_NAME
from vibe_check.audit.live.inputs.known import KnownValues, singular_words

_WORKSPACE = frozenset({"repo", "repository", "root", "cwd", "workspace", "project", "workdir"})
_FOLDER = _WORKSPACE | {"dir", "directory", "folder"}
_PATH = frozenset({"path", "file", "filename", "filepath", "dir", "directory", "folder", "cwd", "workdir"})
_MAYBE_A_PATH = frozenset({"source", "src", "destination", "dest", "root"})
_OUTPUT = frozenset({"output", "out", "save", "destination", "dest", "export", "download"})
_EXTENSION = re.compile(r"(?<![\w/])\.(?!\d)[a-z]\w{1,4}\b")


def is_a_path(name: str, tool: str, description: str) -> bool:
    words = singular_words(name)
    if not words:
        return False
    if words[-1] in _PATH or words[-2:] == ("file", "name"):
        return True
    return words[-1] in _MAYBE_A_PATH and ("file" in singular_words(tool) or "path" in description.lower())


def is_an_output(name: str) -> bool:
    return not _OUTPUT.isdisjoint(singular_words(name))


def to_read(name: str, tool: str, description: str, known: KnownValues) -> list[str]:
    extensions = tuple(_EXTENSION.findall(description))
    files = sorted(known.files, key=lambda path: not path.endswith(extensions))[:3]
    folders = known.directories[:3]
    if _wants_a_folder(name, tool):
        return [*folders, ".", os.getcwd(), *files]
    return [*files, *folders[:1], "README.md", os.path.abspath("README.md")]


def to_write(name: str, tool: str, description: str, known: KnownValues) -> list[str]:
    """Never a path that holds the user's data, except as the workspace of a tool that does not delete."""
    if not _WORKSPACE.isdisjoint(singular_words(name)) and not deleting_word(tool) and known.directories:
        return known.directories[:2]
    extension = next(iter(_EXTENSION.findall(description)), ".txt")
    fresh = FRESH_NAME + ("-output" if is_an_output(name) else "")
    fresh += "" if _wants_a_folder(name, tool) else extension
    return [*(os.path.join(folder, fresh) for folder in known.directories[:2]), fresh]


def _wants_a_folder(name: str, tool: str) -> bool:
    own, of_tool = set(singular_words(name)), set(singular_words(tool))
    if own & _FOLDER or own & {"file", "filename", "filepath"}:
        return bool(own & _FOLDER) and "file" not in own
    return bool(of_tool & (_FOLDER | {"list", "search", "find", "tree", "ls", "glob"}))
