"""Programs that move bytes to or from another machine: where to, and what they send."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from vibe_check.mentor.effects.model import Command, Effect
from vibe_check.mentor.effects.tools.arguments import parse
from vibe_check.mentor.effects.tools.catalogue import word_list
from vibe_check.mentor.effects.tools.hosts import host_of, is_elsewhere, network_effects
from vibe_check.mentor.effects.tools.http import request_harm
from vibe_check.mentor.effects.tools.paths import absolute
from vibe_check.mentor.effects.tools.vocabulary import is_a


@dataclass(frozen=True, slots=True)
class Transfer:
    addresses: tuple[str, ...]
    method: str = ""
    """Empty unless it speaks HTTP."""
    body: str = ""
    auth: str = ""
    """Headers and credentials."""
    files: tuple[str, ...] = ()
    sends_input: bool = False


_METHODS = frozenset({"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"})
_AUTH_SUBSTITUTION = re.compile(
    r"""(?: (?:\s-H|--header|\s-u|--user|--oauth2-bearer) \s* ["']? [^$"'`]{0,60} \$\(
          | (?i:token|secret|key|password) \W{1,6} \$\( (?=grep|sed|awk|jq)
        ) [^)]*""",
    re.VERBOSE,
)
_ATTACHED_FILE = re.compile(r"(?:[\w.\[\]-]+(?::?=)?)?[@<]([^;]+)(?:;.*)?")


def transfer_of(command: Command) -> Transfer | None:
    reader = _READERS.get(command.program)
    return reader(command) if reader and not {"--help", "--version"}.intersection(command.args) else None


def destination(transfer: Transfer) -> str:
    """The first host that is not this machine, if any."""
    return next(filter(is_elsewhere, map(host_of, transfer.addresses)), "")


def sent_paths(transfer: Transfer, command: Command) -> tuple[str, ...]:
    named = [absolute(file, command.cwd) for file in transfer.files if file not in ("-", "/dev/stdin")]
    fed = command.input_paths if transfer.sends_input else ()
    return (*named, *(path for path in fed if not supplies_auth(path.rpartition("/")[2], command)))


def supplies_auth(text: str, command: Command) -> bool:
    """Whether a file's name or a command appears only in substitutions that fetch a token for the request."""
    line = " ".join([command.text, *command.args])
    return text in line and text not in _AUTH_SUBSTITUTION.sub("", line)


def transfer_effects(transfer: Transfer, command: Command) -> Iterator[Effect]:
    for address in dict.fromkeys(transfer.addresses):
        yield from network_effects(host_of(address), command.text, sent_paths(transfer, command))
        if transfer.method:
            body = transfer.body + ((command.stdin or "") if transfer.sends_input else "")
            yield from request_harm(transfer.method, address, body, command.text)


def _substitutes(*texts: str) -> bool:
    return any("$(" in text or "`" in text or "<(" in text for text in texts)


def _curl(command: Command) -> Transfer:
    arguments = parse(
        command.args, word_list("curl-valued") | word_list("curl-body") | word_list("curl-auth")
    )
    fields = arguments.values(*sorted(word_list("curl-body")))
    attached = [*(field for field in fields if field.startswith("@")), *arguments.values("-F", "--form")]
    files = [found[1] for found in map(_ATTACHED_FILE.fullmatch, attached) if found]
    files += arguments.values("-T", "--upload-file")
    addresses = _addresses([*arguments.values("--url"), *arguments.operands])
    return Transfer(
        () if arguments.has("--unix-socket") else addresses,
        method=arguments.value("-X", "--request") or ("POST" if fields else "GET"),
        body="&".join(fields),
        auth="\n".join(arguments.values(*sorted(word_list("curl-auth")))),
        files=tuple(files),
        sends_input=bool({"-", ".", "/dev/stdin"}.intersection(files))
        or _substitutes(command.text, *fields, *addresses),
    )


def _wget(command: Command) -> Transfer:
    arguments = parse(command.args, word_list("wget-valued"))
    body = arguments.value("--post-data", "--body-data")
    files = arguments.values("--post-file", "--body-file")
    return Transfer(
        _addresses(arguments.operands),
        method=arguments.value("--method") or ("POST" if body or files else "GET"),
        body=body,
        auth="\n".join(arguments.values("--header", "--password")),
        files=tuple(files),
        sends_input=bool({"-", "/dev/stdin"}.intersection(files)) or _substitutes(command.text, body),
    )


def _httpie(command: Command) -> Transfer:
    arguments = parse(command.args, ("-a", "--auth", "-A", "--auth-type", "-o", "--output", "--session"))
    words = arguments.operands
    method = words.pop(0).upper() if words and words[0].upper() in _METHODS else ""
    headers = [item for item in words[1:] if re.match(r"[\w-]+:(?!=)", item)]
    fields = [item for item in words[1:] if item not in headers]
    return Transfer(
        tuple("localhost" + url if url.startswith(":") else url for url in words[:1]),
        method=method or ("POST" if fields else "GET"),
        body="&".join(fields),
        auth="\n".join([*headers, *arguments.values("-a", "--auth")]),
        files=tuple(found[1] for found in map(_ATTACHED_FILE.fullmatch, fields) if found),
        sends_input=True,
    )


def _powershell(command: Command) -> Transfer:
    lowered = [arg.lower() if arg.startswith("-") else arg for arg in command.args]
    arguments = parse(lowered, ("-uri", "-method", "-body", "-infile", "-outfile", "-headers"))
    return Transfer(
        _addresses([*arguments.values("-uri"), *arguments.operands]),
        method=arguments.value("-method") or "GET",
        body=arguments.value("-body"),
        files=tuple(arguments.values("-infile")),
    )


def _addresses(words: list[str]) -> tuple[str, ...]:
    """Where there are plain URLs, any other word is the value of an option that we don't know."""
    urls = [word for word in words if "://" in word]
    return tuple(word for word in urls or words if not word.startswith("file:") and not word.isdigit())


def _shell_or_socket(command: Command) -> Transfer:
    arguments = parse(
        command.args, word_list("ssh-valued") if command.program == "ssh" else ("-w", "-p", "-q", "-s", "-e")
    )
    listens = command.program != "ssh" and arguments.has("-l", "--listen")
    return Transfer(() if listens else tuple(arguments.operands[:1]), sends_input=True)


def _socat(command: Command) -> Transfer:
    ends = (re.match(r"(?i)(?:tcp|udp|openssl|ssl)[46]?(?:-connect)?:(.+)", arg) for arg in command.args)
    files = (re.match(r"(?i)(?:file|open):([^,]+)", arg) for arg in command.args)
    return Transfer(
        tuple(end[1] for end in ends if end), files=tuple(file[1] for file in files if file), sends_input=True
    )


def _copy(command: Command) -> Transfer:
    valued = set(word_list("copy-valued")) - (
        {"-P", "-i", "-o", "-F"} if command.program == "rsync" else set()
    )
    operands = parse(command.args, valued).operands
    remote = [operand for operand in operands if is_a("remote-path", operand)]
    uploads = operands[-1:] == remote[-1:]
    return Transfer(tuple(remote), files=tuple(name for name in operands if uploads and name not in remote))


def _upload(command: Command) -> Transfer:
    """`aws s3 cp FILE s3://…`, `gsutil cp FILE gs://…` and `gh gist create FILE`."""
    operands = [
        word.text
        for word in parse(command.args, (), ("-r", "-m", "-p", "--public")).words
        if not word.doubtful
    ]
    if operands[:2] == ["gist", "create"]:
        return Transfer(("gist.github.com",), files=tuple(operands[2:]), sends_input=True)
    if {"cp", "mv", "sync", "rsync"}.intersection(operands[:2]) and is_a("url", operands[-1]):
        return Transfer((operands[-1],), files=tuple(operands[1:-1][operands[0] in ("s3", "storage") :]))
    return Transfer(())


def _mail(command: Command) -> Transfer:
    arguments = parse(command.args, ("-s", "-a", "-A", "--attach"))
    recipients = tuple(word for word in arguments.operands if "@" in word)
    return Transfer(recipients, files=tuple(arguments.values("-a", "-A", "--attach")), sends_input=True)


def _probe(command: Command) -> Transfer:
    operands = parse(command.args, ("-c", "-W", "-w", "-t", "-i", "-p", "-connect")).operands
    names = tuple(word for word in operands if not word.startswith(("+", "@")) and not word.isdigit())[:1]
    return Transfer(names, sends_input=_substitutes(*names))


_READERS: dict[str, Callable[[Command], Transfer]] = {
    program: reader
    for programs, reader in (
        ("curl curlie", _curl),
        ("wget wget2 aria2c", _wget),
        ("http https xh xhs", _httpie),
        ("invoke-webrequest invoke-restmethod iwr irm", _powershell),
        ("ssh mosh sftp ftp lftp nc ncat netcat telnet", _shell_or_socket),
        ("socat", _socat),
        ("scp rsync", _copy),
        ("aws gsutil gcloud gh", _upload),
        ("mail mailx mutt sendmail", _mail),
        ("ping ping6 dig nslookup host traceroute mtr whois nmap", _probe),
    )
    for program in programs.split()
}
