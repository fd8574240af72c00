import json
import random
import string

import pytest

from tests.support.source import FASTMCP, MCP_SERVER, audit, found, python

SERVER = python('@mcp.tool\ndef add_note():\n    "Add a note."\n')
COMPLETE = SERVER | {
    "README.md": "Use `add_note`.",
    "LICENSE": "MIT",
    "pyproject.toml": '[project]\nname = "notes"\n',
    "tests/test_notes.py": "",
}
RANDOM = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


def faults(files):
    return [finding.id for finding in audit(files).findings if finding.severity != "info"]


def test_a_complete_project_is_clean():
    assert faults(COMPLETE) == []


@pytest.mark.parametrize(
    ("file", "rule"),
    [
        ("README.md", "missing-readme"),
        ("LICENSE", "missing-licence"),
        ("pyproject.toml", "missing-packaging"),
        ("tests/test_notes.py", "missing-tests"),
    ],
)
def test_a_missing_part_is_named(file, rule):
    assert faults({name: text for name, text in COMPLETE.items() if name != file}) == [rule]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": "Use `add_notes`."}, ["undocumented-tool"]),
        ({"README.md": "[Tools](docs/tools.md)", "docs/tools.md": "add\\_note"}, []),
        ({"README.md": "Use mcp__notes__add_note."}, []),
        ({"README.md": "[All tools](https://example.com/tools)"}, []),
        ({"README.md": "Notes", **python('@mcp.tool\ndef old():\n    "Deprecated: use another."\n')}, []),
    ],
)
def test_tools_must_be_in_the_docs(files, expected):
    assert faults(COMPLETE | files) == expected


def test_each_server_of_a_monorepo_has_its_own_readme():
    files = {f"{folder}/{name}": text for folder in ("a", "b") for name, text in COMPLETE.items()}
    outcome = audit(files | {"README.md": "add_note", "b/README.md": "Notes"})
    assert [tool.file for tool in outcome.tools] == ["a/server.py", "b/server.py"]
    assert [(each.id, each.file) for each in outcome.findings if each.severity != "info"] == [
        ("undocumented-tool", "b/server.py")
    ]


@pytest.mark.parametrize(
    ("requirement", "module", "is_fault"),
    [
        ("mcp[cli]>=1.2", "mcp.server.fastmcp", True),
        ("mcp", "mcp.server.fastmcp", True),
        ("mcp>=1.2,<2", "mcp.server.fastmcp", False),
        ("mcp~=1.2", "mcp.server.fastmcp", False),
        ("mcp>=1.2", "fastmcp", False),
    ],
)
def test_an_unbounded_sdk_matters_only_if_the_code_would_break(requirement, module, is_fault):
    manifest = f'[project]\nkeywords = ["mcp"]\ndependencies = ["{requirement}"]\n'
    code = SERVER["server.py"].replace("from fastmcp", f"from {module}")
    findings = found({"pyproject.toml": manifest, "server.py": code}, "unbounded-sdk")
    assert [(each.file, each.line) for each in findings] == [("pyproject.toml", 3)] * is_fault


@pytest.mark.parametrize(
    "files",
    [
        {"keys.py": f'KEY = "ghp_{RANDOM}"'},
        {"keys.ts": f'const settings = {{ apiKey: "{RANDOM}" }};'},
        {"keys.go": f'package main\nvar url = "postgres://app:{RANDOM}@db.internal.corp/app"'},
        {".env": f"SERVICE_TOKEN={RANDOM}"},
    ],
)
def test_a_secret_is_an_error_and_is_never_shown(files):
    (finding,) = found(SERVER | files, "hard-coded-secret")
    assert (finding.severity, finding.file) == ("error", *files)
    assert RANDOM not in repr(finding)


@pytest.mark.parametrize(
    "files",
    [
        {"tests/keys.py": f'KEY = "ghp_{RANDOM}"'},
        {".env": f"TOKEN={RANDOM}", ".gitignore": ".env"},
        {".env.example": f"TOKEN={RANDOM}"},
        {"keys.py": f'FAKE_TOKEN = "ghp_{RANDOM}"'},
        {"keys.py": f'KEY = "ghp_{"x" * 36}"\nAPI_KEY = "your-api-key-12345678"'},
        {"keys.py": 'TOKEN_KEY = "oauth2_refresh_token_v2"\npassword = read_password2(prompt)'},
        {"keys.py": 'URL = "postgres://postgres:postgres123@localhost/app"'},
        {"keys.rs": f'#[cfg(test)]\nmod tests {{ const KEY: &str = "ghp_{RANDOM}"; }}'},
        {"package.json": json.dumps({"dependencies": {"jsonwebtoken": "9.0.2-beta.20240101"}})},
        {"api.yaml": f'description: "Example:\\n```\\nBearer ghp_{RANDOM}"'},
        {"scripts/a.py": f'{FASTMCP}KEY = "ghp_{RANDOM}"', ".venv/a.py": f'KEY = "ghp_{RANDOM}"'},
    ],
)
def test_fixtures_placeholders_and_identifiers_are_not_secrets(files):
    assert faults(COMPLETE | files) == []


@pytest.mark.parametrize(("imported", "count"), [("greeter", 0), ("other", 1)])
def test_tests_may_be_in_a_sibling_package(imported, count):
    files = {
        "packages/greeter/package.json": '{"name": "greeter"}',
        "packages/greeter/index.ts": 'export type * from "./server.js";',
        "packages/greeter/server.ts": MCP_SERVER + 'server.tool("greet", () => {});',
        "packages/checks/package.json": '{"name": "checks"}',
        "packages/checks/src/greet.test.ts": f'import "{imported}";',
    }
    assert len(found(files, "missing-tests")) == count
    assert not audit(files).notes


def test_a_mock_that_does_not_parse_is_still_searched_for_secrets():
    mock = {"client.ts": f'import {{ vi }} from "vitest";\nconst key = "ghp_{RANDOM}";\nconst broken = (;\n'}
    assert [each.file for each in found(SERVER | mock, "hard-coded-secret")] == ["client.ts"]
