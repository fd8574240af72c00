"""Marks that keep a test from running, and assertions that cannot fail."""

import re
from collections.abc import Iterator

from vibe_check.mentor.file_kinds import is_test
from vibe_check.mentor.shortcuts.model import Shortcut
from vibe_check.mentor.shortcuts.revision import Revision
from vibe_check.mentor.shortcuts.source import Source

_SKIP_MARKER = re.compile(
    rb"@?(?:\bpytest\.)?\bmark\.(?:skip|xfail)\b|\bpytest\.(?:skip|xfail)(?=\()"
    rb"|@(?:unittest\.)?(?:skip|expectedFailure)\b|@XFAIL\b|\b\w+\.skipTest(?=\()"
    rb"|\braise (?:unittest\.)?SkipTest"
    rb"|\bskip_?[iI]f\(\s*(?:True|true|1)\b|\bskipUnless\(\s*False|\bassumeTrue\(false"
    rb"|\b(?:it|test|describe|suite|context|this)\.(?:skip|todo|fixme|failing|fails|only)(?=[(.])"
    rb"|(?<![.\w])x(?:it|test|describe)(?=[( ])|\bt\.Skip(?:f|Now)?(?=\()|#\[ignore\b"
    rb"|@(?:Disabled|Ignore)\b|\[Ignore\b|\[(?:Fact|Theory)\(Skip\b|\bmarkTestSkipped(?=\()"
    rb"|@Test\(enabled ?= ?false|\b(?:it|test)\([^\n]{0,200}\{ ?skip: ?true\b"
)
_IGNORED_BUILD = re.compile(rb"//go:build ignore")
_CONDITION = re.compile(r"(?:\} )?(?:(?:el|else )?if|else|except|case|default)\b")
# Playwright's `test.skip(condition, reason)`, and pytest's `xfail(condition)`.
_TAKES_A_CONDITION = re.compile(rb"""\(\s*(?!["'`)]|[tT]rue\b|\w+ ?=[^=])""")
_EMPTY_ASSERTION = re.compile(
    rb"\bassert (?:True|1(?: == 1)?) *(?:$|[#,])|\bassert\b[^\n]{0,200} or True\b"
    rb"|\b(?:assert|expect)\b[^\n]{0,200}\|\| true\b|\bassert(?:True|!|\.ok)?\((?:[Tt]rue|1)\)"
    rb"|\bexpect\((true|1)\)\.to\w+\(\1?\)|\bassert(?:Equals?|_eq!)\((?P<same>[\w.]+), (?P=same)\)"
    rb"|\bassert\.True\(t, true\)",
    re.M,
)


def skip_markers(source: Source) -> list[re.Match[bytes]]:
    """Conditional ones too."""
    ignored = source.find(_IGNORED_BUILD, "comment") if is_test(source.path) else ()
    return [*source.find(_SKIP_MARKER), *ignored]


def find(source: Source, revision: Revision) -> Iterator[Shortcut]:
    if not is_test(source.path) and source.family != "rust":
        return
    for match in skip_markers(source):
        if not _is_conditional(source, match):
            line, *later = source.lines_from(match.start(), 3)
            title = line.partition("(")[2] if source.family == "javascript" else ""
            is_old = revision.kept([title] if title else later + source.lines_before(match.start(), 1))
            has_reason = not title and re.search(r"""["']\w+ \w""", line) is not None
            yield Shortcut("skipped-test", source.line_number(match.start()), line, is_old, has_reason)
    for match in source.find(_EMPTY_ASSERTION):
        is_old = revision.lost("assert") or revision.kept(source.lines_before(match.start(), 1))
        yield Shortcut(
            "empty-assertion", source.line_number(match.start()), source.line_at(match.start()), is_old
        )


def _is_conditional(source: Source, match: re.Match[bytes]) -> bool:
    """A skip under a condition is about the platform."""
    if match[0].endswith((b"test.skip", b"mark.xfail")) and _TAKES_A_CONDITION.match(
        source.data, match.end()
    ):
        return True
    line = source.line_at(match.start())
    above = next(
        (text for text in source.lines_before(match.start(), 4) if not text.startswith(("//", "# "))), ""
    )
    opens_a_branch = _CONDITION.match(above) is not None and above.endswith((":", "{", ")"))
    return _CONDITION.match(line) is not None or (opens_a_branch and not line.startswith(("@", "#[")))
