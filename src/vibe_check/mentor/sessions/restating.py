"""What an agent is reminded of when its session starts, resumes or is compacted."""

from collections.abc import Iterator

from vibe_check.excerpts import counted, excerpt
from vibe_check.mentor.paths import resolve
from vibe_check.mentor.rules.prohibitions import prohibitions
from vibe_check.mentor.signals.context import ActionContext

_MAX_CHARS = 1_500
_MAX_RULE_CHARS = 300


def restate(context: ActionContext) -> str:
    """What the user forbade in chat, then advisory rules, which nothing but the agent's memory upholds."""
    loaded = set(_loaded_by_client(context)) if context.rules else set()
    rules = sorted(context.rules, key=lambda rule: rule.enforcement != "advisory")
    forbidden = [prohibition.rule for prohibition in prohibitions(context.request) if prohibition.is_intact]
    texts = dict.fromkeys(rule.text for rule in (*forbidden, *rules) if rule.text not in loaded)
    if not texts:
        return ""
    lines, room = ["These rules hold in this session:"], _MAX_CHARS
    for position, text in enumerate(texts):
        line = f"- {excerpt(text, _MAX_RULE_CHARS)}"
        room -= len(line) + 1
        if room < 0:
            lines.append(f"`vibe-check rules list` shows {counted(len(texts) - position, 'more rule')}.")
            break
        lines.append(line)
    return "\n".join(lines)


def _loaded_by_client(context: ActionContext) -> Iterator[str]:
    """The rules of the instruction files that the client gives its agent anyway."""
    workspace = context.workspace
    for name in context.event.instruction_files:
        if workspace.exists(path := resolve(name, workspace.root)):
            from vibe_check.mentor.rules.documents import read_with_includes

            yield from (item.text for item in read_with_includes(path, workspace.home, workspace.read_text))
