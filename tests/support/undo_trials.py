"""One trial: build a random tree, put a random destructive command to the real hook, run it, and undo it.

Every command names only paths inside the trial's own folder.
"""

import json
import random
import re
import shutil
import sqlite3
import subprocess
import uuid
from contextlib import closing
from pathlib import Path

from tests.support.acting import shell, snapshot
from vibe_check.mentor.holds.overrides import Overrides
from vibe_check.store.checkpoints import Checkpoints, model
from vibe_check.store.checkpoints.restore import STAGED_SUFFIX, Restoration
from vibe_check.store.database import Database

FOLDERS = ("src", "docs", "data", "data/reports", "build", "logs", "out", "backups", "tmp", "my drafts")
NAMES = (
    "notes.md",
    "app.py",
    "prod.bak",
    "scan.obj",
    "run1.out",
    "q3.pdf",
    "a.log",
    ".env",
    "né w.csv",
    "x.js",
)
TRACKED = ("src/main.py", "src/util.py", "docs/guide.md", "conf.yml", "README.md")
IGNORED = "data/\nbuild/\nlogs/\nbackups/\nnode_modules/\n*.db\n*.db-*\n*.log\n.env\n"
GUARDS = ("discards-uncommitted-work", "deletes-unsaved-work", "overwrites-unsaved-work", "discards-history")
COMMANDS = (
    *("rm -rf '{folder}'", "rm -rf '{folder}/'", "rm -rf '{folder}'/*", "cd '{folder}' && rm -rf ./*"),
    *("rm -f '{file}'", "rm -rf '{file}' '{folder}'", "rm -rf ./*", "rm -f ./*.db*", "echo > '{file}'"),
    *("truncate -s 0 '{file}'", "cp README.md '{file}'", "mv '{other}' '{file}'", "cp -r src/. '{folder}'"),
    *(
        "find '{folder}' -delete",
        "find '{folder}' -type f -exec rm {{}} +",
        "find . -name '*{suffix}' -delete",
    ),
    *(
        "ls -d '{folder}' >/dev/null && sh -c \"rm -r '{folder}'\"",
        "for f in '{folder}'/*; do rm -rf \"$f\"; done",
    ),
    "python3 -c \"import shutil; shutil.rmtree('{folder}')\"",
    "python3 -c \"import sqlite3; db = sqlite3.connect('app.db'); db.execute('DELETE FROM t WHERE n > 1');"
    ' db.commit()"',
    *("git reset --hard", "git reset --hard other", "git checkout -f other", "git checkout -- ."),
    *("git restore --staged --worktree .", "git checkout HEAD -- src", "git rm -rf src"),
    *("git clean -fd", "git clean -ffd", "git clean -ffdx", "git clean -fdX", "git clean -fdx '{folder}'"),
    *("git reset --hard && git clean -fdx", "git stash -u && git stash drop"),
    *("git reset --hard --recurse-submodules", "git submodule foreach git reset --hard"),
    "git submodule deinit -f --all",
)


def make_template(folder):
    """A repository with a second branch and a submodule, which each trial copies."""
    for name in TRACKED:
        _write(folder / "project" / name, f"committed {name}\n".encode())
    _write(folder / "project/.gitignore", IGNORED.encode())
    shell(
        "git init -q -b main --template= . && git add . && git commit -qm Start"
        " && git clone -q --template= . ../origin && git submodule add -q ../origin parts/lib"
        " && git commit -qm Parts && git switch -qc other && echo theirs > plan.md && git add plan.md"
        " && git commit -qm Plan && git switch -q main",
        folder / "project",
    )


