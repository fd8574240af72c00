"""The results of the calls that build paths and strings."""

import posixpath
import shlex
from itertools import product

from vibe_check.mentor.effects.code.calls import UNKNOWN, Call, Program, Value
from vibe_check.mentor.effects.options import names
from vibe_check.mentor.paths import name_of, parent_of, resolve

MAX_ITEMS = 50
MAX_CHARS = 100_000
_TEMPORARY = "/tmp/tmp.XXXXXXXX"  # noqa: S108 - a name to reason about; nothing is written there
_KEEPS_VALUE = names("""
    str String abspath realpath normpath absolute sorted list fspath strip encode dedent text open
""")
_JOINS = frozenset(["Path", "PurePath", "join", "joinpath", "resolve"])
_TEMPORARIES = frozenset(["mkdtemp", "mkdtempSync", "gettempdir", "tmpdir", "TemporaryDirectory"])


def combine(values: list[Value], *, as_path: bool = False) -> Value:
    """Joins parts. A part that stands for several items gives several results."""
    choices = [
        [UNKNOWN] if value is None else [value] if isinstance(value, str) else value for value in values
    ]
    results = []
    for _, parts in zip(range(MAX_ITEMS), product(*choices), strict=False):
        results.append((posixpath.join("", *parts) if as_path else "".join(parts))[:MAX_CHARS])
    return results[0] if len(results) == 1 else results


def attribute(value: Value, name: str, cwd: str) -> Value:
    if isinstance(value, str) and name in ("parent", "name"):
        return parent_of(resolve(value, cwd)) if name == "parent" else name_of(value)
    return None


def result_of(call: Call, program: Program) -> Value:
    name, subject = call.name, call.argument(0) if call.receiver is None else call.receiver
    if name in _KEEPS_VALUE or (name == "glob" and call.receiver is None):
        return subject
    if name in _JOINS:
        return _joined(call)
    if name in ("glob", "rglob", "iterdir", "listdir", "readdirSync"):
        return _listing(call, subject)
    if name in _TEMPORARIES:
        return _TEMPORARY
    if name in ("home", "homedir", "cwd", "getcwd"):
        return program.home if name.startswith("home") else program.cwd
    return _of_string(call, subject, program) if isinstance(subject, str) else None


def _joined(call: Call) -> Value:
    if call.name == "join" and isinstance(call.receiver, str):
        items = call.argument(0)
        return call.receiver.join(items)[:MAX_CHARS] if isinstance(items, list) else None
    parts = call.arguments if call.receiver is None else [call.receiver, *call.arguments]
    return combine(parts or ["."], as_path=True)


def _listing(call: Call, folder: Value) -> Value:
    if call.name in ("listdir", "readdirSync"):
        return "?*"  # Bare names, which the code joins to the folder itself, usually after a test.
    pattern = call.argument(0) if "glob" in call.name else "?*"
    return combine([folder, *(["**"] if call.name == "rglob" else []), pattern], as_path=True)


def _of_string(call: Call, subject: str, program: Program) -> Value:
    if call.name == "expanduser":
        return program.home + subject[1:] if subject.startswith("~") else subject
    if call.name in ("getenv", "get") and subject in ("HOME", "USERPROFILE"):
        return program.home
    if call.name == "dirname":
        return posixpath.dirname(subject) or "."
    if call.name == "split" and (call.module == "shlex" or not call.arguments):
        try:
            return shlex.split(subject[:10_000])
        except ValueError:
            return None
    return None
