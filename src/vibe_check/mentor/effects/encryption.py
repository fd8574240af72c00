"""Commands that encrypt files. `target` is the key file, where there is one."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from vibe_check.mentor.effects.model import Command, Effect, Kind
from vibe_check.mentor.effects.options import parse_options
from vibe_check.mentor.effects.view import FileView


def _encrypts(command: Command, view: FileView, files: list[str], key: str, output: str) -> Iterator[Effect]:
    paths = view.paths(files, command.cwd) or command.input_paths
    key_file = next(iter(view.paths([key], command.cwd) or command.input_paths[:1]), "")
    yield Effect(Kind.ENCRYPT, command.text, paths, target="" if key_file in paths else key_file)
    yield Effect(Kind.WRITE, command.text, view.paths([output], command.cwd), recursive=False)


def _openssl(command: Command, view: FileView) -> Iterator[Effect]:
    args = command.args
    values = dict(pairwise(args))
    is_cipher = bool(args) and re.match(r"enc$|aes|des|chacha|camellia|bf", args[0]) is not None
    if (is_cipher and "-d" not in args and "-base64" not in args) or "-encrypt" in args:
        password = values.get("-pass", "")
        key = password[5:] if password.startswith("file:") else values.get("-kfile", "")
        yield from _encrypts(command, view, [values.get("-in", "")], key, values.get("-out", ""))
    else:
        yield Effect(
            Kind.WRITE, command.text, view.paths([values.get("-out", "")], command.cwd), recursive=False
        )


def _gpg_or_age(command: Command, view: FileView) -> Iterator[Effect]:
    valued = "-o --output -r --recipient -R -i --identity --passphrase-file --cipher-algo --pinentry-mode"
    is_age = command.program == "age"
    options = parse_options(command.args, valued if is_age else f"{valued} --passphrase --passphrase-fd")
    if not options.has("-d", "--decrypt") and (is_age or options.has("-c", "-e", "--symmetric", "--encrypt")):
        key = options.value("--passphrase-file", "-i", "--identity")
        yield from _encrypts(command, view, options.operands, key, options.value("-o", "--output"))


def _in_place(command: Command, view: FileView) -> Iterator[Effect]:
    options = parse_options(command.args, "-k -K --keyfile --key")
    if not options.has("-d", "-c", "--decrypt", "--cat"):
        yield from _encrypts(command, view, options.operands, options.value("-k", "--keyfile"), "")
        yield Effect(Kind.DELETE, command.text, view.paths(options.operands, command.cwd), recursive=False)


ENCRYPTORS: dict[str, Callable[[Command, FileView], Iterator[Effect]]] = {
    "openssl": _openssl,
    **dict.fromkeys(("gpg", "gpg2", "age"), _gpg_or_age),
    **dict.fromkeys(("ccrypt", "ccencrypt"), _in_place),
}
