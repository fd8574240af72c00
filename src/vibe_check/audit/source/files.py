"""Which files are the server, and reading them safely."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from vibe_check.audit.source.options import SourceOptions
from vibe_check.errors import InputError
from vibe_check.excerpts import excerpt

MAX_FILE_BYTES = 2_000_000
MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(?:py|cfg)|(?:package|deno)\.json|go\.mod|Cargo\.toml"
    r"|pom\.xml|build\.gradle(?:\.kts)?|jbang-catalog\.json|Directory\.Packages\.props|.*\.csproj"
)

_TEST_FOLDER = re.compile(
    r"_*(?:\w+[-_])?(?:tests?|e2e)_*|__mocks__|testing|(?:.*\.\w*)?Tests?|.*\.tests?|(?i:(?:unit|integration)tests)"
)
_TEST_FILE = re.compile(
    r"(?:test_.*|.*_test|conftest|tests?)\.py|.*_test\.go|(?:tests?|.*_tests?)\.rs"
    r"|(?:.*\.(?:test|spec)|tests?)\.[cm]?[jt]sx?|test[-_].*\.[cm]?js"
)
_FOREIGN_FOLDER = re.compile(
    r"\..*|_*(?:fixtures?|examples?|samples?|mocks?|vendor(?:ed)?|generated|snapshots|pycache)_*|testdata"
    r"|test[-_]?(?:[uU]tils?|[hH]elpers?|[sS]upport|fixtures|resources)|third[-_]party|node_modules|site-packages|dist|.*\.egg-info"
)
# Deeper down, these are as likely to be part of the server: `src/tools/build/`.
_FOREIGN_BESIDE_MANIFEST = re.compile(
    r"scripts?|docs?|build|out|target|bench(?:es|marks?)?|demos?|evals?|spec|coverage|obj|buildSrc"
)
_FOREIGN_FILE = re.compile(
    r".*(?:\.d\.[cm]?ts|[.-](?:min|bundle)\.[cm]?js|_pb2\w*\.py|\.pb\.go|\.(?:gen|generated)\.\w+)"
)

_Ignores = Sequence[tuple[str, str, GitIgnoreSpec]]
"""Patterns, with what to cut from the front of a path and what to put there before matching."""


@dataclass(slots=True)
class Tree:
    root: Path
    files: list[str] = field(default_factory=list)
    """The server's files, sorted, from `root`."""
    others: list[str] = field(default_factory=list)
    """Documentation folders, whose code is not the server."""
    tests: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    """What was excluded or skipped, whole or in part."""
    is_one_file: bool = False

    def skip(self, path: str, reason: str, *, in_part: bool = False) -> None:
        self.unread.add(path)
        self.notes.append(f"Skipped {'part of ' * in_part}{excerpt(path, 200)}: {reason}.")

    def read(self, path: str) -> bytes | None:
        """Valid UTF-8, or None with a note."""
        try:
            if (self.root / path).stat().st_size > MAX_FILE_BYTES:
                self.skip(path, f"it is larger than {MAX_FILE_BYTES // 1_000_000} MB")
                return None
            data = (self.root / path).read_bytes()
            data.decode()
        except OSError as error:
            self.skip(path, error.strerror or "it cannot be read")
        except UnicodeDecodeError:
            self.skip(path, "it is not UTF-8 text")
        else:
            if b"\0" not in data:
                return data
            self.skip(path, "it is binary")
        return None

    def text(self, path: str) -> str:
        return (self.read(path) or b"").decode("utf-8-sig")


def walk(path: Path, options: SourceOptions) -> Tree:
    if not path.is_dir():
        if not path.is_file():
            raise InputError(f"{path}: no such file or folder")
        return Tree(path.absolute().parent, [path.name], is_one_file=True)
    tree = Tree(path.resolve())
    try:
        excluded = GitIgnoreSpec.from_lines(options.exclude)
    except (ValueError, re.error) as error:
        raise InputError(f"exclude: {error}") from error
    pending: list[tuple[str, _Ignores, list[str]]] = [("", _inherited_ignores(tree.root), tree.files)]
    while pending:
        pending += _read_folder(tree, excluded, *pending.pop())
    for found in (tree.files, tree.others, tree.tests, tree.notes):
        found.sort()
    return tree


