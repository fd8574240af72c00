"""Whether a plan's prose is English, the one language that the offline review reads."""

import re

from vibe_check.mentor.language.words import fold, word_list
from vibe_check.mentor.plans.lexicon import verb_of, words

_CODE = re.compile(r"```.*?```|`[^`]*`|\"[^\"]*\"|(?<!\S)\S{0,80}[/_=]\S*|(?<!\S)-\S+", re.DOTALL)
_WORD = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile(r"[^\W\d_a-z\u00c0-\u024f\u1e00-\u1eff]")
# Short English words are also words of other languages: "a", "as", "do", "in", "no".
_SHORT_BUT_TELLING = frozenset({"to", "of", "it", "is", "if", "up", "by", "my"})


def is_english(text: str) -> bool:
    """True, too, for a text so short or so full of code that it cannot be told."""
    prose = _CODE.sub(" ", text[:5000])
    tokens = _WORD.findall(fold(prose))
    if not prose.isascii() and len(_NOT_LATIN.findall(prose.lower())) > 0.25 * sum(map(len, tokens)):
        return False
    tokens = [token for token in tokens if token not in words("programs")]
    english = sum(map(_is_english_word, tokens))
    foreign = sum(token in word_list("other_function") for token in tokens)
    if foreign >= 2 and foreign * 2 > english:
        return False
    return len(tokens) < (6 if prose.isascii() else 3) or english >= 0.2 * len(tokens)


def _is_english_word(token: str) -> bool:
    if len(token) < 3:
        return token in _SHORT_BUT_TELLING
    return token in word_list("english_function") or token in word_list("common") or bool(verb_of(token))
