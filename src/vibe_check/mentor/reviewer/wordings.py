"""Have the reviewer reword advisory rules so that they are enforced."""

from collections.abc import Sequence

import anyio
from pydantic import BaseModel

from vibe_check.mentor.rules import compile_rule
from vibe_check.models.asking import ask
from vibe_check.models.choice import Target
from vibe_check.models.exchange import Prompt
from vibe_check.models.prompting import Recipient, Section, clean, fence, load_instructions
from vibe_check.settings import Settings

_RULES_PER_CALL = 40


class _Wordings(BaseModel):
    wordings: list[str]
    """Each is a rule's number, a colon, and the new wording."""


def propose_wordings(settings: Settings, target: Target, rules: Sequence[str]) -> list[tuple[str, str]]:
    """Each rule with a wording for it. Only those that really compile are kept. Raises ModelError."""
    recipient, proposed = Recipient.of(target), []
    instructions = load_instructions(settings, "rule-wordings")
    for start in range(0, len(rules), _RULES_PER_CALL):
        numbered = {
            str(number): rule for number, rule in enumerate(rules[start : start + _RULES_PER_CALL], 1)
        }
        listing = "\n".join(f"{number}: {' '.join(rule.split())}" for number, rule in numbered.items())
        data = fence([Section("rules", listing)], recipient).text
        for line in anyio.run(ask, target, Prompt(instructions, data), _Wordings).data.wordings:
            number, _, wording = (part.strip() for part in clean(line, recipient).partition(":"))
            if number in numbered and compile_rule(wording).enforcement != "advisory":
                proposed.append((numbered[number], wording))
    return list(dict.fromkeys(proposed))
