"""The effects of a patch, in the `apply_patch` format or as a unified diff."""

import re
from collections.abc import Iterator

from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.paths import resolve

_FILE_HEADER = re.compile(r"^\*\*\* (Add|Update|Delete) File: *(\S.*)$", re.MULTILINE)
_MOVE_HEADER = re.compile(r"^\*\*\* Move to: *(\S.*)$", re.MULTILINE)
_DIFF_HEADER = re.compile(r"^--- (?:a/)?([^\t\r\n]+).*\n\+\+\+ (?:b/)?([^\t\r\n]+).*$", re.MULTILINE)
_KINDS = {"Add": Kind.WRITE, "Update": Kind.EDIT, "Delete": Kind.DELETE}


def patch_effects(patch: str, cwd: str) -> Iterator[Effect]:
    sections = _FILE_HEADER.split(patch)
    if len(sections) == 1:
        sections = _DIFF_HEADER.split(patch)
        for index in range(1, len(sections), 3):
            old, new = sections[index : index + 2]
            verb = "Add" if old == "/dev/null" else "Delete" if new == "/dev/null" else "Update"
            sections[index : index + 2] = verb, old if verb == "Delete" else new
    added_names = {
        name.strip() for verb, name in zip(sections[1::3], sections[2::3], strict=True) if verb == "Add"
    }
    for verb, name, body in zip(sections[1::3], sections[2::3], sections[3::3], strict=True):
        if verb == "Delete" and name.strip() in added_names:
            continue  # This is how a patch writes a file anew.
        paths, source = (resolve(name.strip(), cwd),), f"patch: {verb.lower()} {name.strip()}"
        added = "".join(line[1:] + "\n" for line in body.splitlines() if line.startswith("+"))
        yield Effect(_KINDS[verb], source, paths, text=added, recursive=False)
        if moved := _MOVE_HEADER.search(body):
            yield Effect(Kind.MOVE, source, paths, target=resolve(moved[1].strip(), cwd))
