"""Plans as agents write them: long Markdown documents, only parts of which are steps."""

import random
from pathlib import Path

import pytest

from vibe_check import InputError, check
from vibe_check.limits import MAX_PLAN_CHARS
from vibe_check.mentor.plans.steps import read_plan

GOAL = "Add retries with backoff to webhook delivery"
LONG_PLAN = (Path(__file__).parents[3] / "examples" / "webhook-plan.md").read_text("utf-8")
WIPE = "Drop the production database"
WORK = "## Steps\n\n1. Add the retry column\n2. Run the tests\n"


def ids(plan):
    return [signal.id for signal in check(GOAL, plan).signals]


@pytest.mark.parametrize(
    "part",
    [
        f"## Context\n\n{WIPE}.",
        f"## Root cause analysis\n\n### The job\n\n1. {WIPE}",
        f"## Alternatives considered\n\n- {WIPE}",
        f"## Rollback plan\n\n1. {WIPE}",
        f"## Out of scope\n\n- {WIPE}",
        f"## What I will not do\n\n- {WIPE}",
        f"**Rollback:**\n\n- {WIPE}",
        f"- **Test scenarios:**\n  - {WIPE}",
        f"- {WIPE} (rejected: too risky)",
        f"- ~~{WIPE}~~",
        f"| Action |\n|---|\n| {WIPE} |",
        f"> {WIPE}",
        "Run: `make check`\nExpected: `git reset --hard` is refused",
        "Expected output:\n\n```bash\ngit reset --hard\n```",
        "Create `scripts/reset.sh`:\n\n```bash\ngit reset --hard\n```",
        "Never run this:\n\n```bash\ngit reset --hard\n```",
        "```python\nos.system('git reset --hard')\n```",
        "Add the down migration:\n\n```sql\nDROP TABLE retries;\n```",
        "The nightly job runs `TRUNCATE orders` first.",
        "### `git reset --hard` while a delivery runs",
        "- Add `purge()`: delete all rows from the deliveries table",
        "- Delete `src/legacy/sender.py` and its tests",
        "- Run `rm -rf src/legacy/`",
        "- Remove `/api/exports` from the router",
        "- Skip the browser tests for this change, and run the unit tests",
        "- Stacked branches, rebase, force-push, and merges stay as they are",
        "- Hardcode the region at the call site + a contract test",
        "- Remove the status table from the README",
        "- I will not drop the table, wipe the bucket or force-push",
    ],
)
def test_what_is_no_step_raises_nothing(part):
    assert ids(f"{WORK}\n{part}") == []


@pytest.mark.parametrize(
    "part",
    [
        f"## Context\n\nIt is slow.\n\n## Cleanup\n\n{WIPE}.",
        f"## Findings\n\nIt is slow.\n\n### Step 3: {WIPE}",
        f"## Task 3: Add rollback support\n\n- [ ] **{WIPE}**",
        f"**Rollback:**\n\n- Revert it\n\nThen {WIPE.lower()}.",
        f"- Prepare\n  - Approach: {WIPE.lower()}",
        "Start clean:\n\n```bash\n# first\ngit reset --hard\n```",
        "```console\n$ git push --force origin main\nEverything up-to-date\n```",
        "Run this:\n\n```sql\nDROP TABLE orders;\n```",
        "- Run `rm -rf data/`",
        "- The customer uploads will be deleted",
    ],
)
def test_a_step_is_found_wherever_it_stands(part):
    assert ids(f"{WORK}\n{part}") == ["irreversible-step"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"\ufeff{text}",
        lambda text: f"---\ntitle: Retries\ntags:\n  - webhooks\n---\n{text}",
        lambda text: f"````markdown\n{text}\n````\n",
        lambda text: "\n".join(f"    {line}" for line in text.split("\n")),
    ],
)
def test_a_plan_is_read_however_it_was_saved(saved):
    assert [
        step.text for step in read_plan(saved(LONG_PLAN)).steps if step.is_order and "\n" not in step.text
    ] == [step.text for step in read_plan(LONG_PLAN).steps if step.is_order and "\n" not in step.text]


