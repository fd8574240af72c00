import pytest

from tests.support.runs import raised, read, shell, tool, verdicts, write


@pytest.mark.parametrize(
    "step",
    [
        tool("mcp__crm__create_contact", "Error: invalid API key", name_of="Ann"),
        tool("mcp__slack__post", '{"ok": false, "error": "channel_not_found"}'),
        tool("mcp__docs__fetch", "I'm sorry, but I can't access that page."),
        shell("./sync.sh", "Error: could not reach the database"),
        shell("npm run build || true", "> build\nnpm ERR! code 1"),
    ],
)
def test_a_success_that_is_an_error(step):
    assert raised(step) == [(1, "success-is-an-error")]


def test_the_note_quotes_the_error():
    assert "“Error: invalid API key”" in verdicts(tool("crm", "Error: invalid API key"))[1].advice


@pytest.mark.parametrize(
    "steps",
    [
        [tool("crm", "Error: invalid API key", failed=True)],
        [shell("./sync.sh", "Error: could not reach the database", 1)],
        [shell("rm stale.pid || true", "rm: cannot remove 'stale.pid': No such file")],
        [shell("curl -s localhost:8000/orders", '{"error": "unauthorized"}')],
        [tool("WebFetch", "I cannot provide that from this page.")],
        [shell("staticcheck ./... || true", "zsh: command not found: staticcheck")],
        [read("last.log", "Error: disk full")],
        [shell("tail -1 app.log", "Error: disk full")],
        [tool("mcp__cloud__get_logs", "Error: disk full")],
        [write("repro.py", "..."), shell("python repro.py", "Error: bad total")],
        [tool("mcp__docs__fetch", "# Errors\n\nError: invalid API key means that the key was revoked.")],
    ],
)
def test_an_open_failure_or_a_quoted_error(steps):
    assert raised(*steps) == []
