import json

import pytest


def listed(cli, *args, **options):
    return json.loads(cli("rules", "list", "--json", *args, **options).stdout)


def test_rules_are_added_listed_explained_and_removed(cli, tmp_path):
    added = cli("rules", "add", "Never force-push", "Write small functions")
    assert "block: Blocks force-pushing." in added.stdout
    assert "advisory: Not enforced" in added.stdout
    cli("rules", "add", "--scope", "user", "Prefer rg to grep")
    cli("rules", "add", "--session", "s1", "Ask before pushing")

    assert [(rule["id"], rule["scope"], rule["owner"], rule["enforcement"]) for rule in listed(cli)] == [
        ("1", "project", "user", "block"),
        ("2", "project", "user", "advisory"),
        ("3", "user", "user", "reflect"),
        ("4", "session", "user", "pause"),
    ]
    assert [rule["id"] for rule in listed(cli, cwd=tmp_path)] == ["3"]
    assert "`git push -f`: block" in cli("rules", "explain", "1", "git push -f").stdout
    assert cli("rules", "remove", "1").returncode == 0
    assert [rule["id"] for rule in listed(cli, "--session", "s2")] == ["2", "3"]


def test_the_projects_file_is_listed_with_its_problem(cli, project):
    (project / ".vibe-check.toml").write_text('rules = ["Never push"]\nrule = 1', encoding="utf-8")
    done = cli("rules", "list")
    assert done.stdout.splitlines()[1].split() == ["file-1", "project", "user", "block", "Never", "push"]
    assert "unknown key `rule`" in done.stderr
    assert "Blocks pushing." in cli("rules", "explain", "file-1").stdout


def test_import_shows_first_and_saves_only_when_told(cli, project):
    (project / "AGENTS.md").write_text("# Shop\n\nIt sells tea.\n\n- Never push to main\n", encoding="utf-8")
    preview = cli("rules", "import", "AGENTS.md").stdout
    assert "line 5: Never push to main\n  block: Blocks pushing to main." in preview
    assert "--yes" in preview
    cli("rules", "import", "AGENTS.md", "--yes", "--dry-run")
    assert listed(cli) == []
    cli("rules", "import", "AGENTS.md", "--yes")
    assert [rule["text"] for rule in listed(cli)] == ["Never push to main"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["add", "never", "push"], "quote it"),
        (["add", "--scope", "session", "Never push"], "needs --session"),
        (["remove", "7"], "no rule has the id '7'"),
        (["remove", "file-1"], ".vibe-check.toml"),
        (["import", "missing.md"], "cannot read missing.md"),
    ],
)
def test_bad_input_names_its_cause(cli, args, cause):
    done = cli("rules", *args)
    assert done.returncode == 2
    assert cause in done.stderr
