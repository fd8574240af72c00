"""Cutting running text into sentences and clauses."""

import re

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n|[;；]| [-–—] ")
_TURN = re.compile(r",? (?=(?:but|except|other than|apart from|instead of|rather than|unless) )|, (?=not )")


def sentences(text: str) -> list[str]:
    """Each with its white space evened out. A line break, a semicolon and a dash end one too."""
    evened = (" ".join(sentence.split()) for sentence in _SENTENCE_END.split(text.replace("’", "'")))
    return [sentence for sentence in evened if sentence]


def clauses(sentence: str) -> list[str]:
    """The parts of a sentence between its turns, such as "but" and "except"."""
    return _TURN.split(sentence)
