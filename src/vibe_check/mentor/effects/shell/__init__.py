"""Read a shell line: every command that it would run, however it is wrapped, and what each would do."""

from dataclasses import replace
from typing import TYPE_CHECKING

from vibe_check.mentor.effects.code import MAX_SOURCE_CHARS, read_code
from vibe_check.mentor.effects.files import file_effects
from vibe_check.mentor.effects.git import git_effects
from vibe_check.mentor.effects.launch import Launch
from vibe_check.mentor.effects.model import Command, Effect, Kind, ParsedAction
from vibe_check.mentor.effects.shell.builtins import apply_builtin
from vibe_check.mentor.effects.shell.findings import Findings
from vibe_check.mentor.effects.shell.launches import launches
from vibe_check.mentor.effects.shell.outputs import TEMPORARY_FOLDER, output_of
from vibe_check.mentor.effects.shell.state import MAX_CARRIED, NO_INPUT, Shell, Stream, joined
from vibe_check.mentor.effects.shell.statements import Walker
from vibe_check.mentor.effects.shell.syntax import parse
from vibe_check.mentor.effects.shell.windows import is_windows_line, windows_commands
from vibe_check.mentor.effects.shell.wrappers import program_name, unwrap
from vibe_check.mentor.effects.tools import command_effects
from vibe_check.mentor.effects.view import FileView
from vibe_check.mentor.paths import name_of, resolve

if TYPE_CHECKING:
    from vibe_check.mentor.workspace import Workspace

MAX_TEXT_CHARS = 2_000


def read_line(line: str, cwd: str, workspace: "Workspace") -> ParsedAction:
    variables = {
        "HOME": workspace.home,
        "IFS": " ",
        "USER": name_of(workspace.home),
        "TMPDIR": TEMPORARY_FOLDER,
        "VIBE_CHECK_HOME": workspace.state_home,
        "CLAUDE_PROJECT_DIR": workspace.root,
    }
    reader, shell = _Reader(), Shell(cwd, FileView(workspace), variables)
    if is_windows_line(line):
        reader.run_windows(line, shell)
    else:
        reader.run_source(line, shell)
    return reader.findings.reading()


class _Reader:
    def __init__(self) -> None:
        self.findings = Findings()
        self._running: set[tuple[str, str]] = set()

    def run_source(self, source: str, shell: Shell, stdin: Stream = NO_INPUT) -> Stream:
        script = parse(source)
        self.findings.charge(len(script.source))
        if script.root is None:
            self.findings.complete = False
            return NO_INPUT
        return Walker(script, self).run(script.root, shell, stdin)

    def run_windows(self, line: str | list[str], shell: Shell) -> None:
        for argv, text in windows_commands(line, shell):
            if not self.findings.enter():
                return
            self.run_command(argv, text, shell, NO_INPUT, NO_INPUT)
            self.findings.leave()

    def run_command(self, argv: list[str], text: str, shell: Shell, stdin: Stream, fed: Stream) -> Stream:
        self.findings.charge(sum(map(len, argv)) + 10 * len(argv))
        inner = unwrap(argv)
        command = Command(
            program_name(inner.argv[0]),
            tuple(inner.argv[1:]),
            shell.cwd if inner.folder == "." else resolve(inner.folder, shell.cwd),
            text[:MAX_TEXT_CHARS].removesuffix(shell.place) + shell.place,
            stdin.text,
            (*stdin.paths, *fed.paths)[-MAX_CARRIED:],
            (*stdin.commands, *fed.commands)[-MAX_CARRIED:],
            shell.wrappers + inner.wrappers,
            shell.remote,
        )
        self.findings.commands.append(command)
        own = list((git_effects if command.program == "git" else file_effects)(command, shell.view))
        for effect in (*own, *command_effects(command, shell.view.read_text)):
            self.findings.add(effect, shell)
        apply_builtin(command, shell, stdin, self.findings.commands)
        read = tuple(path for effect in own if effect.kind is Kind.READ for path in effect.paths)
        output = output_of(command, stdin, shell.view, read)
        for launch in launches(command, inner.argv[0], stdin, fed, shell.view):
            child = shell if launch.shares_shell else _child_shell(shell, command, launch)
            child.variables |= inner.variables
            printed = self._launch(launch, command, child, stdin if launch.takes_input else NO_INPUT)
            output = replace(joined([printed, output]), names=output.names)
        return output

    def _launch(self, launch: Launch, command: Command, shell: Shell, stdin: Stream) -> Stream:
        key = (launch.source, shell.cwd)
        if (launch.source and key in self._running) or not self.findings.enter():
            return NO_INPUT
        self._running.add(key)
        try:
            if launch.language == "windows":
                self.run_windows(launch.argv or [], shell)
            elif launch.argv:
                is_listed = launch.wrapper in ("xargs", "parallel")
                given, fed = (NO_INPUT, replace(stdin, text=None)) if is_listed else (stdin, NO_INPUT)
                return self.run_command(launch.argv, command.text, shell, given, fed)
            elif launch.language == "shell":
                self.findings.check_launch(command, shell)
                return self.run_source(launch.source, shell, stdin)
            else:
                self._run_code(launch, shell)
            return NO_INPUT
        finally:
            self._running.discard(key)
            self.findings.leave()

    def _run_code(self, launch: Launch, shell: Shell) -> None:
        self.findings.charge(len(launch.source))
        if len(launch.source) > MAX_SOURCE_CHARS:
            # A bundle or a large program is as unknown to us as a compiled one. Inline code is not.
            self.findings.complete &= bool(launch.path)
            return
        for found in read_code(launch, shell.cwd, shell.variables.get("HOME", ""), shell.view):
            if isinstance(found, Effect):
                self.findings.add(found, shell)
            else:
                child = replace(shell.fork(), cwd=found.cwd)
                self._launch(found, Command("", text=" ".join(found.argv or ())), child, NO_INPUT)


def _child_shell(shell: Shell, command: Command, launch: Launch) -> Shell:
    child = shell.fork()
    child.cwd = launch.cwd or command.cwd
    child.wrappers = (*command.wrappers, launch.wrapper)
    child.script = launch.script or shell.script
    child.arrays = {"@": launch.arguments}
    child.strict = False
    if launch.path:
        child.variables |= dict.fromkeys(("0", "BASH_SOURCE"), launch.path)
    if launch.remote:
        # The folders there are unknown, so our own stand in: a login starts at home, a container in its app.
        home = shell.variables.get("HOME", "/")
        child.remote, child.view = launch.remote, FileView()
        child.variables = {"HOME": home, "TMPDIR": TEMPORARY_FOLDER}
        child.cwd = home if launch.wrapper == "ssh" else child.cwd
    return child
