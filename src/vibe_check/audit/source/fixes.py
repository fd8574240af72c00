"""Repairs that cannot break working code: a print sent to stderr, and a null default admitted by its type."""

import difflib
import re
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node as Syntax

from vibe_check.atomic_files import write_atomically
from vibe_check.audit.findings import Rule
from vibe_check.audit.listing.rules import NULL_DEFAULT
from vibe_check.audit.source.files import walk
from vibe_check.audit.source.flow.behaviour import Act
from vibe_check.audit.source.ignores import ignore_in_place
from vibe_check.audit.source.options import SourceOptions
from vibe_check.audit.source.rules.catalogue import WRITES_TO_STDOUT
from vibe_check.audit.source.scan import Scan, scan_tree
from vibe_check.audit.source.syntax import SourceFile
from vibe_check.audit.source.syntax.lowering import children, first_child
from vibe_check.audit.source.tools.inventory import Tool
from vibe_check.errors import InputError

_TO_STDERR = {
    **dict.fromkeys((b"console.log", b"console.info", b"console.debug"), b"console.error"),
    b"process.stdout.write": b"process.stderr.write",
    b"println": b"eprintln",
    b"print": b"eprint",
}
_PLAIN_TYPE = re.compile(
    rb"(?:str|int|float|bool|bytes|[lL]ist|[dD]ict|[sS]et|[tT]uple)(?:\[[\w\s,.\[\]|]*\])?"
)
_SPEAKS_PROTOCOL = re.compile(rb"jsonrpc", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class FileFix:
    path: Path
    file: str
    rules: tuple[str, ...]
    """The rule behind each repair."""
    before: bytes
    after: bytes

    def diff(self) -> str:
        before, after = (re.findall(r"[^\n]*\n|[^\n]+", data.decode()) for data in (self.before, self.after))
        lines = difflib.unified_diff(before, after, f"a/{self.file}", f"b/{self.file}")
        return "".join(
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
        )


class _Edit(NamedTuple):
    start: int
    end: int
    text: bytes


class _Repair(NamedTuple):
    rule: Rule
    file: SourceFile
    line: int
    """Where a comment would ignore the finding."""
    edits: tuple[_Edit, ...]


def plan_fixes(path: Path, options: SourceOptions) -> list[FileFix]:
    scan = scan_tree(walk(path, options), lambda _: None)
    repairs = list(dict.fromkeys([*filter(None, map(_to_stderr, scan.prints)), *_nullable(scan)]))
    findings = [repair.rule.finding("", file=repair.file.path, line=repair.line) for repair in repairs]
    by_file = defaultdict(list)
    for repair, finding in zip(repairs, ignore_in_place(findings, path), strict=True):
        if not finding.ignored and repair.file.first_error_line() is None:
            by_file[repair.file].append(repair)
    fixes = []
    for file in sorted(by_file, key=lambda file: file.path):
        after = file.data
        for edit in sorted({edit for repair in by_file[file] for edit in repair.edits}, reverse=True):
            after = after[: edit.start] + edit.text + after[edit.end :]
        if SourceFile(file.path, after, file.grammar).first_error_line() is None:
            rules = tuple(repair.rule.id for repair in by_file[file])
            fixes.append(FileFix((scan.tree.root / file.path).resolve(), file.path, rules, file.data, after))
    return fixes


def apply_fixes(fixes: Sequence[FileFix]) -> None:
    try:
        for fix in fixes:
            if fix.path.read_bytes() != fix.before:
                raise InputError(f"{fix.file} changed during the audit, so nothing was fixed")
        for fix in fixes:
            write_atomically(fix.path, fix.after, stat.S_IMODE(fix.path.stat().st_mode))
    except OSError as error:
        raise InputError(f"{fix.file} could not be fixed: {error.strerror}") from error


def _to_stderr(act: Act) -> _Repair | None:
    file = act.place.file
    call = file.root.descendant_for_byte_range(*act.span)
    callee = first_child(call)
    # A server with no SDK prints its replies on purpose.
    if call is None or callee is None or call.byte_range != act.span or _SPEAKS_PROTOCOL.search(file.data):
        return None
    edits: tuple[_Edit, ...] = ()
    if file.language == "python":
        edits = _print_to_stderr(file, call) if callee.text == b"print" else ()
    elif callee.text in _TO_STDERR and (file.language == "rust") == (b"." not in callee.text):
        edits = (_Edit(*callee.byte_range, _TO_STDERR[callee.text]),)
    return _Repair(WRITES_TO_STDOUT, file, act.place.line, edits) if edits else None


def _print_to_stderr(file: SourceFile, call: Syntax) -> tuple[_Edit, ...]:
    given = call.child_by_field_name("arguments")
    args = children(given)
    is_open = any(arg.type == "dictionary_splat" or re.match(rb"file\s*=", arg.text or b"") for arg in args)
    if given is None or given.type != "argument_list" or is_open or _means_something_else(b"sys", file):
        return ()
    position = args[-1].end_byte if args else given.start_byte + 1
    redirect = _Edit(position, position, b", file=sys.stderr" if args else b"file=sys.stderr")
    statements = children(file.root)
    if any(node.text == b"import sys" and node.end_byte < call.start_byte for node in statements):
        return (redirect,)
    is_header = [node.type == "future_import_statement" or _is_docstring(node) for node in statements]
    first = statements[is_header.index(False)]
    if file.data[first.start_byte - 1 : first.start_byte] in (b" ", b";"):
        return ()
    newline = b"\r\n" if b"\r\n" in file.data else b"\n"
    return redirect, _Edit(first.start_byte, first.start_byte, b"import sys" + newline)


def _means_something_else(name: bytes, file: SourceFile) -> bool:
    """True unless each use of the word is `sys.` or a top-level `import sys`."""
    rest = re.sub(rb"(?m)^import " + name + rb"\s*$", b"", file.data)
    return re.search(rb"(?<![\w.])" + name + rb"\b(?!\.)", rest) is not None


def _is_docstring(node: Syntax) -> bool:
    inner = first_child(node)
    return node.type == "expression_statement" and inner is not None and inner.type == "string"


def _nullable(scan: Scan) -> Iterator[_Repair]:
    faulty = {(found.tool, found.file) for found in scan.findings if found.id == NULL_DEFAULT.id}
    for tool in scan.tools:
        if (tool.record.name, tool.record.file) in faulty and tool.definition.style == "signature":
            yield from _nullable_parameters(tool)


def _nullable_parameters(tool: Tool) -> Iterator[_Repair]:
    if tool.handler is None or tool.handler.place.file.language != "python":
        return
    file, line = tool.handler.place
    properties = (tool.record.input_schema or {}).get("properties", {})
    for slot in tool.handler.function.parameters:
        schema = properties.get(slot.name) or {}
        if schema.get("default", ...) is not None or schema.get("nullable"):
            continue
        start, end = slot.type_span
        inner = re.match(rb"(?:\w+\.)?Annotated\[\s*", file.data[start:end])
        written = _PLAIN_TYPE.match(file.data, start + (inner.end() if inner else 0), end)
        if written and written[0].count(b"[") == written[0].count(b"]"):
            follows = file.data[written.end() : end].lstrip()[:1]
            if follows == (b"," if inner else b""):
                # Every MCP SDK for Python needs 3.10, which has this syntax.
                yield _Repair(NULL_DEFAULT, file, line, (_Edit(written.end(), written.end(), b" | None"),))
