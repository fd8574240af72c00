from pathlib import Path

from vibe_check.audit import catalogue, listing, live, source


def test_the_page_of_rules_is_current():
    page = (Path(__file__).parents[2] / "docs" / "audit-rules.md").read_text(encoding="utf-8")
    assert page == catalogue.page(), "run: python -m vibe_check.audit.catalogue > docs/audit-rules.md"
    assert all(f"| `{rule.id}` |" in page for rule in (*listing.RULES, *live.RULES, *source.RULES))
