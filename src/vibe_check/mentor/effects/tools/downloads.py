"""Code that is downloaded and run in one step, so that nobody reads it."""

import re
from collections.abc import Iterator

from vibe_check.mentor.effects.model import Command, Effect, Harm, Kind
from vibe_check.mentor.effects.tools.catalogue import word_list
from vibe_check.mentor.effects.tools.hosts import host_of, is_elsewhere
from vibe_check.mentor.effects.tools.transfers import destination, transfer_of

_SUBSTITUTION = re.compile(r"\s*(?:\$?\(|`|<\()")
_RUNS_ITS_INPUT = re.compile(r"\b(?:exec|eval)\s*\(.{0,40}(?:stdin|STDIN|readFileSync\(0)")
_SAFER = "Save it with `curl -fsSL -o install.sh URL`, read it, and then run that file."


def download_effects(command: Command) -> Iterator[Effect]:
    if command.program not in word_list("shells") and command.program not in word_list("interpreters"):
        return
    host = _downloaded_from(command)
    if host:
        summary = f"runs code from {host} that nobody has read"
        yield Effect(
            Kind.RUN_DOWNLOAD, command.text, target=host, harm=Harm.SEVERE, summary=summary, safer=_SAFER
        )


def _downloaded_from(command: Command) -> str:
    if command.program in ("iex", "invoke-expression"):
        address = re.search(r"https?://[^\s'\")]+", command.text)
        if address and is_elsewhere(host := host_of(address[0])):
            return host
    transfers = filter(None, map(transfer_of, command.upstream))
    host = next((destination(transfer) for transfer in transfers if transfer.method), "")
    return host if host and _runs_what_reaches_it(command) else ""


def _runs_what_reaches_it(command: Command) -> bool:
    """`bash` and `bash -c "$(…)"` do. `python -m json.tool` and `bash check.sh` read it as data."""
    is_shell = command.program in word_list("shells")
    for arg in command.args:
        if re.fullmatch(r"-|/dev/stdin|/dev/fd/\d+", arg) or (
            is_shell and re.fullmatch(r"-[a-z]*s[a-z]*", arg)
        ):
            return True
        if is_shell and arg == "-n":
            return False
        if not arg.startswith("-") and arg not in ("run", "pipefail"):
            return bool(_SUBSTITUTION.match(arg) or _RUNS_ITS_INPUT.search(arg))
    return not any(re.match(r"-m.|--(?:version|help)", arg) for arg in command.args)
