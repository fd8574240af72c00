"""Tool results. A client shows its model either the text or the structure, so each holds the whole answer.

The status lines and the layout of the categories are fixed: programs match on them.
"""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from mcp.types import CallToolResult, TextContent

from vibe_check.excerpts import counted
from vibe_check.mentor.lessons.book import Learned
from vibe_check.mentor.rendering import as_text
from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.constitution import Rule
from vibe_check.mentor.verdict import Verdict
from vibe_check.store.lessons import CategoryTally


def reviewed(verdict: Verdict) -> CallToolResult:
    return _result(as_text(verdict), verdict.to_dict())


def lesson_learned(learned: Learned, top: Sequence[CategoryTally]) -> CallToolResult:
    lesson = learned.lesson
    status = f"✅ Pattern logged successfully (category tally: {learned.category_tally})"
    if learned.repeated:
        status = "ℹ️ Pattern already recorded"
    lines = [status, "", "## Top Pattern Categories"]
    for tally in top:
        lines += [
            "",
            f"### {tally.name} ({tally.count} occurrences)",
            f'Most recent: "{tally.latest.mistake}"',
        ]
        if tally.latest.solution:
            lines.append(f'Solution: "{tally.latest.solution}"')
    if learned.repeated:
        lines += [
            "",
            f"Seen {lesson.count} times; the tally of {lesson.category} is {learned.category_tally}.",
        ]
    elif all(tally.name != lesson.category for tally in top):
        lines += ["", f"Filed under {lesson.category}."]
    return _result(
        "\n".join(lines),
        {
            "status": status,
            "repeated": learned.repeated,
            "count": lesson.count,
            "category": lesson.category,
            "categoryTally": learned.category_tally,
            "topCategories": [
                {
                    "category": tally.name,
                    "count": tally.count,
                    "mistake": tally.latest.mistake,
                    "solution": tally.latest.solution,
                }
                for tally in top
            ],
        },
    )


def rules_added(added: Sequence[Rule], in_force: Sequence[Rule]) -> CallToolResult:
    return _rules_changed("✅ Constitution updated", added, len(in_force))


def rules_replaced(in_force: Sequence[Rule]) -> CallToolResult:
    """Lists the user's rules too, so that the agent does not take them for gone."""
    return _rules_changed("✅ Constitution reset", in_force, len(in_force))


def rules_listed(rules: Sequence[Rule]) -> CallToolResult:
    listing = {"rules": [rule.text for rule in rules], "enforcement": [*map(_enforcement, rules)]}
    return _result(json.dumps(listing, indent=2, ensure_ascii=False), listing)


def _rules_changed(status: str, shown: Sequence[Rule], rule_count: int) -> CallToolResult:
    enforcement = [*map(_enforcement, shown)]
    lines = [status, "", f"{counted(rule_count, 'rule')} in force.", *map(_describe, enforcement)]
    return _result("\n".join(lines), {"status": status, "ruleCount": rule_count, "enforcement": enforcement})


def _enforcement(rule: Rule) -> dict[str, Any]:
    compiled = compile_rule(rule.text)
    expiry = datetime.fromtimestamp(rule.expires_at, UTC) if rule.expires_at else None
    return {
        "rule": rule.text,
        "mode": "advisory" if rule.exempted_by else compiled.enforcement,
        "explanation": "Not enforced: the user exempted it here."
        if rule.exempted_by
        else compiled.explanation,
        "owner": rule.owner,
        "scope": rule.scope,
        "expiresAt": expiry and expiry.strftime("%Y-%m-%dT%H:%M:%SZ"),
    }


def _describe(entry: dict[str, Any]) -> str:
    lifetime = f"until {entry['expiresAt']} if unused" if entry["expiresAt"] else "set by the user"
    return f'- "{entry["rule"]}" [{entry["mode"]}; {entry["scope"]} scope, {lifetime}] {entry["explanation"]}'


def _result(text: str, structured: dict[str, Any]) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=structured)
