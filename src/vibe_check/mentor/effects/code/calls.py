"""What library calls do, by name, in any of the languages that we read."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from vibe_check.mentor.effects.launch import Launch
from vibe_check.mentor.effects.model import Effect, Kind, Reach
from vibe_check.mentor.effects.options import names
from vibe_check.mentor.effects.tools import http_effects, sql_effects
from vibe_check.mentor.effects.tools.sql import changes_data
from vibe_check.mentor.effects.view import FileView
from vibe_check.mentor.paths import is_unresolved, name_of, resolve

UNKNOWN = "$(…)"
Value = str | list[str] | None
"""A string or path, the items of a list, or something that cannot be known."""

_FILE_MODULES = names("os shutil fs fse promises fs-extra fs/promises deno fileutils file dir")
_TREE_DELETERS = names("""
    rmtree remove_tree rm_rf rm_r remove_dir remove_entry rimraf rimrafSync removeSync emptyDirSync
""")
_DELETERS = names("remove unlink unlinkSync rm rmSync rm_f rmdir rmdirSync delete")
_MOVERS = frozenset(["move", "rename", "renameSync", "replace", "mv"])
_COPIERS = names("copy copy2 copyfile copytree copyFile copyFileSync cp cpSync")
_MAKERS = frozenset(["mkdir", "makedirs", "mkdirSync"])
_WRITERS = frozenset(
    ["write_text", "write_bytes", "writeFile", "writeFileSync", "writeTextFile", "file_put_contents"]
)
_SAVERS = names("savefig to_csv to_json to_parquet to_netcdf savetxt writeto")
_READERS = frozenset(["read_text", "read_bytes", "readFile", "readFileSync", "read_csv"])
_PROCESS_MODULES = frozenset(["subprocess", "os", "child_process", "execa", "shelljs", "kernel"])
_RUNNERS = names("""
    system popen run call check_call check_output Popen getoutput getstatusoutput exec execSync execFile
    execFileSync spawn spawnSync shell_exec passthru execute execvp
""")
_QUERIES = names("execute executescript executemany exec query raw run prepare $executeRawUnsafe")
_SQLITE_MODULES = ("sqlite3", "aiosqlite")
_HTTP_MODULES = frozenset(["requests", "httpx", "axios", "got", "ky", "request"])
_METHODS = frozenset(["get", "post", "put", "patch", "delete", "head"])
_KEY_FILE = re.compile(r"key|secret|pass", re.IGNORECASE)
_ENCRYPTS = re.compile(r"encrypt(?:or|_and_digest)?$|createCipher|^encrypt_|^encrypt[A-Z]")

TELLING_NAMES = names("""
    open unlink remove rmdir rename replace system popen execvp subprocess shutil fs Deno child_process
    execa shelljs exec eval execute executescript executemany query raw prepare executeRawUnsafe fetch
    urlopen urlretrieve httpx requests axios got ky
