"""Which files a `find` or `fd` picks, as globs, and what it does with them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.effects.options import names, parse_options
from vibe_check.mentor.paths import resolve

SOME_FILES = "?*"
"""Stands for a choice that a glob cannot express, such as by age. Unlike `*`, it is never "everything"."""
_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_NARROWING = names("""
    -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -size -user -group -perm -regex -iregex
""")


@dataclass(slots=True)
class Search:
    matches: tuple[str, ...] = ()
    deletes: bool = False
    runs: list[list[str]] = field(default_factory=list)
    """Commands in which `{}` stands for a match."""


@dataclass(slots=True)
class _Branch:
    """The tests between two `-o`."""

    name: str = ""
    path: str = ""
    narrowed: bool = False
    holds_nothing: bool = False
    prunes: bool = False
    acts: bool = False


def read_search(command: Command) -> Search:
    if command.program != "find":
        return _read_fd(command)
    args = [arg for arg in command.args if arg not in ("-H", "-L", "-P", "-E", "-x")]
    starts = list(takewhile(lambda arg: arg[:1] not in ("-", "(", "!"), args))
    search, branches, depth = Search(), [_Branch()], "**"
    words, negated = iter(args[len(starts) :]), False
    for word in words:
        if word in _RUNNERS:
            search.runs.append(list(takewhile(lambda arg: arg not in (";", "+"), words)))
        elif word in ("-o", "-or"):
            branches.append(_Branch())
        elif word == "-maxdepth":
            depth = "." if next(words, "") == "1" else depth
        elif word == "-delete":
            search.deletes = True
        else:
            _apply_test(branches[-1], word, words, negated=negated)
        branches[-1].acts |= word in (*_RUNNERS, "-delete", "-print", "-print0")
        negated = word in ("!", "-not")
    folders = [resolve(start, command.cwd) for start in starts or ["."]]
    live = [
        branch
        for branch in branches
        if not (branch.holds_nothing or (branch.prunes and not branch.acts and len(branches) > 1))
    ]
    search.matches = tuple(
        dict.fromkeys(_glob(folder, branch, depth) for folder in folders for branch in live)
    )
    return search


def _apply_test(branch: _Branch, test: str, words: Iterator[str], *, negated: bool) -> None:
    has_value = test in _NARROWING or test in ("-name", "-iname", "-path", "-ipath", "-wholename", "-type")
    value = next(words, "") if has_value else ""
    suffix = re.fullmatch(r"\.[*+]\\(\.\w+)\$?", value) if test.endswith("regex") else None
    if test == "-prune":
        branch.prunes = True
    elif suffix and not negated:
        branch.name = f"*{suffix[1]}"
    elif test == "-empty" or (test, value) in (("-type", "l"), ("-size", "0")):
        branch.holds_nothing = not negated
    elif test in _NARROWING or (negated and has_value):
        branch.narrowed = True
    elif test.endswith("name") and test != "-wholename":
        branch.name = value
    elif has_value and test != "-type":
        branch.path = value


def _glob(folder: str, branch: _Branch, depth: str) -> str:
    parts = [part for part in branch.path.split("/") if part not in ("", ".", "*")]
    if not (parts or branch.name or branch.narrowed):
        return folder if depth == "**" else resolve("*", folder)
    within = f"{'/'.join(parts)}/**" if parts else "."
    last = branch.name or ("." if parts else SOME_FILES)
    return resolve(f"{depth}/{within}/{last}".removesuffix("/**/."), folder)


def _read_fd(command: Command) -> Search:
    own = list(takewhile(lambda arg: arg not in ("-x", "-X", "--exec", "--exec-batch"), command.args))
    run = [arg for arg in command.args[len(own) + 1 :] if arg != ";"]
    options = parse_options(own, "-e --extension -t --type -E --exclude -d --max-depth")
    pattern = options.operands[0].strip("^$.").replace("\\", "") if options.operands else ""
    names = [f"*.{extension}" for extension in options.values("-e", "--extension")]
    names = names or [pattern if options.has("-g", "--glob") else f"*{pattern}*" if pattern else SOME_FILES]
    folders = [resolve(folder, command.cwd) for folder in options.operands[1:] or ["."]]
    matches = tuple(resolve(f"**/{name}", folder) for folder in folders for name in names)
    return Search(matches, runs=[run if "{}" in run else [*run, "{}"]] if run else [])
