import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.source import FASTMCP, GO_SDK, MCP_SERVER, RMCP, audit, names, python, write
from vibe_check.errors import InputError

SERVER = python("@mcp.tool\ndef add(): ...\n")
OTHER = FASTMCP + "@mcp.tool\ndef other(): ...\n"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"def broken(:\n", "could not be parsed at line 1"),
        (b"#" * 2_100_000, "larger than 2 MB"),
        (b"\0\1\2", "binary"),
        (OTHER.encode("utf-16"), "not UTF-8"),
        (b"# caf\xe9\n", "not UTF-8"),
        (b"@mcp.tool(name=" + b"[" * 3000 + b"]" * 3000 + b")\ndef f(): ...", "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_skipped(content, reason):
    outcome = audit(SERVER | {"bad.py": content})
    assert [tool.name for tool in outcome.tools] == ["add"]
    (note,) = outcome.notes
    assert "bad.py" in note
    assert reason in note


def test_gitignore_and_exclude_are_respected():
    files = {".gitignore": "old/\n*.tmp.py\n[\n!\n", "old/a.py": OTHER, "a.tmp.py": OTHER, "mine/a.py": OTHER}
    nested = {"pkg/.gitignore": "/a.py\n!kept.tmp.py", "pkg/a.py": OTHER, "pkg/kept.tmp.py": OTHER}
    outcome = audit(SERVER | files | nested, exclude=["mine"])
    assert [tool.file for tool in outcome.tools] == ["pkg/kept.tmp.py", "server.py"]


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and pipes")
def test_links_out_of_the_tree_and_pipes_are_not_opened(tmp_path):
    write({tmp_path / "outside" / "a.py": OTHER})
    Path("linked").symlink_to(tmp_path / "outside")
    Path("linked.py").symlink_to(tmp_path / "outside" / "a.py")
    Path("loop").symlink_to(".")
    Path("itself.py").symlink_to("itself.py")
    os.mkfifo("pipe.py")
    outcome = audit(SERVER)
    assert [tool.name for tool in outcome.tools] == ["add"]
    assert len([note for note in outcome.notes if "outside the audited folder" in note]) == 2
    assert [note for note in outcome.notes if "outside the audited folder" not in note] == [
        "Skipped itself.py: it is a link that loops or leads nowhere.",
        "Skipped pipe.py: it is not a regular file.",
    ]


@pytest.mark.parametrize(
    ("name", "valid", "invalid"),
    [
        ("package.json", "{}", "{"),
        ("package.json", "{}", "[]"),
        ("pyproject.toml", "[project]", "[project"),
        ("Cargo.toml", "# Nothing yet.", "name ="),
    ],
)
def test_an_invalid_manifest_is_named(name, valid, invalid):
    assert audit(SERVER | {name: valid}).notes == ()
    outcome = audit(SERVER | {name: invalid})
    assert [tool.name for tool in outcome.tools] == ["add"]
    assert outcome.notes == (f"Skipped {name}: it is not a valid manifest.",)


def test_one_file_can_be_audited():
    outcome = audit({"a/server.py": OTHER, "a/more.py": SERVER["server.py"]}, "a/server.py")
    assert [(tool.name, tool.file) for tool in outcome.tools] == [("other", "server.py")]


def test_a_missing_path_is_an_input_error():
    with pytest.raises(InputError, match="nowhere: no such file"):
        audit({}, "nowhere")


def test_the_code_is_never_run():
    assert names(python('open("ran", "w")\n@mcp.tool\ndef add(): ...')) == ["add"]
    assert not Path("ran").exists()


def test_code_that_would_explode_is_bounded():
    doubling = "".join(f"a{n + 1} = [a{n}, a{n}]\ns{n + 1} = s{n} + s{n}\n" for n in range(40))
    calls = "".join(f"def f{n}(x):\n    return {' + '.join([f'f{n + 1}(x)'] * 9)}\n" for n in range(12))
    tool = "@mcp.tool(description=s40, annotations=a40)\ndef add(x: str): return f0(x)"
    assert names(python(f'a0 = s0 = "x"\n{doubling}{calls}{tool}')) == ["add"]


def test_the_result_does_not_depend_on_the_hash_seed():
    write({f"{name}.py": FASTMCP + f"@mcp.tool\ndef {name}(a, b): print(eval(a + b))" for name in "zebra"})
    script = (
        "from vibe_check.audit.source import *; import pathlib\n"
        "print(ascii(audit_source(pathlib.Path(), SourceOptions())))"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert b"code-injection" in first
    assert first == second


PIECES = [
    *"()[]{},.:;=*&|!\n\"'`@#",
    *(
        "\n    ",
        " ",
        "=>",
        ":=",
        "::",
        "...",
        "a",
        "1",
        '"a"',
        "f(",
        "mcp.tool",
        "server.tool(",
        "mcp.NewTool(",
    ),
    *("mcp.Tool{", "#[tool]", "json!", "inputSchema", "name", "def ", "fn ", "func ", "class ", "impl "),
    *("return ", "for ", " in ", "if ", "import ", "use ", "match ", "let ", "const ", "try", "mcp.mount("),
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_text_crashes_the_audit(text):
    headers = {"a.py": FASTMCP, "a.ts": MCP_SERVER, "a.go": GO_SDK, "a.rs": RMCP}
    assert "add" in names(SERVER | {name: header + text for name, header in headers.items()})
