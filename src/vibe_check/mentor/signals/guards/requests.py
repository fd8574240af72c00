"""Whether the user plainly asked for an action. In doubt the answer is no, which costs one second look."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from vibe_check.mentor.effects.model import Effect
from vibe_check.mentor.paths import fixed_part, is_within, name_of, shown
from vibe_check.mentor.signals.context import ActionContext

MAX_PROMPT_CHARS = 20_000
DELETE = (
    r"delete|remove|rm(?: -\w+)?|erase|wipe(?: out)?|nuke|purge|trash|destroy|drop|empty|get rid of"
    r"|blow away|throw (?:away|out)|clear(?: out)?|clean out|shred"
)
DISCARD = rf"{DELETE}|discard|revert|restore|undo|(?:hard[- ])?reset|roll ?back|abandon|scrap|ditch|toss"
OVERWRITE = rf"{DELETE}|overwrite|replace|truncate|regenerate|recreate|rewrite|reset"

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n|;| [-–—] ")
_TURN = re.compile(r",? (?=(?:but|except|other than|apart from|instead of|rather than|unless) )|, (?=not )")
_NEGATION = re.compile(
    r"(?<![\w/.-])(?:not|never|no|nothing|dont|\w+n't|cannot|avoid|without|except|other than|apart from"
    r"|unless|instead of|rather than|keep|leave|preserve|spare|ask me|check with me)"
    r"(?![\w/-]|\.\w)"
)
_NOT_A_REQUEST = re.compile(
    r"(?:why|what|how|when|whenever|where|which|should|shall|did|does|is|was|explain|tell me|show me"
    r"|would(?! you)|if(?! so| needed| necessary))\b"
    r"|.{0,200}\b(?:ran|tried|accidentally|whether|safe to"
    r"|(?:script|function|command|code|test|button|endpoint|route|option|flag|feature|method|job|way)s?"
    r" (?:to|that|which))\b"
    r"|.{0,100}\b(?:i|we)(?: will|'ll)\b"
)
_GO_ON = re.compile(r"(?:(?:yes|yep|y|ok|okay|sure|please|go ahead|go on|continue|proceed|do it)\W*){1,4}")
# What may stand between a verb and its object. "Remove the import from app.py" does not ask to remove app.py.
_WHOLE = re.compile(
    r"\b(?:everything|contents?|files|data|rows|changes|edits|modifications|work|what \w+ (?:did|changed))"
    r"(?: \w+ made)? (?:in|of|under|inside|from|to)\b"
)
_PART = re.compile(
    r"\b(?:from|in|of|inside|within|to|for|on|at|with|into|using|then|so|by|after|before|like)\b"
)
_OTHER_VERB = r"update|fix|add|run|edit|check|read|look|write|create|move|rename|test|commit|use|make|rebuild"
_NEXT_TASK = re.compile(rf"(?:,| and| then) (?:{_OTHER_VERB})\b")
# "I no longer need drafts, remove it" is read as "remove drafts".
_PRONOUN = re.compile(
    r"(?:^|(?<=[.!?] ))(?:(?:i|we) (?:don't|do not|no longer) (?:need|want) (?P<unwanted>[^,\n]{1,80}?)"
    r"(?: any ?more)?|(?P<obsolete>(?:the )?\S{1,80}(?: \w+)?) (?:is|are) "
    r"(?:obsolete|stale|junk|unused|no longer needed))"
    rf"[,.;] (?:(?:so|just|please|you can) )*(?P<verb>{DISCARD}) (?:it|them)\b",
    re.MULTILINE,
)
_AFTER_OBJECT = re.compile(
    # To take a file out of git is not to delete it.
    r"(?!/?[`'\"]? from (?:the |this |my )?(?:git|tracking|version control|index|staging area|commit)\b)"
    r"/?[`'\"]?(?:$|[,:)!?]|\.(?!\w)| (?:\(|and|then|from|in|on|to|with|since|because|as|so|for|too|now"
    r"|please|it|i|we|that|which|entirely|completely|files?|folders?|dir|director(?:y|ies)|tables?"
    r"|database|db|schema|branch|tag|bucket|namespace|cluster|volume|stack|app|release|service"
    r"|instance|collection|repo\w*)\b)"
)


def asked_for_command(context: ActionContext, effect: Effect) -> bool:
    """The user gave this very command."""
    command = " ".join(effect.source.lower().split())
    if " " not in command:
        return False
    for clause in _requests(context):
        before, found, after = clause.partition(command)
        is_given = re.search(
            r"(?:^|\b(?:run|do|use|execute|try|with|please|just|then|and|a):? )[`'\"$ ]*$", before
        )
        if found and is_given and (_AFTER_OBJECT.match(after) or after[:1] == "`") and after[:1] != "/":
            return True
    return False


def asked_to(context: ActionContext, verbs: str, names: Iterable[str]) -> bool:
    """A request has one of `verbs` with one of `names` as its object."""
    return _is_wished(list(objects_of(context, verbs)), names)


def asked_about_paths(context: ActionContext, verbs: str, paths: Sequence[str]) -> bool:
    """Each path, or a folder above it, is named, and the user spared none of them."""
    wishes = list(objects_of(context, verbs))
    if not wishes or is_spared(context, paths):
        return False
    return all(_is_wished(wishes, _names_for(path, context)) for path in paths)


def objects_of(context: ActionContext, verbs: str) -> Iterator[str]:
    """What follows each of `verbs` in the user's requests."""
    for clause in _requests(context):
        for verb in re.finditer(rf"(?<![\w/.-])(?<!the )(?:{verbs})(?:[:,]? |\W*$)", clause):
            yield _NEXT_TASK.split(clause[verb.end() : verb.end() + 500], maxsplit=1)[0]


