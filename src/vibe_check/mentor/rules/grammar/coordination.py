"""Several verbs under one "never": which objects they share, and where the "never" ends."""

from dataclasses import dataclass

from vibe_check.mentor.rules.grammar.phrases import base_form, pattern, split_list, whole

_ADVERB = r"(?:manually|directly|otherwise|silently|ever) "
# These start a list item far more often as nouns: "build artifacts", "log files", "access tokens".
_OFTEN_NOUNS = (
    r"(?:build|log|access|release|work|check|mock|import|issue|stage|run|start|update|make|go|pull|commit"
    r"|deploy|push)"
)
_THEN_ADVICE = (
    r",? (?:but |and (?=always|use|prefer|avoid|ask|never|don't|do not)"
    r"|(?<=, )(?=always |avoid |instead |just |only |prefer |please |never |don't |do not |no |ask ))"
)


@dataclass(frozen=True, slots=True)
class Group:
    verb: str
    """In its base form; empty if the phrase does not begin with a verb that we know."""
    rest: str
    joint: str = ""

    @property
    def phrase(self) -> str:
        return f"{self.verb} {self.rest}".strip()


def split_statement(text: str) -> list[str]:
    """ "Never X, always Y" is two statements."""
    return [part.strip(" ,") for part in pattern(_THEN_ADVICE).split(text) if part.strip(" ,")]


def split_groups(phrase: str) -> tuple[list[Group], str]:
    """The verbs that the negation covers, and what follows them, as in "never use npm, use pnpm"."""
    groups: list[Group] = []
    starts: list[int] = []
    position = 0
    for joint, item in split_list(_unslashed(phrase)):
        position = phrase.find(item, position)
        adverb = pattern(_ADVERB).match(item)
        first, _, rest = item[adverb.end() if adverb else 0 :].partition(" ")
        manner = f" {adverb[0].strip()}" if adverb and adverb[0].lower().startswith(("man", "dir")) else ""
        if not groups or _starts_group(first, rest, groups[-1]):
            verb = base_form(first)
            groups.append(Group(verb, (rest + manner).strip() if verb else item, joint))
            starts.append(position)
        else:
            last = groups[-1]
            groups[-1] = Group(
                last.verb, f"{last.rest}{', ' if joint in ',/' else f' {joint} '}{item}".strip(), last.joint
            )
    # A verb after "and" or a bare comma is under the negation only if an "or" closes the list.
    closing = max(
        (at for at, group in enumerate(groups) if group.joint in ("or", "nor", "and/or")), default=0
    )
    is_gerund = phrase.split(" ")[0].lower().endswith("ing")
    if is_gerund and all(phrase[start:].split(" ")[0].lower().endswith("ing") for start in starts):
        closing = len(groups) - 1
    after = phrase[starts[closing + 1] :] if closing + 1 < len(groups) and starts[closing + 1] >= 0 else ""
    return groups[: closing + 1], after


def _unslashed(phrase: str) -> str:
    first, space, rest = phrase.partition(" ")
    verbs = first.split("/")
    return " or ".join(verbs) + space + rest if all(map(base_form, verbs)) else phrase


def _starts_group(first: str, rest: str, previous: Group) -> bool:
    verb = base_form(first)
    if not verb:
        return False
    if not previous.rest or not previous.verb:
        return True
    if first.lower().endswith("ed"):
        return False
    if first.lower() == verb and whole(_OFTEN_NOUNS, verb) and rest:
        return (
            whole(
                r"(?:to|on|in|the|a|an|any|it|them|directly|anything|changes|code|secrets|tests"
                r"|migrations)\b.*|`.*",
                rest,
            )
            is not None
        )
    return True
