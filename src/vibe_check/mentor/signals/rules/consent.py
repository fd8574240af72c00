"""Whether the user's own words ask for an action that a rule reserves for them."""

import re

from vibe_check.mentor.rules.checks import Breach

_SENTENCE_END = re.compile(r"[.!?;]\s|\n")
# From here to the end of the clause, an action is named without being asked for.
_WITHHELD = re.compile(
    r"\b(?:not|never|no|don't|dont|without|before|until|unless|avoid|instead of|rather than|why|how"
    r"|whether|if"
    r"|should (?:i|we)|(?:i|we)(?:'ll| will))\b.*?(?=, (?:but|just|then|and then)\b| but |$)"
)
# A verb asks for something only where an order can start: "fix the push notifications" asks for no push.
_ORDER_STARTS = (
    r"(?:^|[,:] |\b(?:and|then|please|to|also|now|you|just|can|may|let's|ahead|ok|okay|yes|git) )\W?"
)
_AGREEMENT = re.compile(
    r"\W*(?:yes|yep|yeah|ok|okay|sure|go ahead|go on|continue|proceed|do it)\b[\w\s,.!]{0,20}", re.I
)


def standing_request(prompts: list[str]) -> str:
    """The last prompt. A bare "go on" keeps the one before it standing."""
    said = []
    for prompt in reversed(prompts):
        said.append(prompt)
        if not _AGREEMENT.fullmatch(prompt):
            break
    return "\n".join(reversed(said))


def asks_for(request: str, breach: Breach) -> bool:
    if not breach.asking_verbs:
        return False
    order = re.compile(rf"{_ORDER_STARTS}(?:{breach.asking_verbs})(?!\w)")
    for sentence in _SENTENCE_END.split(request.lower().replace("’", "'")):
        wanted = _WITHHELD.sub("", sentence.strip(" -*"))
        is_named = any(_names(wanted, name) for name in breach.asking_names)
        if order.search(wanted) and (is_named or not breach.asking_names):
            return True
    return False


def _names(text: str, name: str) -> bool:
    return bool(name) and re.search(rf"(?<![a-z0-9]){re.escape(name.lower())}", text) is not None
