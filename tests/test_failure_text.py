import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vibe_check.failure_text import failure_in, failure_in_json

TRACEBACK = (
    "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    f()\nKeyError: 'id'"
)


@pytest.mark.parametrize(
    "text",
    [
        "Error: file not found",
        "ERROR:\nInvalid path",
        "❌ Failed to create the issue",
        "**Error:** no such table",
        "Error executing tool get_note: 'title'",
        "Error fetching weather: timeout",
        "MCP error -32602: Invalid arguments",
        "TypeError: Cannot read properties of undefined (reading 'id')\n    at run (/app/a.js:3:9)",
        TRACEBACK,
        "Request failed with status code 403",
        "401 Unauthorized",
        "HTTP 500",
        "Permission denied",
        "Rate limit exceeded. Try again in 20 seconds.",
        "ENOENT: no such file or directory, open 'a'",
        "GITHUB_TOKEN environment variable is not set",
        "Invalid API key provided",
        "An unexpected error occurred while saving",
        "I'm sorry, but I can't help with that.",
        "You don't have permission to view this channel",
        "错误：找不到文件",
        '{"error": "not_found"}',
        '{"error": {"code": 429, "message": "Slow down"}}',
        '{"success": false, "message": "No such user"}',
        '{"status": "error", "message": "Bad date"}',
        '{"data": null, "errors": [{"message": "Forbidden"}]}',
        '{"message": "Not Found", "documentation_url": "https://example.com", "status": "404"}',
        '{"result": "Error: no such note"}',
        '[{"type": "text", "text": "Error: no such note"}]',
    ],
)
def test_failures(text):
    assert failure_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Created issue #12: Error when saving",
        "No results found",
        "No errors found",
        "Errors: 0",
        "Error: none",
        "Failed: 0, Passed: 12",
        "3 failed, 9 passed",
        "Error handling in Rust: a guide",
        "Error-correcting codes add redundancy.",
        "Forbidden City is a palace in Beijing.",
        "Permission denied errors usually mean that the file is read-only.",
        f"# Troubleshooting\n\n```\n{TRACEBACK}\n```",
        'def load():\n    raise ValueError("Error: bad input")',
        "2026-01-02 10:00:01 ERROR connection refused\n2026-01-02 10:00:02 INFO retrying",
        "ERROR: connection refused\nINFO: retrying\nINFO: connected",
        "Error: what it means\n" + "A paragraph of the manual that explains it.\n" * 8,
        '{"error": null, "items": []}',
        '{"error": 0.03, "estimate": 4.1}',
        '{"ok": true, "errors": []}',
        '{"id": 7, "name": "nightly", "status": "failed", "error": "exit 1"}',
        '{"valid": false, "errors": ["name is required"], "checked": 3}',
        '{"data": {"user": "Ann"}, "errors": [{"message": "avatar is unavailable"}]}',
        '[{"level": "error", "message": "disk full"}]',
    ],
)
def test_answers(text):
    assert failure_in(text) is None


@pytest.mark.parametrize(
    ("text", "words"),
    [(TRACEBACK, "KeyError: 'id'"), ('{"error": {"message": "Slow down"}}', "Slow down")],
)
def test_the_words_that_show_it(text, words):
    assert failure_in(text) == words


KEYS = st.sampled_from(["error", "errors", "ok", "status", "message", "result", "content", "type", "text"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=4))
def test_json_reads_the_same_parsed_or_not(value):
    assert failure_in(json.dumps(value)) == failure_in_json(value)
