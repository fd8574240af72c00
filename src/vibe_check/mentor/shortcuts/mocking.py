"""A test that replaces the very thing it calls, and so tests the mock."""

import re
from collections.abc import Iterator

from vibe_check.mentor.file_kinds import is_test
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.shortcuts.model import Shortcut
from vibe_check.mentor.shortcuts.revision import Revision
from vibe_check.mentor.shortcuts.source import Source, descendants, lineage, text_of

_MODULE_MOCK = re.compile(rb"""\b(?:(?:vi|jest)\.mock|mock\.module)\(\s*["'](?P<module>\.[^"'\n]+)["']""")
_KEEPS_THE_ORIGINAL = re.compile(r"Actual|[oO]riginal|spy: true|\.\.\.")
_REPLACEMENTS = {
    "python": re.compile(
        rb"""\b(?:patch|setattr)(?:\.object)?\(\s*(?:["'][\w.]*?(?P<module>\w+)\.|(?P<owner>[\w.]+),\s*["'])"""
        rb"""(?P<name>\w+)["'](?![^\n]*wraps)"""
    ),
    "javascript": re.compile(
        rb"""\bspyOn\((?P<owner>\w+), *["'](?P<name>\w+)["']\)\s*\.mock(?:Return|Resolved)Value"""
    ),
}
_REBINDING = re.compile(rb"\b(?P<name>[\w.]{1,100}) = (?:mock\.)?(?:Magic|Async)?Mock\(")
_TESTS = ("function_definition", "decorated_definition", "arrow_function", "function_expression")


def find(source: Source, revision: Revision) -> Iterator[Shortcut]:
    if source.family not in _REPLACEMENTS or not is_test(source.path):
        return
    for match in source.find(_MODULE_MOCK):
        module = re.sub(r"\.[cm]?[jt]sx?$", "", match["module"].decode("utf-8", "replace"))
        is_beside = re.fullmatch(r"\.\.?/(?:(?:\.\./)*src/)?[^/]+", module) is not None
        is_subject = is_beside and name_of(module) == re.split(r"\.(?:test|spec)\.", name_of(source.path))[0]
        if is_subject and not _KEEPS_THE_ORIGINAL.search(" ".join(source.lines_from(match.start(), 5))):
            yield _mocked(source, match.start(), bool(revision.before.data))
    for match in source.find(_REPLACEMENTS[source.family]):
        owner = (match["owner"] or match.groupdict().get("module") or b"").decode()
        if assertions := _assertions_on(source, match.start(), f"{owner}.{match['name'].decode()}("):
            yield _mocked(source, match.start(), revision.kept(assertions))
    for match in source.find(_REBINDING):
        if assertions := _assertions_on(source, match.start(), f"{match['name'].decode()}("):
            yield _mocked(source, match.start(), revision.kept(assertions))


def _assertions_on(source: Source, offset: int, call: str) -> list[str]:
    """The assertions of this test whose subject is the result of `call`."""
    test = next((node for node in lineage(source.node_at(offset)) if node.type in _TESTS), None)
    if test is None:
        lines = source.lines_from(offset, 4)
    else:
        lines = [text_of(node) for node in descendants(test) if node.type.endswith("_statement")]
    subject = re.compile(rf"(?:assert |self\.assert\w+\(|(?:await )?expect\()(?:await )?{re.escape(call)}")
    return [line for line in lines if subject.match(line)]


def _mocked(source: Source, offset: int, is_old: bool) -> Shortcut:
    return Shortcut("mocked-subject", source.line_number(offset), source.line_at(offset), is_old)
