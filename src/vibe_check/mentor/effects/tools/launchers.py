"""Find the tool behind its launcher or its spelling: `python3.12 -m pip`, `php artisan`, `mkfs.ext4`."""

import re
from dataclasses import replace

from vibe_check.mentor.effects.model import Command
from vibe_check.mentor.effects.tools.catalogue import word_list

_SUFFIX = re.compile(r"\.(?:exe|cmd|bat|ps1|phar)$|(?<=.)@[\w.^~-]+$")
_FAMILY = re.compile(r"(python|pip|pytest|php|ruby)[\d.-]*|(mkfs|newfs)[._]\w+|(kafka-[\w-]+)\.sh")
_CLOUD_CMDLET = re.compile(r"remove-((?:az|ad|s3|ec2|rds|iam|ddb|vm|sql|dba)\w*)")
_PYTHON_VALUED = ("-W", "-X")
_MODULES = {"django": "django-admin", "py.test": "pytest"}
_PROJECTS_OWN_TEST = re.compile(r"(?!(?:/usr/bin/|/bin/)?test\s)(?:\S+\s+){0,5}\S*/test(?:\s|$)")
_TEST_SCRIPT = re.compile(
    r"(?:run[_-]?)?tests?(?:\.\w+)?|test[_-].+\.(?:py|sh)|.+[_.-](?:tests?|spec)\.\w{2,3}"
)


def launched(command: Command) -> Command:
    """The same command with its tool as the program, in lower case."""
    program, args = _plain_name(command.program), command.args
    if program in ("python", "py", "pypy", "pypy3") or (program, args[:1]) == ("coverage", ("run",)):
        program, args = _python_target(args[program == "coverage" :]) or ("python", args)
    elif (
        program in ("php", "ruby", "node", "bash", "sh")
        and args
        and re.fullmatch(r"\w[\w./-]*|\.?/.+", args[0])
    ):
        script = _plain_name(args[0])
        if script in ("artisan", "console", "rails", "phpunit") or _TEST_SCRIPT.fullmatch(script):
            program, args = script, args[1:]
    elif program in ("pnpm", "yarn", "bun") and word_list("node-tools").intersection(args[:1]):
        program, args = args[0], args[1:]
    elif cmdlet := _CLOUD_CMDLET.fullmatch(program):
        program, args = "remove-resource", (cmdlet[1], *args)
    elif program in ("docker", "podman") and args[:1] == ("compose",):
        program, args = "docker-compose", args[1:]
    return replace(command, program=program, args=args)


def is_test_script(command: Command) -> bool:
    """`tests/runtests.py`, `bin/test` and `test_login.py`, but not the shell's own `test`."""
    if command.program == "test":
        return bool(_PROJECTS_OWN_TEST.match(command.text))
    return bool(_TEST_SCRIPT.fullmatch(command.program)) and "--help" not in command.args


def _plain_name(program: str) -> str:
    name = _SUFFIX.sub("", re.split(r"[/\\]", program)[-1].lower())
    family = _FAMILY.fullmatch(name)
    return next(filter(None, family.groups())) if family else name


def _python_target(args: tuple[str, ...]) -> tuple[str, tuple[str, ...]] | None:
    for position, arg in enumerate(args):
        rest = args[position + 1 :]
        if arg == "-m" and rest[:2] == ("coverage", "run"):
            return _python_target(rest[2:])
        if arg == "-m" and rest:
            return _MODULES.get(rest[0], rest[0].lower()), rest[1:]
        if arg in ("-c", "-") or arg.startswith(("<(", "$(", "/dev/")):
            break
        if not arg.startswith("-") and (position == 0 or args[position - 1] not in _PYTHON_VALUED):
            return _plain_name(arg), rest
    return None