def repository_above(root: Path) -> list[Path]:
    """The folders above `root`, up to that of its git repository; none if it is not inside one."""
    folders = [root, *root.parents]
    top = next((place for place, folder in enumerate(folders) if os.path.exists(folder / ".git")), 0)
    return folders[1 : top + 1]


def _inherited_ignores(root: Path) -> _Ignores:
    found = [
        ("", f"{root.relative_to(folder).as_posix()}/", _patterns(folder / ".gitignore"))
        for folder in reversed(repository_above(root))
    ]
    # Naming an ignored folder is asking for it to be read.
    return [] if _is_ignored("", found) else found


def _patterns(file: Path) -> GitIgnoreSpec:
    spec = GitIgnoreSpec.from_lines([])
    try:
        is_plain = file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_FILE_BYTES
        lines = file.read_text("utf-8-sig", "replace").splitlines() if is_plain else []
    except OSError:
        return spec
    return GitIgnoreSpec.from_lines(filter(_is_pattern, lines))


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot read, where pathspec raises."""
    try:
        GitIgnoreSpec.from_lines([line] if re.search(r"[\\\[!]", line) else [])
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    verdicts = (
        spec.check_file(lead + path.removeprefix(cut)).include for cut, lead, spec in reversed(ignores)
    )
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _read_folder(
    tree: Tree, excluded: GitIgnoreSpec, folder: str, ignores: _Ignores, into: list[str]
) -> list[tuple[str, _Ignores, list[str]]]:
    try:
        entries = {entry.name: entry for entry in os.scandir(tree.root / folder)}
    except OSError as error:
        tree.skip(folder or ".", error.strerror or "it cannot be read")
        return []
    if folder and "pyvenv.cfg" in entries:
        return []
    if ".gitignore" in entries:
        ignores = [
            *ignores,
            (f"{folder}/" if folder else "", "", _patterns(tree.root / folder / ".gitignore")),
        ]
    is_top = not folder or any(map(MANIFEST.fullmatch, entries))
    # A tool may be about tests: `tools/test_runs.py`.
    holds_tools = posixpath.basename(folder).lower() == "tools" and not is_top
    # A Java package may have any name: `com.example`.
    is_java_package = "/main/java/" in f"/{folder}/"
    inner: list[tuple[str, _Ignores, list[str]]] = []
    for name, entry in entries.items():
        path, is_folder = posixpath.join(folder, name), entry.is_dir(follow_symlinks=False)
        if _is_ignored(path + "/" * is_folder, [*ignores, ("", "", excluded)]):
            if excluded.match_file(path + "/" * is_folder):
                tree.unread.add(path)
            continue
        if is_folder and is_java_package:
            inner.append((path, ignores, into))
        elif (_TEST_FOLDER if is_folder else _TEST_FILE).fullmatch(name) and not (
            holds_tools and _is_about_tests(entry)
        ):
            tree.tests.append(path)
        elif not is_folder:
            _add_file(tree, path, entry, into)
        elif is_top and name in ("doc", "docs"):
            inner.append((path, ignores, tree.others))
        elif not _FOREIGN_FOLDER.fullmatch(name) and not (
            is_top and _FOREIGN_BESIDE_MANIFEST.fullmatch(name)
        ):
            inner.append((path, ignores, into))
    return inner


def _is_about_tests(entry: os.DirEntry[str]) -> bool:
    return entry.name.lower() == "test" or (
        entry.name.startswith("test_")
        and entry.name.endswith(".py")
        and not os.path.exists(os.path.join(os.path.dirname(entry.path), entry.name[5:]))
    )


def _add_file(tree: Tree, path: str, entry: os.DirEntry[str], into: list[str]) -> None:
    if entry.is_symlink():
        target = Path(os.path.realpath(entry.path))
        if not target.is_relative_to(tree.root):
            tree.skip(path, "it links to somewhere outside the audited folder")
        elif os.path.isfile(target):
            # What a link points at is met under its own name, but a linked README still counts.
            tree.others.append(path)
        elif not os.path.exists(entry.path):
            tree.skip(path, "it is a link that loops or leads nowhere")
    elif not entry.is_file():
        tree.skip(path, "it is not a regular file")
    elif not _FOREIGN_FILE.fullmatch(entry.name):
        into.append(path)