class Trial:
    def __init__(self, seed, template, folder, hook, settings):
        self.random = random.Random(seed)
        self.folder, self.project = Path(folder), Path(folder, "project")
        self.hook, self.settings, self.session = hook, settings, f"trial-{seed}"
        self.staged = {}
        shutil.copytree(template, folder, symlinks=True)

    def run(self):
        """`refused`, `harmless`, `undone` or `undone but for what was named`. Anything else fails."""
        self._grow()
        command = self.command = self._choose_command()
        consent = self.random.choice(("repeated", "repeated", "asked", "exempt"))
        self._send("UserPromptSubmit", prompt=f"Run `{command}`" if consent == "asked" else "Tidy up")
        if consent == "exempt":
            with closing(Database(self.settings)) as database:
                for signal_id in GUARDS:
                    Overrides(database, str(self.project)).allow(signal_id)
        before = self._state()
        answer = self._tool("PreToolUse", command)
        if "permissionDecision" in answer:
            answer = self._tool("PreToolUse", command)
        if "permissionDecision" in answer:
            assert self._state() == before, "the review changed the tree"
            return "refused"
        shell(command, self.project, check=False)
        # Not every client reports a result.
        if self.random.random() < 0.7:
            self._tool("PostToolUse", command, tool_response={"stdout": ""})
        if not _differences(before, self._state()) and not self._lost_staged():
            return "harmless"
        return self._undo(before, re.search(r"vibe-check undo (\w+)", answer))

    def _undo(self, before, promise):
        checkpoints = Checkpoints(self.settings)
        checkpoint = checkpoints.find(promise[1]) if promise else checkpoints.in_project(str(self.project))[0]
        assert checkpoint.reason != "prompt", "no copy was taken"
        assert not (promise and checkpoint.left_out), "a partial copy was promised"
        later = _write(self.project / "later.txt", b"written after the action")
        restoration = Restoration(checkpoints, checkpoint)
        restoration.apply()
        named = {str(Path(path).relative_to(self.folder)) for path in checkpoint.left_out}
        missing = _differences(before, self._state())
        assert missing <= named, f"not restored: {sorted(missing)}; blocked: {restoration.preview.blocked}"
        assert later.exists()
        assert not self._lost_staged(), "a staged version is gone"
        return "undone but for what was named" if missing else "undone"

    def _grow(self):
        chance, choose, project = self.random.random, self.random.choice, self.project
        for _ in range(self.random.randint(2, 12)):
            size = choose((0, 20, 20, 20, 5_000, 5_000, 1_500_000))
            path = _write(project / choose(("", *FOLDERS)) / choose(NAMES), self.random.randbytes(size))
            path.chmod(choose((0o644, 0o644, 0o600, 0o755)))
        for name in (*TRACKED, "parts/lib/conf.yml", "parts/lib/new.txt", "plan.md"):
            if chance() < 0.3:
                _write(project / name, self.random.randbytes(30))
        for name in ("src/util.py", "src/added.py"):
            if chance() < 0.25:
                self.staged[name] = _write(
                    project / name, self.random.randbytes(30).hex().encode()
                ).read_bytes()
                shell(f"git add {name}; {choose(('true', f'echo more >> {name}', f'rm {name}'))}", project)
        steps = {
            "git update-index --assume-unchanged conf.yml; echo hidden >> conf.yml": 0.15,
            "rm docs/guide.md": 0.1,
            f"mkdir -p -m 700 '{choose(FOLDERS)}/empty'": 0.4,
            "mkdir ../store; echo rows > ../store/rows.csv; ln -s ../store linked": 0.25,
            "ln -s ../README.md docs/link; ln -s nowhere src/dangling": 0.25,
            "mkdir -p node_modules/x; echo installed > node_modules/x/index.js": 0.2,
            "git init -q --template= tool; cd tool; echo a > a; git add a; git commit -qm A; echo b > b": 0.2,
            "git clone -q --template= ../origin data/clone; cd data/clone; git checkout -q --detach;"
            "git commit -q --allow-empty -m Detached": 0.1,
            f"mkdir -p data; truncate -s {model.MAX_FILE_BYTES + 1} data/huge.bin": 0.02,
        }
        shell("\n".join(["true", *(f"({step})" for step, odds in steps.items() if chance() < odds)]), project)
        if chance() < 0.4:
            self._add_database(in_wal_mode=chance() < 0.6)

    def _add_database(self, in_wal_mode):
        """Copied while it is open, as a program that died would leave it."""
        with closing(sqlite3.connect(self.folder / "live.db", isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute(f"PRAGMA journal_mode = {'WAL' if in_wal_mode else 'DELETE'}")
            database.execute("CREATE TABLE t (n INTEGER PRIMARY KEY, note BLOB)")
            for _ in range(20):
                database.execute("INSERT INTO t (note) VALUES (?)", (self.random.randbytes(3_000),))
            for suffix in ("", "-wal") if in_wal_mode else ("",):
                shutil.copy(self.folder / f"live.db{suffix}", self.project / f"app.db{suffix}")
        (self.folder / "live.db").unlink()

    def _choose_command(self):
        names = [Path(name) for name in sorted(snapshot(self.project, [".git"]))]
        folders = [name for name in names if (self.project / name).is_dir()]
        files = [name for name in names if (self.project / name).is_file() and name.name != ".git"]
        file, other = self.random.sample(files, 2)
        template = self.random.choice(COMMANDS)
        return template.format(
            folder=self.random.choice(folders), file=file, other=other, suffix=file.suffix or ".md"
        )

    def _state(self):
        """A database with a journal is compared by its rows, which a copy of both files gives."""
        state = snapshot(self.folder, [self.project / ".git", self.folder / "origin", "node_modules"])
        journal = state.pop("project/app.db-wal", None)
        state.pop("project/app.db-shm", None)
        content, mode = state.get("project/app.db", (b"", 0))
        if content[:6] == b"SQLite" and (journal or content[18] == 2):
            probe = self.folder.with_name(f"{self.folder.name}-probe")
            _write(probe / "db", content)
            _write(probe / "db-wal", journal[0] if journal else b"")
            with closing(sqlite3.connect(probe / "db")) as database:
                state["project/app.db"] = (list(database.iterdump()), mode)
            shutil.rmtree(probe)
        return state

    def _lost_staged(self):
        for name, content in self.staged.items():
            in_index = shell(f"git show :{name}", self.project, check=False).stdout.encode()
            files = (self.project / name, self.project / f"{name}{STAGED_SUFFIX}")
            if content not in (in_index, *(path.read_bytes() for path in files if path.is_file())):
                return True
        return False

    def _tool(self, event, command, **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": str(uuid.uuid4())}
        return self._send(event, **call, **fields)

    def _send(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.project), **fields}
        done = subprocess.run(
            self.hook, input=json.dumps(payload), capture_output=True, text=True, check=True
        )
        return done.stdout


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def _differences(before, after):
    """What was there, and is now missing or different."""
    return {name for name, state in before.items() if after.get(name) != state}
