"""Split a step into clauses, in the order of doing, and tell an order from a description."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from vibe_check.mentor.language.negation import is_negated, split_at_refusal
from vibe_check.mentor.language.sentences import sentences
from vibe_check.mentor.plans.lexicon import base_verb, pattern, verb_of, words

QUOTED = re.compile(r"""`[^`]*`|"[^"]{1,200}"|(?<!\w)'[^']{1,200}'(?!\w)""")
# Inside quoted text, and after "e.g.", these stand in for the characters at which a sentence would be cut.
_PROTECT, _RESTORE = str.maketrans(" ;", "\ue000\ue001"), str.maketrans("\ue000\ue001", " ;")
_UNBROKEN = re.compile(rf"{QUOTED.pattern}|\b(?:e\.g|i\.e|vs)\. | \. ")
_JOINT = re.compile(
    r"(?P<hard>\s(?:-+>|→|--)\s|,?\s(?:and\s)?then\s|,?\sbut\s(?!not\b))"
    r"|,\s(?:and\s|or\s|so\s)?|\s(?:and|so)\s|:\s|\s\(|\s(?=i'll |i will )|\s(?P<link>by|before|after)\s"
)
_WORD = re.compile(r"[a-z][a-z'-]*(?![\w/(]|\.\w)")
# A verb that the lexicon lacks still shows by the article after it.
_TAKES_OBJECT = re.compile(r"[a-z-]+(?<!ing)(?<!ed)(?<![^s]s) (?:the|an?|all|each|every|its?|them|those)\b")
_COORDINATED = re.compile(r"(?: up| down| out| away)?(?:,? and |, |/)")
_PASSIVE = re.compile(r"(.{1,80}?) will (?:then |also |just |simply )?be ([a-z]+ed)\b(.*)")
# "Reset logic is shared" opens with a noun.
_IS_SUBJECT = re.compile(
    r"(?:(?!(?:the|an?|all|any|it|them|that|which|what\w*|if|when|whether|sure|every\w*|any\w+) )\S+ ){0,3}"
    r"(?:is|are|was|were|has|does|must|should|will|would|can|may)\b"
)
_BARE_NOUNS = re.compile(r"[a-z-]+(?: (?!(?:it|them|the|an?|all)\b)[a-z]+(?:,.*)?|,.*)")
_FIRST_PERSON = re.compile(r"\b(?:i|we|let's)\b")
_ENDS_IN_NAME = re.compile(r"(?: [A-Z]{4,}|for `[^`]*`)$")
_LONGEST_CLAUSE = 600


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    """As written, without what it rules out."""
    lowered: str
    verbs: tuple[str, ...] = ()
    """In base form: both of "drop and recreate the table". Only an order has any."""
    object: str = ""
    """What follows the verbs, in lower case."""
    ruled_out: str = ""
    """The rest, from its negation on, in lower case: "without running the tests"."""
    is_description: bool = False
    """It tells what something else does, such as the code that the step adds."""

    def does(self, *verb_lists: str) -> bool:
        return not words(*verb_lists).isdisjoint(self.verbs)

    def orders(self, name: str) -> re.Match[str] | None:
        """Whether the lexicon's pattern fits the order from its verb on."""
        for verb in self.verbs:
            if found := pattern(name).match(f"{verb} {self.object} {self.ruled_out}".rstrip()):
                return found
        return None


def split_sentences(text: str) -> list[str]:
    """As `sentences`, but never inside quoted text."""
    protected = _UNBROKEN.sub(lambda found: found[0].translate(_PROTECT), text)
    return [sentence.translate(_RESTORE) for sentence in sentences(protected)]


def read_clauses(text: str) -> list[Clause]:
    """The clauses that are not negated."""
    return [clause for sentence in split_sentences(text) for clause in _clauses_of(sentence)]


def hide_quoted(text: str) -> str:
    """Lower case and of the same length, so that positions carry over."""
    return QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text).replace("İ", "i").lower()


