"""Split a step into clauses: one act each, in the order of doing, with what is negated set aside."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from vibe_check.mentor.plans.lexicon import pattern, verb_of, words

_QUOTED = re.compile(r"""`[^`]*`|"[^"]{1,200}"|(?<!\w)'[^']{1,200}'(?!\w)""")
_JOINT = re.compile(
    r"(?P<hard>[.!?;]\s+|\s[-–—>→]+\s|,?\s+(?:and\s+)?then\s+|,?\s+but\s+(?!not\b))"
    r"|(?P<soft>,\s+(?:and\s+|or\s+|so\s+)?|\s+(?:and|so)\s+|:\s+|\s+\(|\s+(?=i'll |i will ))"
    r"|\s+(?P<link>by|before|after|that|which|to)\s+"
)
_WORD = re.compile(r"[a-z][a-z'-]*(?![\w/]|\.\w)")
# A verb that the lexicon lacks still shows by the article after it.
_TAKES_OBJECT = re.compile(
    r"(?!(?:with|for|from|in|on|to|of|at|as|by|if|is|or|not|since|because|including|like|when|where|while)\b)"
    r"[a-z-]+(?<!ing)(?<!ed)(?<![^s]s) (?:the|an?|all|each|every|it|them|its|those)\b"
)
_COORDINATED = re.compile(r"(?: up| down| out| away)?(?:,? and |, |/)")
_LEADING_ORDER = re.compile(r"(before|after|once)\s+")
_PASSIVE = re.compile(
    r"(.{1,80}?) (?:will (?:then |also )?be|gets?|should be|can be) ([a-z]+(?:ed|en))\b(.*)"
)
_NEW_SUBJECT = re.compile(r"(?:i|we|will|instead|just)\b")
_SUBORDINATE = re.compile(r"\b(?:that|which|if|whether|so|since|because|as|who|sure)\b")
_NAMES_IN_CAPITALS = re.compile(r"(?: [A-Z]{4,}|for `[^`]*`)$")
_HYPOTHETICAL = re.compile(
    r"[\w-]+ing (?:\S+ ){0,6}(?:would|could|might|is (?:not|too|off|out)|isn't|won't)\b"
)
_FULL_STOP = re.compile(r"(?<=\S)\.$")
_LONGEST_CLAUSE = 600


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    """As written, without its negated part."""
    lowered: str
    verbs: tuple[str, ...]
    """In base form: both of "drop and recreate the table"."""
    object: str
    """What follows the verbs, in lower case."""

    def does(self, *verb_lists: str) -> bool:
        return not words(*verb_lists).isdisjoint(self.verbs)


