import pytest

from vibe_check.mentor.rules.project_file import ProjectFile, load_project_file


@pytest.fixture
def load(project):
    def load(content):
        (project / ".vibe-check.toml").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return load_project_file(project)

    return load


def test_no_file_is_no_problem(project):
    assert load_project_file(project) == ProjectFile()


def test_rules_and_exemptions_are_read_and_other_tables_left(load):
    file = load('\ufeffrules = ["Never push"]\r\nexempt = ["loop"]\r\n[audit]\r\nignore = ["x"]\r\n')
    assert (file.rules, file.exempt, file.problem) == (("Never push",), {"loop"}, "")


def test_a_change_is_seen_and_changes_the_digest(load):
    first, second = load('rules = ["a"]'), load('rules = ["bb"]')
    assert second.rules == ("bb",)
    assert first.digest != second.digest


@pytest.mark.parametrize(
    ("content", "cause", "rules"),
    [
        ('rules = ["a"', "not valid TOML", ()),
        ('rules = ["a"]'.encode("utf-16"), "not UTF-8", ()),
        ('rules = ["a"]\nexmept = []', "unknown key `exmept`", ("a",)),
        ('rules = ["a", 3]', "must be a list of strings", ("a",)),
        ('[mentor]\nrules = ["a"]', "move it above the first table", ()),
        (f'rules = ["a", "{"x" * 5000}"]', "over 4,000 characters", ("a",)),
    ],
    ids=["syntax", "encoding", "key", "type", "table", "size"],
)
def test_a_problem_is_named_and_what_was_understood_still_counts(load, content, cause, rules):
    file = load(content)
    assert cause in file.problem
    assert file.rules == rules
