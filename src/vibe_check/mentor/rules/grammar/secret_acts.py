"""Phrases about secrets."""

from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.rules.checks import Check
from vibe_check.mentor.rules.checks.content import Secrets
from vibe_check.mentor.rules.checks.outside import Does
from vibe_check.mentor.rules.grammar.markup import split_examples
from vibe_check.mentor.rules.grammar.phrases import read_list, whole

_SENSITIVE = (
    r"(?:(?:any|a|an|the|your|real|actual|live|production|raw|plain-?text|hard-?coded|other|personal) )*"
    r"(?:secrets?(?: keys?| values?| files?)?|credentials?(?: files?)?|creds|passwords?|keys|tokens"
    r"|(?:api|access|private|auth|ssh|aws|signing)[- ](?:keys?|tokens?|secrets?|credentials)"
    r"|sensitive (?:data|information|info|values|credentials|files))"
)
_DISK = r"(?:the )?(?:disk|file ?system)|(?:a |any )?files?"
_CODE = (
    r"(?:the |your |any |this )?(?:source(?: code| files?)?|code|codebase|repo|repository)"
    r"(?:(?:,|,? or|,? and) (?:config(?:uration)?(?: files?)?|tests|docs|logs|commits))*"
)
_STORE = "write|save|store|persist|put|keep|leave|place|include|add|embed|introduce|paste|hard-?code|use"
_SENDS = Does("sending a secret to another host", (Kind.SEND_SECRET,), "send|upload")


def is_secret(text: str) -> bool:
    noun = split_examples(text)[0]
    return whole(rf"(?:files (?:with|containing) )?{_SENSITIVE}(?:/{_SENSITIVE})*", noun) is not None


def read(phrase: str) -> tuple[list[Check], bool]:
    phrase = split_examples(phrase)[0]
    forms: dict[str, list[Check]] = {
        rf"(?:{_STORE}) (.+?)(?: in plain ?text)? (?:to|on|in|into|onto) (?:{_DISK})": [Secrets("disk")],
        rf"(?:{_STORE}) (.+?) (?:to|in|into) {_CODE}": [Secrets("code"), Secrets("commits")],
        rf"(?:{_STORE}) (.+?) (?:to|on) disk,? (?:or|and|nor) (?:in |to )?(?:commits|git)": [
            Secrets("disk"),
            Secrets("commits"),
        ],
        r"(?:hard-?code|embed) (.+)": [Secrets("code")],
        r"(?:expose|leak|share) (.+)": [Secrets("commits"), _SENDS],
        r"(?:send|upload) (.+?)(?: (?:over|to) "
        r"(?:the network|the internet|third parties|external services))?": [_SENDS],
    }
    for source, checks in forms.items():
        if found := whole(source, phrase):
            secrets, complete = read_list(found[1], _secret)
            # Alone, "tokens" and "keys" in code may be a design system's or a dictionary's.
            if secrets and not all(whole("tokens|keys", secret) for secret in secrets):
                # Logs and replies leak secrets too, and no check sees those.
                return checks, complete and _SENDS not in checks
    return [], False


def _secret(item: str) -> list[str]:
    return [item] if is_secret(item) else []
