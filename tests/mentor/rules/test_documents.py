from hypothesis import given
from hypothesis import strategies as st

from vibe_check.mentor.rules import compile_rule
from vibe_check.mentor.rules.documents import read_document

DOCUMENT = """\
---
title: Never mind
---
# Never push (a heading)

The shop is a Django app. It has a cart.

```sh
# never run this
```

<!-- Never commit -->


- Never push to main unless
  it is a hotfix.
- Do not edit:
  - `gen/`
  - `vendor/`
- `src/` holds the code
1. Keep functions short.

## Don't
- Add new dependencies

## When releasing
- Never use npm

## Before committing
- Run `make lint`

## Ask first
- Deleting files
"""


def test_only_directions_are_read_each_with_what_leads_into_it():
    rules = [item for item in read_document(DOCUMENT) if item.kind == "rule"]
    assert [(rule.number, rule.text, compile_rule(rule.text).enforcement) for rule in rules] == [
        (15, "Never push to main unless it is a hotfix.", "advisory"),
        (18, "Do not edit: `gen/`", "block"),
        (19, "Do not edit: `vendor/`", "block"),
        (21, "Keep functions short.", "advisory"),
        (24, "Never: Add new dependencies", "block"),
        (27, "When releasing: Never use npm", "advisory"),
        (30, "Before committing: Run `make lint`", "block"),
        (33, "Ask before: Deleting files", "pause"),
    ]


def test_every_other_item_is_accounted_for():
    document = DOCUMENT + "\n| Tool | Use |\n|---|---|\n| uv | always |\n"
    assert [(item.number, item.kind) for item in read_document(document) if item.kind != "rule"] == [
        (6, "description"),
        (8, "code block"),
        (17, "lead-in"),
        (20, "description"),
        (37, "table row"),
    ]


def test_a_plain_file_may_have_one_rule_to_a_line():
    document = "Never push to main\nUse pnpm, not npm\nno new dependencies\nLeave the tests alone\n"
    assert [line.text for line in read_document(document)] == document.splitlines()


@given(st.lists(st.sampled_from([*DOCUMENT.splitlines(), "```", "===", "\t- x:"]), max_size=12))
def test_every_rule_points_at_a_line_of_the_document(lines):
    assert all(lines[line.number - 1].strip() for line in read_document("\n".join(lines)))
