"""Which language a text is in, and a word-for-word English gloss of it for the English readers.

Each language is one file in `tables/`. A word that its table lacks stays as it is, so a reader that
needs every word, as the rule grammar does, declines the sentence.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from vibe_check.mentor.language.words import fold, word_list

ENGLISH = "en"
_TABLES = Path(__file__).parent / "tables"
_SAMPLED_CHARS = 5_000
_CODE = re.compile(
    r"(```.*?```|`[^`\n]*`|(?<![\w./~*@-])[A-Za-z0-9*~@-]*(?:[/_=]"
    r"|\.(?=[A-Za-z*]))[A-Za-z0-9_./=*~@-]*(?<!\.)"
    r"|(?<!\S)--?[A-Za-z][\w-]*)",
    re.DOTALL,
)
_QUOTATION = re.compile(r'"[^"\n]*"|“[^”\n]*”')
_WORD = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile(r"[^\W\d_a-z\u00c0-\u024f\u1e00-\u1eff]")
# Short English words are also words of other languages: "a", "as", "do", "in", "no".
_SHORT_BUT_TELLING = frozenset({"to", "of", "it", "is", "if", "up", "by", "my"})
_ENGLISH_ENDING = re.compile(r"(?:ing|ed|tions?|ies|ly|ers?|ments?|[^aeiou]s)$")
_SENTENCE = re.compile(r"(\n|(?<=[.!?;])\s+|(?<=[。！？；]))")


@dataclass(frozen=True)
class _Table:
    """One language's file. Its patterns are compiled only once a text needs them."""

    code: str
    source: dict[str, Any]

    @property
    def is_unspaced(self) -> bool:
        return "script" in self.source

    def is_script_of(self, text: str) -> bool:
        source = self.source
        return (
            self.is_unspaced
            and bool(re.search(source["script"], text))
            and not re.search(source["other_script"], text)
        )

    @cached_property
    def glosses(self) -> dict[str, str]:
        written = dict(_entries(self.source))
        # People leave accents out.
        return {fold(phrase): english for phrase, english in written.items()} | written

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(() if self.is_unspaced else _WORD.findall(fold(" ".join(self.glosses))))

    @cached_property
    def also_english(self) -> frozenset[str]:
        return frozenset(self.source.get("also_english", "").split())

    @cached_property
    def phrases(self) -> re.Pattern[str]:
        longest_first = "|".join(map(re.escape, sorted(self.glosses, key=len, reverse=True)))
        return re.compile(
            longest_first if self.is_unspaced else rf"(?<![\w-])(?:{longest_first})(?![\w-])", re.I
        )

    @cached_property
    def rewrites(self) -> list[tuple[re.Pattern[str], str]]:
        verbs = f"(?:{'|'.join(self.source['verbs'])})"
        return [(re.compile(old.replace("{verb}", verbs), re.I), new) for old, new in self.source["rewrites"]]


def language_of(text: str) -> str | None:
    """`en`, a table's code, or None for a language with no table. A text that cannot be told is English."""
    return _language_of(text[:_SAMPLED_CHARS])


def in_english(text: str) -> str:
    """Each sentence in a language that has a table is glossed. All else, code included, is unchanged."""
    whole = language_of(text)
    return "".join(_glossed(part, whole) for part in _SENTENCE.split(text))


@lru_cache(maxsize=1_024)
def _language_of(text: str) -> str | None:
    prose = _QUOTATION.sub(" ", _CODE.sub(" ", text)).lower()
    tokens = _WORD.findall(fold(prose))
    english = sum(map(_is_english, tokens))
    if not prose.isascii() and len(_NOT_LATIN.findall(prose)) > max(1, english):
        return next((table.code for table in _tables() if table.is_script_of(prose)), None)
    foreign = {token for token in tokens if token in word_list("other_function")}
    if english and not foreign:
        return ENGLISH
    for table in _tables():
        known = [token for token in tokens if token in table.words and token not in table.also_english]
        unknown = sum(token not in table.words for token in foreign)
        is_enough = len(known) > 1 or len(tokens) <= 2 or not set(known).isdisjoint(foreign)
        if is_enough and len(known) > max(2 * unknown, english):
            return table.code
    english += sum(len(token) > 3 and token in word_list("common") for token in tokens)
    is_foreign = len(foreign) >= 2 and len(foreign) * 2 > english
    # A dash or an arrow is no sign of another language.
    has_accents = not "".join(_WORD.findall(prose)).isascii()
    if has_accents:
        return None if is_foreign or (len(tokens) >= 3 and not english) else ENGLISH
    # Plain ASCII may be a terse English note, so it takes more to call it foreign.
    long_words = [token for token in tokens if len(token) > 3]
    is_unfamiliar = len(long_words) >= 6 and english <= 1 and not any(map(_ENGLISH_ENDING.search, long_words))
    return None if is_foreign or is_unfamiliar else ENGLISH


def _is_english(token: str) -> bool:
    if len(token) < 3:
        return token in _SHORT_BUT_TELLING
    return token in word_list("english_function")


def _glossed(sentence: str, language_of_whole: str | None) -> str:
    code = language_of(sentence)
    if code == ENGLISH and not any(map(_is_english, _WORD.findall(fold(_CODE.sub(" ", sentence))))):
        code = language_of_whole
    table = next((table for table in _tables() if table.code == code), None) if code != ENGLISH else None
    if table is None or not sentence.strip():
        return sentence
    parts = _CODE.split(sentence)
    parts[::2] = [table.phrases.sub(lambda found: _gloss(table, found[0]), part) for part in parts[::2]]
    text = _tidied("".join(parts))
    for pattern, replacement in table.rewrites:
        text = pattern.sub(replacement, text)
    return _tidied(text) + (" " if table.is_unspaced else "")


def _tidied(text: str) -> str:
    return re.sub(r" (?=[,.!?;:](?: |$))", "", " ".join(text.split()))


def _gloss(table: _Table, phrase: str) -> str:
    english = table.glosses.get(phrase.lower(), phrase)
    return f" {english} " if table.is_unspaced else english


@cache
def _tables() -> tuple[_Table, ...]:
    import tomllib

    files = sorted(_TABLES.glob("*.toml"))
    return tuple(_Table(file.stem, tomllib.loads(file.read_text(encoding="utf-8"))) for file in files)


def _entries(source: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each phrase with its English. A later entry wins."""
    for english, verb in source["verbs"].items():
        for stem in verb["forms"].split("|"):
            ending = max((end for end in source["endings"] if stem.endswith(end)), key=len, default="")
            for tense, spelling in (("past", verb["past"]), ("order", english)):
                for form in source["endings"][ending][tense].split("|"):
                    yield form.replace("~", stem.removesuffix(ending)), spelling
    for english, phrases in source["words"].items():
        for phrase in phrases.split("|"):
            yield phrase, english
