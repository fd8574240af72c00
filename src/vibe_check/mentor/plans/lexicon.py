"""The English that plan review knows. The words are in `lexicon.toml`."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from vibe_check.mentor.language.words import stem

_IRREGULAR = {"ran": "run", "wrote": "write", "rewrote": "rewrite", "made": "make", "built": "build"}
_IRREGULAR |= {"took": "take", "taken": "take", "sent": "send", "overwritten": "overwrite", "torn": "tear"}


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


@lru_cache(maxsize=256)
def says(name: str, text: str) -> bool:
    return pattern(name).search(text) is not None


@lru_cache(maxsize=5_000)
def verb_of(word: str) -> str:
    """The base form, if the word can be a verb that plans use."""
    if word in _verbs():
        return word
    if word.startswith("re-"):
        return verb_of("re" + word[3:]) or verb_of(word[3:])
    if word.startswith(("hand-", "hard-", "bulk-", "mass-", "auto-")):
        return verb_of(word[5:])
    if word.endswith(("ing", "ed", "s")):
        return _verbs_by_stem().get(stem(word), "")
    return _IRREGULAR.get(word, "")


def _source(name: str) -> str:
    lines = "|".join(line.strip() for line in _lexicon()["patterns"][name].strip().splitlines())
    return "(?:" + re.sub(r"\{([a-z_]+)\}", lambda reference: _source(reference[1]), lines) + ")"


@cache
def _verbs() -> frozenset[str]:
    return words(*(name for name in _lexicon()["words"] if name.endswith("_verbs")))


@cache
def _verbs_by_stem() -> dict[str, str]:
    return {stem(verb): verb for verb in sorted(_verbs(), key=len, reverse=True)}


@cache
def _lexicon() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
