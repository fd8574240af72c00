import pytest

from vibe_check.audit.ignoring import Ignore
from vibe_check.audit.project_table import ProjectTable, load_project_table
from vibe_check.errors import InputError
from vibe_check.mentor.rules.project_file import load_project_file

FULL = """
rules = ["Never force-push"]
[audit]
fail-under = 80
skip_tools = "slow_*"
exclude = ["legacy/"]
[audit.ignore]
"slow-answer:export" = "It builds an archive"
[audit.arguments.get_day]
day = 2026-01-31
"""


def load(folder, text):
    (folder / ".vibe-check.toml").write_text(text, encoding="utf-8")
    return load_project_table(folder)


def test_the_table_is_found_from_below_and_the_mentor_accepts_it(git, project):
    ignores = (Ignore("slow-answer", "It builds an archive", "export"),)
    expected = ProjectTable(80, ("legacy/",), ("slow_*",), ignores, {"get_day": {"day": "2026-01-31"}})
    assert load(project, FULL) == expected
    (project / "src").mkdir()
    assert load_project_table(project / "src") == expected
    assert load_project_file(project).problem == ""


def test_a_file_above_the_project_is_not_read(project):
    load(project.parent, FULL)
    assert load_project_table(project) == ProjectTable()


def test_a_misspelt_rule_is_named(project):
    (warning,) = load(project, '[audit.ignore]\nslow-anser = "fine"').warnings
    assert "did you mean `slow-answer`?" in warning


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[audit", "not valid TOML"),
        ("audit = 1", "must be a table"),
        ('[audit]\nignore = ["slow-answer"]', 'rule-id = "reason"'),
        ('[audit.ignore]\nslow-answer = " "', "needs a reason"),
        ("[audit]\nfail-under = true", "from 0 to 100"),
        ("[audit]\nexclude = [1]", "list of strings"),
        ("[audit.arguments]\npath = 1", "must be a table"),
        ("[audit.arguments.t]\nsize = nan", "cannot be sent as JSON"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(text, cause, project):
    with pytest.raises(InputError, match=cause):
        load(project, text)
