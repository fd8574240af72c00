"""The commands behind an npm script or a make target."""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from vibe_check.mentor.effects.launch import Launch
from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.effects.options import parse_options
from vibe_check.mentor.effects.shell.state import UNKNOWN
from vibe_check.mentor.effects.view import FileView
from vibe_check.mentor.paths import lineage, resolve

MAX_TARGETS = 100
MAX_EXPANDED_CHARS = 10_000
_NPM_SHORTHANDS = ("test", "start", "stop", "restart")
_OWN_COMMANDS = ("install", "add", "remove", "publish", "update", "upgrade", "version", "init", "pack")
_VARIABLE = re.compile(r"(?:export |override )?([\w.-]+)\s*([:?+!]{0,2})=\s*(.*)")
_RULE = re.compile(r"([^:=#\t][^:=#]*)::?([^=;#]*)(?:;(.*)|#.*)?")
_REFERENCE = re.compile(r"\$(?:\$|\(([\w.-]+)\)|\{([\w.-]+)\}|[@<^*?]|\([a-z]+ (?:[^()]|\([^()]*\))*\))")


def _npm(command: Command, view: FileView) -> Iterator[Launch]:
    options = parse_options(command.args, "--prefix -C --dir --cwd -w --workspace --filter -F")
    words = options.operands
    explicit = words[:1] in (["run"], ["run-script"])
    name, *extra = words[explicit:] or [""]
    implied = name in _NPM_SHORTHANDS if command.program == "npm" else name not in _OWN_COMMANDS
    if not (explicit or implied) or options.has("-w", "--workspace", "--filter", "-F"):
        return
    start = resolve(options.value("--prefix", "-C", "--dir", "--cwd"), command.cwd)
    for folder in islice(lineage(start), 8):
        if (manifest := view.read_text(f"{folder}/package.json")) is not None:
            scripts = _scripts(manifest)
            for step in (f"pre{name}", name, f"post{name}") if name in scripts else ():
                if step in scripts:
                    source = f"{scripts[step]} {shlex.join(extra)}" if step == name else scripts[step]
                    wrapper = f"{command.program} run"
                    yield Launch(source, cwd=folder, script=f"the {step} script", wrapper=wrapper)
            return


@lru_cache(maxsize=8)
def _scripts(manifest: str) -> dict[str, str]:
    try:
        scripts = json.loads(manifest.removeprefix("\ufeff"))["scripts"].items()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}
    return {name: source for name, source in scripts if isinstance(source, str)}


@dataclass(slots=True)
class _Makefile:
    variables: dict[str, str] = field(default_factory=lambda: {"RM": "rm -f", "MAKE": "make", "CURDIR": "."})
    needs: dict[str, list[str]] = field(default_factory=dict)
    recipes: dict[str, list[str]] = field(default_factory=dict)


def _make(command: Command, view: FileView) -> Iterator[Launch]:
    options = parse_options(command.args, "-C -f --directory --file -I -o")
    if options.has("-n", "--dry-run", "--just-print", "-q", "--version", "--help"):
        return
    folder = resolve(options.value("-C", "--directory"), command.cwd)
    names = options.values("-f", "--file") or ["GNUmakefile", "makefile", "Makefile"]
    makefile = _parse_makefile(next(filter(None, (view.read_text(resolve(n, folder)) for n in names)), ""))
    settings = dict(word.split("=", 1) for word in options.operands if "=" in word)
    variables = makefile.variables | settings
    goals = [word for word in options.operands if "=" not in word and not word.isdigit()]
    first = variables.get(".DEFAULT_GOAL") or next((name for name in makefile.needs if name[0] != "."), "")
    visited: set[str] = set()

    def build(target: str) -> Iterator[Launch]:
        if target in visited or len(visited) >= MAX_TARGETS:
            return
        visited.add(target)
        for needed in _expand(" ".join(makefile.needs.get(target, ())), variables).split():
            yield from build(needed)
        for line in makefile.recipes.get(target, ()):
            source = _expand(line, variables).lstrip("@-+ \t")
            yield Launch(source, cwd=folder, script=f"the make target {target}", wrapper="make")

    for goal in goals or [first]:
        yield from build(goal)


@lru_cache(maxsize=8)
def _parse_makefile(text: str) -> _Makefile:
    makefile, targets = _Makefile(), list[str]()
    for line in re.sub(r"\\\r?\n\s*", " ", text).splitlines():
        if line.startswith("\t"):
            for target in targets:
                makefile.recipes[target].append(line)
        elif variable := _VARIABLE.fullmatch(line.strip()):
            name, operator, value = variable.groups()
            earlier = makefile.variables.get(name, "") + " " if operator == "+" else ""
            makefile.variables[name] = (
                UNKNOWN if operator == "!" else earlier + value.partition("#")[0].strip()
            )
        elif rule := _RULE.fullmatch(line):
            targets = rule[1].split()[:MAX_TARGETS]
            for target in targets:
                makefile.needs.setdefault(target, []).extend(rule[2].split())
                makefile.recipes.setdefault(target, []).extend([rule[3]] if rule[3] else [])
    if re.search(r"^-?include ", text, re.MULTILINE):
        makefile.variables[".INCLUDES"] = "yes"
    return makefile


def _expand(text: str, variables: dict[str, str]) -> str:
    def value(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        if reference[0] == "$$" or name is None:
            return "\0" if reference[0] == "$$" else "\0(…)"
        # Make takes an unknown variable from the environment, unless an included file sets it.
        unset = "\0(…)" if ".INCLUDES" in variables else f"\0{{{name}}}"
        return variables.get(name, unset)[:MAX_EXPANDED_CHARS]

    for _ in range(8):
        text = _REFERENCE.sub(value, text[:MAX_EXPANDED_CHARS])
    return text.replace("\0", "$")


TASK_RUNNERS: dict[str, Callable[[Command, FileView], Iterator[Launch]]] = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _npm),
    **dict.fromkeys(("make", "gmake"), _make),
}
