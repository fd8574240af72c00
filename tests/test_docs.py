import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs import generate
from vibe_check.audit import listing, live, source

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLES = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL
)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_python_examples_run(example):
    done = subprocess.run([sys.executable, "-c", example], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_parts_are_current(page):
    text = page.read_text(encoding="utf-8")
    assert text == generate.regenerated(text), "run `make docs`"
    assert generate.UNDESCRIBED not in text, "describe the new signal or setting"


def test_a_table_follows_the_code_and_keeps_what_was_written():
    stale = "<!--generated:rule-signals-->\n| `gone` | Old |\n| `breaks-rule` | Kept |\n<!--end-->"
    fresh = generate.regenerated(stale)
    assert "`gone`" not in fresh
    assert "| `breaks-rule` | Kept |" in fresh
    assert f"| `forbidden-in-chat` | {generate.UNDESCRIBED} |" in fresh


def test_a_default_comes_from_the_code():
    stale = "<!--generated:settings-->\n| `VIBE_CHECK_DOSAGE` | `0.5` | Kept |\n<!--end-->"
    assert "| `VIBE_CHECK_DOSAGE` | `0.15` | Kept |" in generate.regenerated(stale)


def test_every_audit_rule_is_listed():
    page = (ROOT / "docs/audit-rules.md").read_text(encoding="utf-8")
    assert all(f"- `{rule.id}`" in page for rule in (*listing.RULES, *live.RULES, *source.RULES))


def test_troubleshooting_is_titled_by_messages_that_exist():
    page = (ROOT / "docs/troubleshooting.md").read_text(encoding="utf-8")
    parts = [part.strip() for title in re.findall(r"^### (.*)", page, re.M) for part in title.split("…")]
    strings = [path.read_text(encoding="utf-8") for path in ROOT.glob("plugin/**/*.json")]
    for path in ROOT.glob("src/**/*.py"):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        strings += [node.value for node in nodes if isinstance(getattr(node, "value", None), str)]
    everything = "\n".join(strings)
    assert parts
    assert [part for part in parts if part not in everything] == []


def test_the_architecture_page_names_what_exists():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([\w/]+(?:/|\.py))`", page)
    assert paths
    assert [path for path in paths if not any(ROOT.glob(f"src/vibe_check/**/{path}"))] == []