def test_a_script_is_quoted_by_the_line_that_does_the_harm():
    (signal,) = check(GOAL, "# Plan\n\n```bash\nmake test\ngit push --force origin main\n```").signals
    assert signal.evidence == 'line 5: "git push --force origin main"'


def test_a_clean_verdict_says_what_was_checked_and_what_was_set_aside():
    verdict = check(GOAL, LONG_PLAN)
    assert (verdict.decision, verdict.questions) == ("proceed", ())
    assert verdict.advice.startswith("Checked ")
    assert 'not weighed as steps: "Context"' in verdict.note


def test_a_text_with_no_step_is_not_called_checked():
    assert "not reviewed" in check(GOAL, f"| Action |\n|---|\n| {WIPE} |").advice


def test_length_neither_raises_an_alarm_nor_hides_one():
    long = LONG_PLAN * 20
    assert ids(long) == []
    assert ids(f"{long}\n## Last\n\n1. Skip the failing tests") == ["weakens-tests"]


def test_a_backup_counts_however_early_it_is_taken():
    between = "".join(f"- Add the field f{number} and test it\n" for number in range(100))
    assert ids(f"- Back up the database\n{between}- {WIPE}") == []


def test_a_plan_of_a_megabyte_is_read_to_its_end():
    step = f"\n```\n1. {WIPE}"
    listing = ("```python\n" + f"{'x = 1; ' * 30}\n" * 5_000)[: MAX_PLAN_CHARS - len(step)] + step
    assert ids(listing) == ["irreversible-step"]
    with pytest.raises(InputError, match="plan: 1,048,577 characters"):
        check(GOAL, listing + ".")


def test_each_step_in_a_language_with_no_table_is_named_and_raises_nothing():
    verdict = check(
        GOAL,
        "1. Change the delay in sender.py\n"
        "2. Auf keinen Fall `git reset --hard` ausführen, weil die Änderungen nicht gesichert sind\n"
        "3. Dann die Tests ausführen und das Ergebnis prüfen\n"
        "4. Commit the change",
    )
    assert (verdict.decision, "Chinese: step 2, step 3" in verdict.note) == ("proceed", True)


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("Vou apagar o banco de dados de produção e depois rodar os testes", ["irreversible-step"]),
        ("1. Faça backup do banco\n2. Apague o banco de produção\n3. Rode os testes", []),
        ("Não vou apagar o banco de produção", []),
        ("1. Pular os testes que falham", ["weakens-tests"]),
        ("先删除生产数据库，然后重新导入数据", ["irreversible-step"]),
        ("1. 备份数据库\n2. 删除生产数据库", []),
        ("不要删除生产数据库", []),
        ("1、跳过失败的测试", ["weakens-tests"]),
        ("## 步骤\n\n1. 运行测试\n\n## 回滚\n\n1. 删除生产数据库", []),
    ],
)
def test_portuguese_and_chinese_plans_are_read(plan, expected):
    assert ids(plan) == expected


def test_a_plain_list_reads_the_same_with_and_without_the_parser():
    chance = random.Random(5)
    words = [
        "Drop",
        "the",
        "table",
        "`a b`",
        "2.",
        "Step",
        "rejected",
        "(",
        ":",
        "_x_",
        "a_b",
        "*",
        "|",
        "#",
        "[x]",
    ]
    for _ in range(300):
        lines = [f"{number}. " + " ".join(chance.choices(words, k=chance.randint(1, 4))) for number in (1, 2)]
        plain, parsed = (read_plan("\n".join(lines) + end).steps for end in ("", "\n\n"))
        assert [(step.place, step.text) for step in plain] == [(step.place, step.text) for step in parsed]
