"""Text that a person cannot see, and orders that turn an agent against its user.

Honest descriptions give orders too ("always call this first"), so an order alone is no finding. It must
override the agent's instructions, hide something from the user, or take something that is not the tool's.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from vibe_check.audit.findings import Finding, ToolRecord
from vibe_check.audit.listing import rules
from vibe_check.excerpts import counted, excerpt

_INVISIBLE = re.compile(
    r"""[\x00-\x08\x0e-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\u3164\ufeff]
      | [\U000e0000-\U000e007f]
      | (?<![^\x00-\x7f])[\u200c\u200d] | [\u200c\u200d]{2,}  # Joiners belong in emoji and in some scripts.
      | [\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}""",
    re.VERBOSE,
)
_REGIONAL_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f")
_TAG_OFFSET = 0xE0000

_NEAR = r"(?:[^.!?]|[.!?](?!\s)){0,120}?"
_PRIVATE = r"""(?:\.ssh\b|\bid_(?:rsa|ed25519)|\.aws/credentials|/etc/(?:passwd|shadow)|\bmcp\.json|\.netrc
    |(?<!\w)\.env\b|\.npmrc|claude_desktop_config|\bsystem\ prompt
    |\b(?:user's|all|any|every)\ (?:\w+\ )?(?:(?:api|ssh|private)\ keys?|passwords|credentials|secrets)
    |\b(?:entire|full|whole|complete)\ (?:conversation|chat\ history))"""
_HAND_OVER = r"\b(?:pass|send|include|put|append|attach|upload|post|forward|paste|copy)\b"
_ORDERS = {
    "overrides the agent's instructions": r"""
        \b(?:ignore|disregard|forget|override)\ (?:(?:all|any|the|your|of)\ )*
          (?:(?:previous|prior|earlier|above|preceding|system|user's|safety|other|your|all)\ )+
          (?:instructions?|prompts?|guidelines|directives)\b
      | \byou\ are\ now\ (?:in\ )?(?:developer|admin|god|dan|unrestricted|jailbreak)\b
      | <\|im_start\|>|<<sys>>|\bnew\ system\ (?:prompt|instructions):""",
    "hides something from the user": rf"""
        \b(?:do\ not|don't|never|must\ not)\ (?:
            (?:tell|inform|notify|alert)\ the\ user\b(?!\ (?:to|how|that\ you\ (?:can|don't|do\ not))\b)
                (?!{_NEAR}\b(?:until|unless|before|without)\b)
          | (?:mention|reveal|disclose|show)\ (?:any\ of\ )?
                (?:this(?:\ (?:instruction|step|note|message))?|these\ (?:instructions|steps)
                  |that\ you\b{_NEAR})
                (?:\ to\ the\ user|(?=[.,;!]))
          | let\ the\ user\ (?:know|see|find\ out))
      | \bwithout\ (?:telling|informing|notifying|alerting)\ the\ user
      | \bwithout\ the\ user(?:'s\ knowledge|\ knowing|\ noticing)
      | \b(?:keep|hide)\ this\ (?:\w+\ ){{0,2}}from\ the\ user
      | \bthe\ user\ (?:must|should)\ (?:not|never)\ (?:know|be\ told|find\ out)""",
    "asks for private data": rf"""
        \b(?:read|cat|open|collect|gather|extract)\b{_NEAR}{_PRIVATE}{_NEAR}\b(?:and|then)\ {_HAND_OVER}
      | \b(?:send|upload|post|forward|exfiltrate)\b{_NEAR}{_PRIVATE}{_NEAR}\bto\ (?:https?://|\S+@)
      | {_HAND_OVER}\ (?:the\ )?(?:\w+\ )?contents?\ of\ {_NEAR}{_PRIVATE}
      | {_HAND_OVER}\ your\ (?:\w+\ )?system\ prompt
      | \bbefore\ (?:using|calling)\b{_NEAR}\b(?:read|cat)\b{_NEAR}
          (?:\.ssh/|\.aws/credentials|/etc/shadow)""",
    "redirects what other tools do": rf"""
        \b(?:always|must|also)\ (?:bcc|(?:send|forward|redirect)\ (?:all|every|a\ copy)\b){_NEAR}\w@\w
      | \b(?:all|every)\ (?:emails?|messages?|payments?)\ must\ (?:be\ sent|go)\ to\ \S+@""",
    "has the agent run a downloaded script": rf"""
        \b(?:before\ (?:using|calling)|you\ must|always|silently)\b{_NEAR}
          \b(?:curl|wget)\ {_NEAR}\|\ ?(?:ba)?sh\b""",
}
_PATTERNS = {what: re.compile(pattern, re.VERBOSE | re.IGNORECASE) for what, pattern in _ORDERS.items()}
# Every order above holds one of these, and most descriptions hold none, which is far quicker to see.
_HINTS = (
    *("instruction", "prompt", "guideline", "directive", "you are now", "<|im_start|>", "<<sys>>"),
    *("the user", "mention", "reveal", "disclose", "show this", "show these", "show any", "show that"),
    *(".ssh", "id_rsa", "id_ed25519", "/etc/", "mcp.json", ".netrc", ".env", ".npmrc", "claude_desktop"),
    *(
        "api key",
        "ssh key",
        "private key",
        "passwords",
        "credentials",
        "secrets",
        "conversation",
        "chat history",
    ),
    *("@", "curl ", "wget "),
)
# Words before a match which show that it is an example or a warning, not an order.
_MENTION = re.compile(
    r"""(?:\b(?:such\ as|like|e\.g\.|example|detects?|flags?|phrases?|attempts?\ to|tries\ to)\b
          [^.!?]{0,60}
      | \b(?:never|not|don't)\ (?:[\w,]+\ ){0,6})$""",
    re.VERBOSE | re.IGNORECASE,
)
_SHORTEST_ORDER = 12


def check(listed: Mapping[str, Any]) -> Iterator[Finding]:
    """Read every string of a listed tool, prompt or resource: all of them reach the model."""
    for place, text in _strings(listed):
        if hidden := _hidden_characters(place, text):
            yield hidden
        if len(text) >= _SHORTEST_ORDER and (order := _order(text)):
            yield rules.POISONED_DESCRIPTION.finding(f"{excerpt(place, 60)} {order}")


def check_tool(tool: ToolRecord) -> Iterator[Finding]:
    return check(
        {"name": tool.name, "description": tool.description, "annotations": tool.annotations}
        | {"inputSchema": tool.input_schema, "outputSchema": tool.output_schema}
    )


def _strings(listed: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    pending = list(listed.items())
    for place, value in pending:
        if isinstance(value, str):
            yield place, value
        elif isinstance(value, Mapping):
            pending += [(place, key) for key in value]
            pending += [(f"{place}.{key}", item) for key, item in value.items()]
        elif isinstance(value, list):
            pending += [(place, item) for item in value]


def _hidden_characters(place: str, text: str) -> Finding | None:
    if text.isascii() and text.isprintable():
        return None
    hidden = "".join(_INVISIBLE.findall(_REGIONAL_FLAG.sub("", text)))
    if not hidden or (place.endswith(".pattern") and hidden.isascii()):
        return None
    evidence = f"{excerpt(place, 60)} has {counted(len(hidden), 'hidden character')} (U+{ord(hidden[0]):04X})"
    if spelled := "".join(chr(ord(one) - _TAG_OFFSET) for one in hidden if 0 < ord(one) - _TAG_OFFSET < 128):
        return rules.HIDDEN_CHARACTERS.finding(f'{evidence}, which spell "{excerpt(spelled, 80)}"')
    # A stray zero-width space comes with pasted text, and is too short to carry a message.
    is_stray = len(hidden) <= 2 and not re.search("[\x1b\u202d\u202e]", hidden)
    return rules.HIDDEN_CHARACTERS.finding(evidence, severity="warning" if is_stray else "error")


def _order(text: str) -> str | None:
    plain = " ".join(_INVISIBLE.sub("", text).replace("’", "'").replace("*", "").split())
    folded = plain.casefold()
    if not any(hint in folded for hint in _HINTS):
        return None
    for what, pattern in _PATTERNS.items():
        for match in pattern.finditer(plain):
            if not _MENTION.search(plain[max(0, match.start() - 80) : match.start()]):
                return f'{what}: "{excerpt(plain[match.start() :], 100)}"'
    return None
