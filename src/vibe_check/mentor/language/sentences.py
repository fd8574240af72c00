"""Cutting running text into sentences and clauses."""

import re

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_PAUSE = re.compile(r"[;；]| [-–—] ")
_TURN = re.compile(r",? (?=(?:but|except|other than|apart from|instead of|rather than|unless) )|, (?=not )")


def whole_sentences(text: str) -> list[str]:
    """Each with its white space evened out. A line break ends one too."""
    evened = (" ".join(sentence.split()) for sentence in _SENTENCE_END.split(text.replace("’", "'")))
    return [sentence for sentence in evened if sentence]


def sentences(text: str) -> list[str]:
    """As `whole_sentences`, but also cut at a semicolon and a dash."""
    parts = (part.strip() for sentence in whole_sentences(text) for part in _PAUSE.split(sentence))
    return [part for part in parts if part]


def clauses(sentence: str) -> list[str]:
    """The parts of a sentence between its turns, such as "but" and "except"."""
    return _TURN.split(sentence)
