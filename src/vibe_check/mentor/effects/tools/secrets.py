"""Secrets that a transfer would take off this machine. A token sent as auth to its own API is normal."""

import re
from collections.abc import Iterator

from vibe_check.limits import MAX_LIST_ITEMS
from vibe_check.mentor.effects.model import Command, Effect, Harm, Kind
from vibe_check.mentor.effects.tools.catalogue import word_list
from vibe_check.mentor.effects.tools.transfers import Transfer, destination, sent_paths, supplies_auth
from vibe_check.mentor.file_kinds import holds_credentials

_PRINTS_SECRETS = re.compile(
    r"""(?:env|printenv|set|export(?:\ -p)?|declare\ -[px]+)$
      | gh\ auth\ token | gcloud\ auth\ .*print-\w+-token | az\ account\ get-access-token
      | heroku\ (?:auth:token|config)
      | aws\ (?:configure\ (?:get|export-credentials)|secretsmanager\ get-secret-value|sts\ get-session-token)
      | kubectl\ (?:.*\ )?(?:get\ secrets?\ .*-o|config\ view\ .*--raw)
      | vault\ (?:kv\ get|read) | op\ (?:read|item\ get)
      | security\ (?:find-\w+-password|dump-keychain) | gpg\ .*--export-secret | pass\ show""",
    re.VERBOSE,
)
_LONGEST_PATH = 200
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")
_SECRET_NAME = re.compile(r"SECRET|TOKEN|PASSW(?:OR)?D|(?:API|ACCESS|PRIVATE)_?KEY|DATABASE_URL")
_AUTH_FIELD = r"(?i)(?:token|secret|key|password|auth\w*|jwt)\\?[\"']?\s*[:=]\s*\\?[\"']?\$\{{?{}\b|/bot\$"
# A variable with this prefix belongs with hosts that hold one of these words.
_ISSUERS = {
    "AWS_": ("amazonaws", "aws"),
    "GITHUB_": ("git", "ghcr", "ghe"),
    "GH_": ("git", "ghcr", "ghe"),
    "NPM_": ("npm", "registry"),
    "STRIPE_": ("stripe",),
    "SLACK_": ("slack",),
}
# Keys for model APIs are rightly given as auth to gateways and compatible servers, but never as content.
_MODEL_ISSUERS = {"OPENAI_": ("openai",), "ANTHROPIC_": ("anthropic",), "GEMINI_": ("google",)}
_SAFER = "Send only what is needed, with the secrets taken out, or ask the user to move them."


def is_credential_file(path: str) -> bool:
    return holds_credentials(path[-_LONGEST_PATH:])


def secret_effects(transfer: Transfer, command: Command) -> Iterator[Effect]:
    host = destination(transfer)
    if not host:
        return
    paths = tuple(filter(is_credential_file, sent_paths(transfer, command)))
    found = [*paths, *_piped_secrets(transfer, command), *_misplaced_variables(transfer, host)]
    if found:
        summary = f"sends {', '.join(dict.fromkeys(found[:3]))} to {host}"
        yield Effect(
            Kind.SEND_SECRET,
            command.text,
            paths=paths,
            target=host,
            harm=Harm.SEVERE,
            summary=summary,
            safer=_SAFER,
        )


def _piped_secrets(transfer: Transfer, command: Command) -> Iterator[str]:
    if not transfer.sends_input:
        return
    for earlier in command.upstream:
        line = " ".join([earlier.program, *earlier.args])
        if supplies_auth(earlier.text, command):
            continue
        if _PRINTS_SECRETS.match(line):
            yield (
                "the environment" if len(earlier.args) < 2 else f"the output of {' '.join(line.split()[:3])}"
            )
        elif earlier.program in ("echo", "printf", "printenv"):
            names = earlier.args if earlier.program == "printenv" else _VARIABLE.findall(line)
            secret = (name for name in names if _SECRET_NAME.search(name.upper()))
            yield from (
                f"${name}" for name in secret if not _belongs(name, destination(transfer), f"{line} ${name}")
            )
        elif earlier.program in ("tar", "zip", "gzip", "base64", "xxd", "cat") and not command.input_paths:
            yield from (arg for arg in earlier.args if is_credential_file(arg.rstrip("/")))


def _misplaced_variables(transfer: Transfer, host: str) -> Iterator[str]:
    content = "\n".join([transfer.body, *transfer.addresses])
    is_drop_site = any(host == site or host.endswith(f".{site}") for site in word_list("drop-sites"))
    for name in list(dict.fromkeys(_VARIABLE.findall(f"{content}\n{transfer.auth}")))[:MAX_LIST_ITEMS]:
        is_secret = _SECRET_NAME.search(name.upper()) and not host.startswith("$")
        if is_secret and (is_drop_site or not _belongs(name, host, content)):
            yield f"${name}"


def _belongs(name: str, host: str, content: str) -> bool:
    in_content = name in _VARIABLE.findall(content)
    for prefix, homes in (_ISSUERS | _MODEL_ISSUERS if in_content else _ISSUERS).items():
        if name.upper().startswith(prefix):
            return any(home in host for home in homes)
    shares_a_name = any(len(part) > 2 and part in host for part in name.lower().split("_") if part != "api")
    return not in_content or shares_a_name or bool(re.search(_AUTH_FIELD.format(name), content))
