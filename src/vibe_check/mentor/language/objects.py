"""What a verb of an English order acts on."""

import re
from collections.abc import Iterator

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
_AFTER_OBJECT = re.compile(
    # To take a file out of git is not to delete it.
    r"(?!/?[`'\"]? from (?:the |this |my )?(?:git|tracking|version control|index|staging area|commit)\b)"
    r"/?[`'\"]?(?:$|[,:)!?]|\.(?!\w)| (?:\(|and|then|from|in|on|to|with|since|because|as|so|for|too|now"
    r"|please|pls|thanks|thx|it|i|we|that|which|entirely|completely|files?|folders?|dir"
    r"|director(?:y|ies)|tables?"
    r"|database|db|schema|branch|tag|bucket|namespace|cluster|volume|stack|app|release|service"
    r"|instance|collection|repo\w*)\b)"
)


def objects_after(verbs: str, clause: str) -> Iterator[str]:
    """What follows each of `verbs`, as far as the next task."""
    for verb in re.finditer(rf"(?<![\w/.-])(?<!the )(?:{verbs})(?:[:,]? |\W*$)", clause):
        yield _NEXT_TASK.split(clause[verb.end() : verb.end() + 500], maxsplit=1)[0]


def ends_object(after: str) -> bool:
    """Whether a name is complete when this comes after it. "The data loader" does not name `data`."""
    return _AFTER_OBJECT.match(after) is not None


def is_object(name: str, rest: str) -> bool:
    """Whether the verb that `rest` follows acts on the whole of `name`."""
    if name not in rest:
        # "The staging database and cache" names `staging_cache`.
        *qualifiers, noun = re.split(r"[_-]", name)
        is_qualified = qualifiers and all(word and word in rest.split() for word in qualifiers)
        return bool(is_qualified and noun) and is_object(noun, rest)
    for found in re.finditer(rf"(?<![\w/.-])(?:\./)?{re.escape(name)}", rest):
        between = _WHOLE.sub("", rest[: found.start()])
        if (
            len(between.split()) <= 12
            and not _PART.search(between)
            and _AFTER_OBJECT.match(rest, found.end())
        ):
            return True
    return False
