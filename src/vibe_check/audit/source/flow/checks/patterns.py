"""What a regular expression rules out. It is read piece by piece and never run: it could take for ever."""

import re
import warnings
from functools import lru_cache

from vibe_check.audit.source.flow.checks.model import EVERY, FITS_WITHOUT, NOTHING, PATH, Fits, first_word

WRITE_WORD = re.compile(r"(?<![a-z])(?:delete|drop|insert|update)(?![a-z])", re.IGNORECASE)
READ_WORD = re.compile(r"(?<![a-z])(?:select|show|match|with)(?![a-z])", re.IGNORECASE)

_PIECE = re.compile(
    r"\(\?(?:P?<\w+>|<?[:=!]|[a-z]+\))|\{[\d,]*\}|(\[\^?(?:\\.|[^\]\\])*\]|\\[^AZzbB]|[^\\^$()|*+?])"
)
_FLAGS = re.compile(r"^\(\?[a-z]+\)")
_FIXED_HOST = re.compile(r":(?:\\?/){2}.*[a-z]\\\.[a-z]")


@lru_cache(maxsize=1024)
def tested_by(pattern: str, *, from_start: bool, whole: bool) -> tuple[Fits, bool | None]:
    """The sinks that a test with this pattern fits, and whether a harmless value matches."""
    pattern = _FLAGS.sub("", pattern.strip())
    starts = whole or from_start or pattern.lstrip("(").startswith(("^", r"\A"))
    ends = whole or pattern.rstrip(")").endswith(("$", r"\Z", r"\z"))
    words = pattern.replace(r"\b", " ").replace(r"\s", " ")
    if WRITE_WORD.search(words):
        return frozenset({"statement"}), None
    if starts and READ_WORD.search(words):
        return first_word(words), None
    host: Fits = frozenset({"url"}) if _FIXED_HOST.search(pattern) else NOTHING
    pieces = _pieces(pattern)
    if starts and ends:
        return host | _allowed_only(pieces), True
    if r"\.\." in pattern:
        return PATH | removed_by(pattern), None
    if starts and pieces:
        is_dash = pieces[0] in ("-", r"\-")
        return host | ({"option"} if is_dash or not _matches(pieces[0], "-") else NOTHING), not is_dash
    return (host, True) if host else (removed_by(pattern), False)


@lru_cache(maxsize=1024)
def removed_by(pattern: str) -> Fits:
    """The sinks for which a value is harmless once nothing in it matches."""
    if r"\.\." in pattern:
        return PATH | removed_by(pattern.replace(r"\.\.", ""))
    fits: Fits = NOTHING
    for choice in re.split(r"(?<!\\)\|(?![^\[]*\])", pattern):
        pieces = _pieces(choice)
        # Only a choice of one piece, anywhere in the value, finds every such character.
        if len(pieces) == 1 and pieces != ["."] and not re.search(r"^\(*\^|(?<!\\)\$\)*$", choice):
            fits = fits.union(*(each for text, each in FITS_WITHOUT.items() if _matches(pieces[0], text)))
            fits |= EVERY - PATH if pieces[0].startswith(("[^", r"\W")) and "shell" in fits else NOTHING
    return fits


def _allowed_only(pieces: list[str]) -> Fits:
    def admits(character: str) -> bool:
        return any(_matches(piece, character) for piece in pieces)

    fits = set(EVERY)
    # A dot or slash that the pattern spells out stands where its author put it.
    free = [piece for piece in pieces if piece not in ("/", r"\/", r"\.", "[.]")]
    if all(any(_matches(piece, character) for piece in free) for character in "/."):
        fits -= PATH | {"url"}
    if admits("'") and admits(" "):
        fits -= {"sql", "statement", "eval"}
    if admits("`") or admits(";"):
        fits -= {"shell", "deserialise", "program"}
    if pieces and _matches(pieces[0], "-") and admits("="):
        fits -= {"option"}
    return frozenset(fits)


def _pieces(pattern: str) -> list[str]:
    """The parts that each match one character."""
    return [piece for piece in _PIECE.findall(pattern[:2000]) if piece]


def _matches(piece: str, text: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            return re.fullmatch(re.sub(r"\\p\{\w+\}|\[:\w+:\]", r"\\w", piece), text) is not None
        except re.error:
            return False