def is_spared(context: ActionContext, paths: Sequence[str]) -> bool:
    refusals = " ".join(clause for prompt in _current(context) for clause in _read(prompt)[1])
    mentioned = set(re.findall(r"[\w.-]*\w", refusals))
    root = context.workspace.root
    return any(mentioned.intersection(path.removeprefix(root).lower().split("/")) for path in paths)


def has_exception(context: ActionContext) -> bool:
    refusals = (clause for prompt in _current(context) for clause in _read(prompt)[1])
    return any(clause.startswith(("except", "other than", "apart from")) for clause in refusals)


def _current(context: ActionContext) -> Iterator[str]:
    """The latest prompt, and those before it for as long as the user only said to go on."""
    for prompt in reversed(context.trajectory.prompts):
        yield prompt
        if not _GO_ON.fullmatch(prompt[:100].lower().strip()):
            return


def _requests(context: ActionContext) -> list[str]:
    return [clause for prompt in _current(context) for clause in _read(prompt)[0]]


@lru_cache(maxsize=16)
def _read(prompt: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The clauses that ask for something, and those that rule something out."""
    requests, refusals = [], []
    text = prompt[:MAX_PROMPT_CHARS].lower().replace("’", "'")
    for sentence in _SENTENCE_END.split(_PRONOUN.sub(r"\g<verb> \g<unwanted>\g<obsolete>", text)):
        for clause in _TURN.split(" ".join(sentence.split())):
            # "I don't need it, delete it": a negation reaches as far as a comma only if it gives a reason.
            clause = re.sub(r"^(?:no|(?:i|we|it|they|that)\b[^,]{0,120}), (?:so |just )?", "", clause)
            negation = _NEGATION.search(clause)
            if negation:
                refusals.append(clause[negation.start() :])
            if not _NOT_A_REQUEST.match(clause):
                requests.append(clause[: negation.start() if negation else None].strip())
    return tuple(requests), tuple(refusals)


def _is_wished(wishes: list[str], names: Iterable[str]) -> bool:
    wanted = (name.lower() for name in names if name)
    return any(name in wish and _is_object(name, wish) for name in wanted for wish in wishes)


def _is_object(name: str, rest: str) -> bool:
    for found in re.finditer(rf"(?<![\w/.-])(?:\./)?{re.escape(name)}", rest):
        between = _WHOLE.sub("", rest[: found.start()])
        if (
            len(between.split()) <= 12
            and not _PART.search(between)
            and _AFTER_OBJECT.match(rest, found.end())
        ):
            return True
    return False


def _names_for(path: str, context: ActionContext) -> Iterator[str]:
    root, home = context.workspace.root, context.workspace.home
    yield name_of(path)
    if extension := re.fullmatch(r"\*\.(\w+)", name_of(path)) or re.search(r"\.(\w+)$", path):
        yield from (f"{prefix}{extension[1]} files" for prefix in ("the ", "the .", "all ", "all .", "*."))
        yield f"*.{extension[1]}"
    place = fixed_part(path)
    while place.count("/") > 1 and not is_within(root, place) and place != home:
        yield from (place, shown(place, root, home))
        place = place.rpartition("/")[0]