""").union(_TREE_DELETERS, _MAKERS, _WRITERS, _SAVERS, _READERS)
"""Code that has none of these words has no effect that we could find."""


@dataclass(slots=True)
class Call:
    module: str
    """The last name before the function, with imports resolved: `path` for `os.path.join`."""
    name: str
    text: str
    arguments: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    receiver: Value = None
    """What a method is called on, such as a path or an open file."""

    def argument(self, position: int, keyword: str = "") -> Value:
        return self.arguments[position] if position < len(self.arguments) else self.keywords.get(keyword)

    def string(self, position: int, keyword: str = "") -> str:
        value = self.argument(position, keyword)
        return value if isinstance(value, str) else ""


class Program:
    """Gathers the effects of one piece of code, call by call."""

    def __init__(self, launch: Launch, cwd: str, home: str) -> None:
        self.cwd = cwd
        self.home = home
        self._source = launch.source
        self._language = launch.language
        self._found: list[Effect | Launch] = []
        self._read: dict[str, None] = {}
        self._encrypts = ""
        self._queries = ""
        self._databases: list[str] = []

    def findings(self) -> list[Effect | Launch]:
        """Code that encrypts is taken to encrypt the files that it read, with the one named like a key."""
        if (
            self._queries
            and (self._databases or "sqlite" in self._source.lower())
            and changes_data(self._source)
        ):
            self._found.append(Effect(Kind.CHANGE_DATA, self._queries, tuple(self._databases)))
        if not self._encrypts:
            return self._found
        touched = [path for found in self._found if isinstance(found, Effect) for path in found.paths]
        key = next((path for path in touched if _KEY_FILE.search(name_of(path))), "")
        paths = tuple(path for path in self._read if path != key)
        return (
            [Effect(Kind.ENCRYPT, self._encrypts, paths, target=key), *self._found] if paths else self._found
        )

    def call(self, call: Call) -> None:
        if _ENCRYPTS.search(call.name):
            self._encrypts = call.text
        if call.name in _QUERIES:
            self._queries = call.text
        if call.name == "chdir":
            self.cwd = resolve(call.string(0) or UNKNOWN, self.cwd)
        elif call.name in ("exec", "eval") and not call.module and call.string(0):
            self._found.append(Launch(call.string(0), self._language, cwd=self.cwd))
        elif call.name in _RUNNERS and call.module.lower() in _PROCESS_MODULES:
            self._run(call)
        elif call.name in _QUERIES and call.string(0) and ":memory:" not in self._source:
            self._query(call)
        elif call.name == "connect" and call.module in _SQLITE_MODULES:
            name = call.string(0, "database").removeprefix("file:").partition("?")[0]
            self._databases += () if name == ":memory:" else self._paths(name)
        elif call.string(0).startswith(("http://", "https://")) or call.module in _HTTP_MODULES:
            self._request(call)
        else:
            self._touch_files(call)

    def _query(self, call: Call) -> None:
        files = tuple(self._databases)
        losses = filter(self._is_lasting, sql_effects(call.string(0), call.text))
        self._found.extend(replace(loss, paths=files) for loss in losses)

    def _is_lasting(self, effect: Effect) -> bool:
        """False for dropping a table that the same code creates, as a script does with its fixtures."""
        tables = (re.escape(name.strip()) for name in effect.target.split(","))
        creates = r"(?i)create (?:temp\w* )?table (?:if not exists )?\W?{}\b"
        return not effect.target or not all(re.search(creates.format(name), self._source) for name in tables)

    def _run(self, call: Call) -> None:
        first, second = call.argument(0, "args"), call.argument(1)
        folder = call.keywords.get("cwd", ".")
        cwd = resolve(folder if isinstance(folder, str) else UNKNOWN, self.cwd)
        if isinstance(first, list):
            self._found.append(Launch(argv=first, cwd=cwd))
        elif first and isinstance(second, list):
            self._found.append(Launch(argv=second if call.name == "execvp" else [first, *second], cwd=cwd))
        elif first:
            self._found.append(Launch(first, cwd=cwd))

    def _request(self, call: Call) -> None:
        named = call.keywords.get("method")
        if call.name in _METHODS and call.string(0, "url"):
            self._found += http_effects(call.name.upper(), call.string(0, "url"), call.text)
        elif call.name == "request" and call.string(1, "url"):
            self._found += http_effects(call.string(0, "method").upper(), call.string(1, "url"), call.text)
        elif call.name in ("fetch", "urlopen", "urlretrieve", "Request") and call.string(0, "url"):
            method = named.upper() if isinstance(named, str) else "GET"
            self._found += http_effects(method, call.string(0, "url"), call.text)

    def _touch_files(self, call: Call) -> None:
        name, in_module = call.name, call.module.lower() in _FILE_MODULES
        # A method of a path acts on that path. A function acts on its first argument.
        is_method = call.receiver is not None and not in_module and name not in _SAVERS
        subject = call.receiver if is_method else call.argument(0, "path")
        other = call.argument(0 if is_method else 1, "mode" if name == "open" else "dst")
        text = other if isinstance(other, str) else ""
        if name in _TREE_DELETERS or (name in _DELETERS and (in_module or name == "unlink")):
            self._delete(call, subject)
        elif name == "open" and (is_method or call.module in ("", "io", "codecs")):
            self._open(call, subject, text)
        elif name in _WRITERS or name in _SAVERS:
            self._write(call, subject, text if name in _WRITERS else "")
        elif name == "write" and is_method:
            self._add_text(subject, text)
        elif name in _READERS:
            self._open(call, subject, "r")
        elif name.startswith("appendFile"):
            self._add(Kind.EDIT, call, subject, text=text)
        elif name in _MAKERS:
            self._add(Kind.WRITE, call, subject, reach=Reach.NONE)
        elif in_module or name == "rename":
            self._transfer(call, subject, text)

    def _delete(self, call: Call, subject: Value) -> None:
        recursive = call.name in _TREE_DELETERS or "recursive" in call.keywords
        reach = Reach.NONE if call.name.startswith("rmdir") and not recursive else Reach.ALL
        self._add(Kind.DELETE, call, subject, recursive=recursive, reach=reach)

    def _transfer(self, call: Call, subject: Value, target: str) -> None:
        if target and call.name in _MOVERS:
            self._add(Kind.MOVE, call, subject, target=resolve(target, self.cwd))
        elif target and call.name in _COPIERS:
            self._add(Kind.WRITE, call, target, origins=self._paths(subject), recursive=False)

    def _open(self, call: Call, subject: Value, mode: str) -> None:
        if "w" in mode or "x" in mode:
            self._write(call, subject, "")
            return
        self._read |= dict.fromkeys(() if "a" in mode else self._paths(subject))
        self._add(Kind.EDIT if "a" in mode or "+" in mode else Kind.READ, call, subject)

    def _write(self, call: Call, subject: Value, text: str) -> None:
        was_read = any(path in self._read for path in self._paths(subject))
        self._add(Kind.EDIT if was_read else Kind.WRITE, call, subject, text=text, recursive=False)

    def _add_text(self, subject: Value, text: str) -> None:
        paths = self._paths(subject)
        for position in range(len(self._found))[:-20:-1]:
            opened = self._found[position]
            if (
                isinstance(opened, Effect)
                and opened.paths == paths
                and opened.kind in (Kind.WRITE, Kind.EDIT)
            ):
                self._found[position] = replace(opened, text=opened.text + text)
                return

    def _add(self, kind: Kind, call: Call, subject: Value, **details: Any) -> None:
        if paths := self._paths(subject):
            self._found.append(Effect(kind, call.text, paths, **details))

    def _paths(self, value: Value) -> tuple[str, ...]:
        words = [value] if isinstance(value, str) else value or []
        usable = (
            word for word in words if not is_unresolved(word) and "\n" not in word and len(word) < 1_000
        )
        return FileView().paths(usable, self.cwd)
