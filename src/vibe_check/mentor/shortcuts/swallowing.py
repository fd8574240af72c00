"""Handlers that catch any error and do nothing with it."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from vibe_check.mentor.shortcuts.model import Shortcut
from vibe_check.mentor.shortcuts.revision import Revision
from vibe_check.mentor.shortcuts.source import Source, first_of, has_comment, lineage, statements, text_of

_NOTHING = r"""(?:None|False|True|null|undefined|false|true|0|""|''|\[\]|\(?\{\}\)?|\(\)|void 0)"""
_IDLE = re.compile(rf"(?:pass|\.\.\.|continue|return(?: {_NOTHING})?|{_NOTHING});?")
_BROAD_EXCEPT = re.compile(rb"\bexcept(?: +\(?(?:Base)?Exception\)?(?: as \w+)?)? *:")
_SUPPRESS = re.compile(rb"\bsuppress\((?:Base)?Exception\)")
_CATCH_CLAUSE = re.compile(rb"(?<![.\w])catch\s*[({]")
_CATCH_CALL = re.compile(rb"\.catch\(")
_GO_CHECK = re.compile(rb"\bif (?:[^\n{]*; )?err != nil \{(?=\s*(?:/[/*]|\}|return [^\n]*\bnil\b\s*[}/]))")
_GO_BLANK = re.compile(rb"\b_ :?= *(?P<value>[^\n]+)")
_RUST_ARM = re.compile(rb"\bErr\(_\w*\) *=> *(?:\{\s*\}|\(\))")
_RUST_DISCARD = re.compile(
    rb"\blet _ = (?P<bound>[^\n;]+);|(?<=\))(?P<await>\.await)?\.(?:ok\(\);|unwrap_or_default\(\))"
)


def find(source: Source, revision: Revision) -> Iterator[Shortcut]:
    readers = {"python": _python, "javascript": _javascript, "go": _go, "rust": _rust}
    if source.family in readers:
        yield from readers[source.family](source, revision)


def _python(source: Source, revision: Revision) -> Iterator[Shortcut]:
    for match in source.find(_BROAD_EXCEPT):
        clause = source.indented(match.start(), "except_clause", b"try: pass\n")
        if clause and _is_idle(first_of(clause, "block")):
            is_old = _guards_old_code(source, match.start(), revision)
            yield _swallowed(source, match, text_of(clause), is_old, has_comment(clause))
    for match in source.find(_SUPPRESS):
        line, *guarded = source.lines_from(match.start(), 2)
        yield _swallowed(source, match, line, revision.kept(guarded), "#" in line)


def _javascript(source: Source, revision: Revision) -> Iterator[Shortcut]:
    for match in source.find(_CATCH_CLAUSE):
        clause = source.bracketed(match.start(), "catch_clause", b"try {} ")
        if clause and _is_idle(clause.child_by_field_name("body")):
            is_old = _guards_old_code(source, match.start(), revision)
            yield _swallowed(source, match, text_of(clause), is_old, has_comment(clause))
    for match in source.find(_CATCH_CALL):
        arguments = source.bracketed(match.start(), "arguments", b"promise")
        handler = arguments.named_children[0] if arguments and arguments.named_children else None
        if handler and _is_idle(handler.child_by_field_name("body")):
            promise = _ahead(source, match) or "".join(source.lines_before(match.start(), 1))
            text = f".catch{text_of(arguments)}"
            yield _swallowed(source, match, text, revision.kept([promise]), has_comment(handler))


def _go(source: Source, revision: Revision) -> Iterator[Shortcut]:
    for match in source.find(_GO_CHECK):
        check = source.bracketed(match.start(), "if_statement", b"package p\nfunc f() {\n", b"\n}\n")
        block = check.child_by_field_name("consequence") if check else None
        if check is None or block is None:
            continue
        body = [text_of(statement) for statement in statements(block)]
        # `return nil` is how Go says "not found" too, so it counts only where the error was returned before.
        head = match[0].decode("utf-8", "replace")
        was_returned = len(body) == 1 and revision.lost(head + re.sub(r"\bnil$", "err", body[0]))
        if not body or (was_returned and body[0].endswith(" nil")):
            is_old = was_returned or revision.kept(source.lines_before(match.start(), 1))
            yield _swallowed(source, match, text_of(check), is_old, has_comment(check))
    for match in source.find(_GO_BLANK):
        value, _, comment = match["value"].decode("utf-8", "replace").partition("//")
        was_checked = any(revision.lost(f"err {sign} {value}") for sign in (":=", "="))
        if value.strip() == "err" or (was_checked and "(" in value):
            yield _swallowed(source, match, source.line_at(match.start()), was_checked, bool(comment))


def _rust(source: Source, revision: Revision) -> Iterator[Shortcut]:
    for match in source.find(_RUST_ARM):
        line = source.line_at(match.start())
        yield _swallowed(source, match, line, revision.lost("Err(e) =>"), "//" in line)
    for match in source.find(_RUST_DISCARD):
        line = source.line_at(match.start())
        call = (match["bound"] or match["await"] or b"").decode("utf-8", "replace")
        call = call if match["bound"] else _ahead(source, match) + call
        if call and any(revision.lost(call + ending) for ending in ("?", ".unwrap()", ".expect(")):
            yield _swallowed(source, match, line, True, "//" in line)


def _is_idle(body: Node | None) -> bool:
    if body is None:
        return False
    parts = statements(body) if body.type in ("block", "statement_block") else [body]
    return all(_IDLE.fullmatch(text_of(part)) for part in parts)


def _guards_old_code(source: Source, offset: int, revision: Revision) -> bool:
    attempt = next((node for node in lineage(source.node_at(offset)) if node.type == "try_statement"), None)
    body = attempt.child_by_field_name("body") if attempt else None
    if body is not None:
        return revision.kept(map(text_of, statements(body)))
    # A fragment that starts inside the `try` edits a handler that was there.
    return b"except" in revision.before.data or b"catch" in revision.before.data


def _ahead(source: Source, match: re.Match[bytes]) -> str:
    return source.data[source.line_start(match.start()) : match.start()].decode("utf-8", "replace").strip()


def _swallowed(source: Source, match: re.Match[bytes], text: str, is_old: bool, has_reason: bool) -> Shortcut:
    return Shortcut("swallowed-error", source.line_number(match.start()), text, is_old, has_reason)