def _clauses_of(sentence: str) -> list[Clause]:
    found: list[Clause] = []
    deferred: list[Clause] = []
    pieces = list(_pieces(re.sub(r"(?<=\S)[.!:]$", "", sentence)))
    in_negated_list = False
    previous: Clause | None = None
    for index, (joint, piece) in enumerate(pieces):
        in_negated_list = (in_negated_list and _continues_list(pieces, index)) or _opens_negated(piece)
        if in_negated_list:
            continue
        is_description = previous is not None and _describes(previous, joint, piece)
        for start in range(0, len(piece), _LONGEST_CLAUSE):
            previous = _clause(piece[start : start + _LONGEST_CLAUSE], joint, is_description=is_description)
            if previous.lowered.startswith("before ") and index + 1 < len(pieces):
                deferred.append(previous)
            elif previous.object or previous.verbs:
                found.insert(len(found) - 1 if joint == "after" and found else len(found), previous)
    return found + deferred


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Each piece with the joint before it. A comma or an "and" counts only where a new action follows it."""
    hidden = hide_quoted(text)
    start, joint = 0, ""
    for match in _JOINT.finditer(hidden):
        before = hidden[max(start, match.start() - _LONGEST_CLAUSE) : match.start()]
        # "Add patterns for DROP, TRUNCATE and DELETE" lists names.
        is_name = text[match.end() : match.end() + 4].isupper() and _ENDS_IN_NAME.search(
            text, max(0, match.start() - 80), match.start()
        )
        if match["hard"] or (
            not is_name and _starts_action(match, before, hidden[match.end() : match.end() + 80])
        ):
            yield joint, text[start : match.start()]
            start, joint = match.end(), "then" if match["hard"] else match[0].strip()
    yield joint, text[start:].rstrip()


def _starts_action(joint: re.Match[str], before: str, after: str) -> bool:
    rest = _without_filler(after)
    first = _WORD.match(rest)
    if joint["link"]:
        return first is not None and bool(verb_of(first[0])) and (first[0].endswith("ing") or rest != after)
    if _opens_negated(after) or (first is not None and _FIRST_PERSON.match(after)):
        return True
    if first is None:
        # Quoted text after other quoted text continues a list.
        return rest.startswith("_") and "(" not in joint[0] and not before.endswith("_")
    if joint[0] == ", " and first[0].endswith("ing") and pattern("discard").match(verb_of(first[0])):
        return True
    if not base_verb(first[0]):
        return _is_unlisted_verb(rest) or (joint[0] in (": ", ", so ") and first[0] in words("programs"))
    last = before.rpartition(" ")[2]
    is_verb_list = base_verb(last) and (" to " in before[-30:] or " " not in _without_filler(before))
    return joint[0] == ": " or not is_verb_list


def _opens_negated(piece: str) -> bool:
    """Whether a negation comes before the verb, as in "I will not…" and "No need to…"."""
    hidden = hide_quoted(piece[:120])
    rest = _without_filler(hidden)
    opening = " ".join(rest.split()[: 2 if pattern("auxiliary").match(rest) else 1])
    return (
        is_negated(opening) or rest.startswith(("instead of", "rather than")) or "instead of" in hidden[:11]
    )


def _continues_list(pieces: list[tuple[str, str]], index: int) -> bool:
    """ "I won't A, B or C" negates all three; "Don't A, do B" only the first."""
    for joint, piece in pieces[index : index + 6]:
        if joint in ("before", "after", "by", ":", "("):
            return True
        if not joint.startswith(",") or re.match(r"(?:i|we|will|instead|just)\b", piece.lower()):
            return False
        if joint.endswith("or") or " or " in piece or " nor " in piece:
            return True
    return False


def _describes(previous: Clause, joint: str, piece: str) -> bool:
    """Whether a piece goes on describing: "The hooks run and delete it", "Add `purge()`: drop each row"."""
    if _FIRST_PERSON.match(piece.lower()):
        return False
    if previous.is_description:
        return joint not in ("so", ", so")
    if previous.verbs:
        return joint in (":", "(") and previous.does("build_verbs")
    # "Links to the entity files, deploy workflow" lists things.
    is_listed = joint in (",", "and", ", and") and not pattern("connective").match(previous.lowered)
    if is_listed and _BARE_NOUNS.fullmatch(piece.lower()):
        return True
    is_narrated = pattern("narration").match(previous.lowered) and not previous.lowered.startswith("i ")
    return joint == "(" or bool(is_narrated and joint in ("and", ", and", "by", "before", "after"))


def _clause(piece: str, joint: str, *, is_description: bool) -> Clause:
    hidden, lowered = hide_quoted(piece), piece.replace("İ", "i").lower()
    start = len(hidden) - len(_without_filler(hidden))
    if order := re.match(r"(?:before|after|once) ", hidden[start:]):
        joint, start = order[0].strip(), len(hidden) - len(_without_filler(hidden[start + order.end() :]))
    takes_gerund = (
        joint in ("by", "before", "after", ",") or _FIRST_PERSON.search(hidden, 0, start) is not None
    )
    verbs, end = ((), start) if is_description else _verbs(hidden, start, takes_gerund=takes_gerund)
    passive = None if verbs or is_description else _PASSIVE.fullmatch(lowered, start)
    if passive and (verb := verb_of(passive[2])):
        return Clause(piece, lowered, (verb,), passive[1] + passive[3])
    cut = len(hidden) - len(split_at_refusal(hidden[end:])[1])
    kept = lowered[:cut].rstrip(" ,")
    return Clause(piece[: len(kept)], kept, verbs, kept[end:].strip(), lowered[cut:], is_description)


def _verbs(hidden: str, start: int, *, takes_gerund: bool) -> tuple[tuple[str, ...], int]:
    """The verbs that open an order, and where they end."""
    read = verb_of if takes_gerund else base_verb
    verbs: list[str] = []
    position = end = start
    while (word := _WORD.match(hidden, position)) and (verb := read(word[0])):
        if verb != word[0] and word[0].endswith("ed"):
            break
        verbs.append(verb)
        end = word.end()
        if not (joint := _COORDINATED.match(hidden, end)):
            break
        position = joint.end()
    if not verbs and word and _is_unlisted_verb(hidden[start:]):
        return (word[0],), word.end()
    return ((), start) if _IS_SUBJECT.match(hidden, end + 1) else (tuple(verbs), end)


def _is_unlisted_verb(text: str) -> bool:
    return bool(_TAKES_OBJECT.match(text)) and not pattern("connective").match(text)


def _without_filler(text: str) -> str:
    opening = _opening().match(text)
    return text[opening.end() :] if opening else text


@cache
def _opening() -> re.Pattern[str]:
    return re.compile(rf"(?:[^\w`\"'./~$@-]|{pattern('filler').pattern}(?![-.']\w))*+")