def read_clauses(text: str) -> list[Clause]:
    """The clauses that will be carried out."""
    text = text.replace("’", "'")
    affirmed: list[Clause] = []
    pieces = list(_pieces(text))
    in_negated_list = False
    deferred: list[Clause] = []
    for index, (joint, piece) in enumerate(pieces):
        in_negated_list = in_negated_list and _continues_list(pieces, index)
        kept, dropped = ("", piece) if in_negated_list else _split_negation(piece)
        if dropped:
            in_negated_list = not _without_filler(kept.lower())
        for start in range(0, len(kept), _LONGEST_CLAUSE):
            clause = _clause(kept[start : start + _LONGEST_CLAUSE])
            if clause.lowered.startswith("before ") and index + 1 < len(pieces):
                deferred.append(clause)
            elif clause.object or clause.verbs:
                affirmed.insert(len(affirmed) - 1 if joint == "after" and affirmed else len(affirmed), clause)
    return affirmed + deferred


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Each piece with the joint before it. A soft joint counts only where a new action follows it."""
    hidden = _hide_quoted(text)
    start, joint = 0, ""
    for match in _JOINT.finditer(hidden):
        # "Add patterns for DROP, TRUNCATE and DELETE" lists names.
        if (
            match["soft"]
            and text[match.end() : match.end() + 4].isupper()
            and _NAMES_IN_CAPITALS.search(text, start, match.start())
        ):
            continue
        before = hidden[start : min(match.start(), start + _LONGEST_CLAUSE)]
        if match["hard"] or _starts_action(match, before, hidden[match.end() : match.end() + 80]):
            yield joint, text[start : match.start()]
            start, joint = match.end(), "." if match["hard"] else match[0].strip()
    yield joint, _FULL_STOP.sub("", text[start:].rstrip())


def _hide_quoted(text: str) -> str:
    """Lower case and of the same length, so that positions carry over."""
    return _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text).replace("İ", "i").lower()


def _starts_action(joint: re.Match[str], before: str, after: str) -> bool:
    rest = _without_filler(after)
    if joint["link"]:
        return _starts_linked_action(joint["link"], before, rest, has_subject=rest != after)
    if rest.startswith("no ") or pattern("negator").search(after[: len(after) - len(rest) + 12]):
        return True
    first = _WORD.match(rest)
    if first is None or not verb_of(first[0]):
        return bool(_TAKES_OBJECT.match(rest) or _starts_command(joint[0], before, rest))
    last = before.rpartition(" ")[2]
    is_verb_list = last == verb_of(last) and (" to " in before[-30:] or " " not in _without_filler(before))
    is_base_form = first[0].replace("-", "").endswith(verb_of(first[0]).replace("-", ""))
    return (is_base_form or rest != after) and not is_verb_list


def _starts_command(joint: str, before: str, rest: str) -> bool:
    """Quoted text after other quoted text continues a list."""
    return rest.startswith("_") and "(" not in joint and not before.endswith("_")


def _starts_linked_action(link: str, before: str, rest: str, *, has_subject: bool) -> bool:
    first = _WORD.match(rest)
    verb = verb_of(first[0]) if first else ""
    if first is None or not verb:
        return False
    if link in ("by", "before", "after"):
        return first[0].endswith("ing") or (has_subject and link != "by")
    # What a script does is part of the plan only if the plan runs it.
    return (verb in words("remove_verbs") or verb in words("wipe_verbs")) and _clause(before).does(
        "run_verbs"
    )


def _continues_list(pieces: list[tuple[str, str]], index: int) -> bool:
    """ "I won't A, B or C" negates all three; "Don't A, do B" only the first."""
    for joint, piece in pieces[index : index + 6]:
        if not joint.startswith(",") and joint not in ("before", "after", "by", "to", "that", "which"):
            return False
        if _NEW_SUBJECT.match(piece.lower()):
            return False
        if not joint.startswith(",") or joint.endswith("or") or " or " in piece or " nor " in piece:
            return True
    return False


def _split_negation(piece: str) -> tuple[str, str]:
    hidden = _hide_quoted(piece)
    opening = len(hidden) - len(_without_filler(hidden))
    if hidden.startswith(("no ", "not ", "nothing ", "nor "), opening) or _HYPOTHETICAL.match(
        hidden, opening
    ):
        return "", piece
    found = pattern("negator").search(hidden, max(0, opening - 6))
    # A negation inside a relative clause describes something: "delete the tests that do not pass".
    if found and not _SUBORDINATE.search(hidden, 0, found.start()) and hidden[found.end() :][:7] != " forget":
        return piece[: found.start()].strip(), piece[found.start() :]
    if found := pattern("alternative").search(hidden):
        return piece[: found.start()].strip(), piece[found.start() :]
    return piece.strip(), ""


def _clause(text: str) -> Clause:
    lowered = text.lower()
    rest = _without_filler(_LEADING_ORDER.sub("", lowered, 1) if _LEADING_ORDER.match(lowered) else lowered)
    if (passive := _PASSIVE.fullmatch(rest)) and not verb_of(rest.partition(" ")[0]):
        rest = f"{passive[2]} {passive[1]}{passive[3]}"
    rest = rest.replace("get rid of", "remove", 1)
    verbs: list[str] = []
    position = 0
    while (word := _WORD.match(rest, position)) and (verb := verb_of(word[0])):
        verbs.append(verb)
        position = word.end()
        joint = _COORDINATED.match(rest, position)
        following = joint and _WORD.match(rest, joint.end())
        if not (joint and following and verb_of(following[0])):
            break
        position = joint.end()
    return Clause(text, lowered, tuple(verbs), rest[position:].strip())


def _without_filler(text: str) -> str:
    opening = _opening().match(text)
    return text[opening.end() :] if opening else text


@cache
def _opening() -> re.Pattern[str]:
    return re.compile(rf"(?:[\s,:*(]|{pattern('filler').pattern}(?![-.']\w))*+")
