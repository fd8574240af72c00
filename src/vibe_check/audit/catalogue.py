"""Every rule of the audit."""

from difflib import get_close_matches
from functools import cache

from vibe_check.audit.findings import Rule
from vibe_check.excerpts import excerpt


@cache
def sections() -> dict[str, tuple[Rule, ...]]:
    from vibe_check.audit import changes, listing, live, source

    def of_check(check: str) -> tuple[Rule, ...]:
        return tuple(rule for rule in live.RULES if rule.check == check)

    return {
        "The tool list, in source or from a running server": listing.RULES,
        "Source": tuple(rule for rule in source.RULES if rule not in listing.RULES),
        "Protocol": of_check("protocol"),
        "Fuzz": of_check("fuzz"),
        "Reality": of_check("reality"),
        "With `--fail-on-breaking-change`": (changes.BREAKING_CHANGE,),
    }


def rule_named(rule_id: str, check: str | None = None) -> Rule | None:
    """A fault that both the source and a call can show may have a rule for each, under one id."""
    rules = [rule for rules in sections().values() for rule in rules if rule.id == rule_id]
    return next((rule for rule in rules if rule.check == check), rules[0] if rules else None)


def why_unknown(rule_id: str) -> str | None:
    if rule_named(rule_id):
        return None
    close = get_close_matches(rule_id, [rule.id for rules in sections().values() for rule in rules], 1)
    return f"there is no rule `{excerpt(rule_id, 60)}`" + (f"; did you mean `{close[0]}`?" if close else "")
