"""Text as search terms, in any script, and how much each term says."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from Stemmer import Stemmer

# Scripts that put no spaces between words, or attach endings to them, are indexed by pairs of letters.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_INDIC_MARKS = "\u0900-\u0963\u0966-\u0dff"
_TOKEN = re.compile(f"([{_UNSPACED}]+)|((?:[^\\W_{_UNSPACED}]|[{_INDIC_MARKS}])+)")
_ASCII_WORD = re.compile("[a-z0-9]+")
_CAMEL_HUMP = re.compile("(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_PARTICLES = re.compile("[的了在是和与把被我你他们这那就都也吗呢吧\u3040-\u309f]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Cutting long words short stands in for a stemmer of every other language.
_STEM_LETTERS = 6
_COMMON_WEIGHT = 0.3
_PAIR_WEIGHT = 0.7


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


@lru_cache(maxsize=512)
def terms(text: str) -> tuple[str, ...]:
    """The distinct terms that carry meaning, in order."""
    folded = fold(_CAMEL_HUMP.sub(" ", text))
    words = _ASCII_WORD.findall(folded) if folded.isascii() else _words_and_pairs(folded)
    return tuple(filter(None, dict.fromkeys(map(_term, words))))


@lru_cache(maxsize=5_000)
def weight(term: str) -> float:
    """1 for a term that names a subject, less for one that any task might use."""
    if term in _common_terms() or term.isdigit():
        return _COMMON_WEIGHT
    return _PAIR_WEIGHT if len(term) <= 2 and not term.isascii() else 1.0


def total_weight(found: Iterable[str]) -> float:
    return sum(map(weight, found))


@lru_cache(maxsize=512)
def subjects(text: str) -> frozenset[str]:
    """The terms that name a subject."""
    return frozenset(term for term in terms(text) if weight(term) > _COMMON_WEIGHT)


def phrases_of(found: Sequence[str]) -> set[tuple[str, str]]:
    """Neighbouring words, one of which names a subject. A shared pair says more than two loose words."""
    return {pair for pair in pairwise(found) if max(map(weight, pair)) == 1}


def shares_phrase(found: Sequence[str], phrases: set[tuple[str, str]]) -> bool:
    return not phrases.isdisjoint(pairwise(found))


@lru_cache(maxsize=5_000)
def stem(word: str) -> str:
    """The English stem of a folded word."""
    if len(word) <= 3 or not (word.isascii() and word.isalpha()):
        return word
    # A stemmer holds the word that it is working on, so threads cannot share one.
    return str(Stemmer("english", 0).stemWord(word))


@cache
def word_list(name: str) -> frozenset[str]:
    """The folded words of a text file in this package."""
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(fold(" ".join(line for line in lines if not line.startswith("#"))).split())


def _words_and_pairs(folded: str) -> Iterable[str]:
    for unspaced, word in _TOKEN.findall(folded):
        if word:
            yield word
        for run in _PARTICLES.split(unspaced):
            yield from (run[index : index + 2] for index in range(len(run) - 1))


@lru_cache(maxsize=5_000)
def _term(word: str) -> str:
    if len(word) < 2 or word in word_list("english_function") or word in word_list("other_function"):
        return ""
    if not word.isalpha():
        return word[:40]
    if word.isascii():
        return stem(word)[:_STEM_LETTERS]
    return word[: max(3, min(len(word) - 1, _STEM_LETTERS - 1))]


@cache
def _common_terms() -> frozenset[str]:
    return frozenset(map(_term, word_list("common")))
