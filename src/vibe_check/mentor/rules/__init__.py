"""Rules in plain language, and the checks that they compile to.

The grammar is closed: a clause compiles only if every word of it is understood, so a condition or an
exception that no check can honour leaves the clause advisory.
"""

from dataclasses import replace
from functools import lru_cache

from vibe_check import limits
from vibe_check.mentor.rules.model import CompiledRule

__all__ = ["CompiledRule", "compile_rule"]


@lru_cache(maxsize=4 * limits.MAX_RULES)
def compile_rule(text: str) -> CompiledRule:
    if len(text) > limits.MAX_RULE_CHARS:
        return CompiledRule(text)
    # Imported here so that a process that meets no rule never builds the grammar.
    from vibe_check.mentor.language.translation import in_english, language_of
    from vibe_check.mentor.rules.grammar.compiler import compile_text

    if language_of(text) is None:
        return CompiledRule(text, is_unread=True)
    return replace(compile_text(in_english(text)), text=text)
