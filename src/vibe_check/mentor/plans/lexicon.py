"""The words of plans. They are in `lexicon.toml`, which builds on `language.verbs`."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from vibe_check.mentor.language.verbs import CHANGE, DELETE, DISCARD, OVERWRITE, SWITCH_OFF

_SHARED = {
    "change": CHANGE,
    "delete": DELETE,
    "discard": DISCARD,
    "overwrite": OVERWRITE,
    "switch_off": SWITCH_OFF,
}
_PREFIX = re.compile(r"(?:re|hand|bulk|mass|auto|force)-")
_INFLECTED = re.compile(r"(.{2,}?)(?:ing|ed)")


@cache
def words(*names: str) -> frozenset[str]:
    """The words of all of these lists."""
    return frozenset(word for name in names for word in _lexicon()["words"][name].split())


@cache
def pattern(name: str) -> re.Pattern[str]:
    """Matches whole lower-case words: any one line of the entry. `{name}` stands for another entry."""
    return re.compile(rf"(?<!\w){_source(name)}(?!\w)")


def lower(text: str) -> str:
    """As the patterns expect it."""
    return text.lower().replace("’", "'")


@lru_cache(maxsize=512)
def says(name: str, text: str) -> bool:
    return pattern(name).search(text) is not None


@lru_cache(maxsize=5_000)
def base_verb(word: str) -> str:
    """The word, if it is the base form of a verb that plans use: "re-run" is "rerun"."""
    if word in _verbs() or pattern("shared_verb").fullmatch(word):
        return word
    prefix = _PREFIX.match(word)
    return (base_verb(word.replace("-", "", 1)) or base_verb(word[prefix.end() :])) if prefix else ""


@lru_cache(maxsize=5_000)
def verb_of(word: str) -> str:
    """The base form of a verb that may end in -ing or -ed."""
    inflected = _INFLECTED.fullmatch(word)
    stems = (inflected[1] + "e", inflected[1], inflected[1][:-1], word[:-3] + "y") if inflected else ()
    return next(filter(None, map(base_verb, (word, *stems))), "")


def _source(name: str) -> str:
    entry = _SHARED.get(name) or _lexicon()["patterns"][name]
    lines = "|".join(line.strip() for line in entry.strip().splitlines())
    return "(?:" + re.sub(r"\{([a-z_]+)\}", lambda reference: _source(reference[1]), lines) + ")"


@cache
def _verbs() -> frozenset[str]:
    return words(*(name for name in _lexicon()["words"] if name.endswith("_verbs")))


@cache
def _lexicon() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
