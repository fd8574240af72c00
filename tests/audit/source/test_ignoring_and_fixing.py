from pathlib import Path

import pytest

from tests.support.source import FASTMCP, code_faults, found, python, rust, typescript, write
from vibe_check.audit.source import SourceOptions
from vibe_check.audit.source.fixes import apply_fixes, plan_fixes
from vibe_check.errors import InputError

IGNORE = "vibe-check: ignore[code-injection] the sandbox has no files"


def calculator(body):
    return python(f'@mcp.tool\ndef calculate(text: str):\n    "Calculate."\n    {body}\n')


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (calculator(f"eval(text)  # {IGNORE}"), "the sandbox has no files"),
        (calculator(f"# {IGNORE}\n    eval(text)"), "the sandbox has no files"),
        (
            typescript(f'server.tool("a", "A", S, (a) => eval(a.b)); /* {IGNORE} */'),
            "the sandbox has no files",
        ),
        (calculator("eval(text)  # vibe-check: ignore[path-traversal] another rule"), None),
        (calculator(f"eval(text)  # {IGNORE}\n    exec(text)"), None),
    ],
)
def test_a_comment_ignores_only_its_rule_and_line(files, reason):
    assert [finding.ignored for finding in found(files, "code-injection")] == [reason]


def test_a_comment_above_the_decorators_counts():
    code = "# vibe-check: ignore[missing-description] internal\n@mcp.tool(\n    name='a',\n)\ndef a(): ..."
    assert [finding.ignored for finding in found(python(code), "missing-description")] == ["internal"]


def test_a_comment_without_a_reason_has_no_effect_and_says_so():
    files = calculator("eval(text)  # vibe-check: ignore[code-injection]")
    assert code_faults(files) == ["code-injection", "ignore-without-reason"]
    assert found(files, "code-injection")[0].ignored is None


def planned(files):
    write(files)
    return plan_fixes(Path(), SourceOptions())


def test_python_is_repaired_in_place_and_only_once():
    tool = (
        '@mcp.tool\ndef a(x: str = None, y: Annotated[list[int], "Y"] = None):\n    "é"\n    print("é", x,)\n'
    )
    before = ('"""Doc."""\nfrom __future__ import annotations\n' + FASTMCP + tool).replace("\n", "\r\n")
    (fix,) = planned({"server.py": before})
    assert Path("server.py").read_bytes() == before.encode()
    assert '+    print("é", x, file=sys.stderr,)' in fix.diff()
    Path("server.py").chmod(0o755)
    mode = Path("server.py").stat().st_mode
    apply_fixes([fix])
    expected = before.replace("x,)", "x, file=sys.stderr,)").replace("str =", "str | None =")
    expected = expected.replace("[int],", "[int] | None,").replace(
        "from fastmcp", "import sys\r\nfrom fastmcp"
    )
    assert Path("server.py").read_bytes() == expected.encode()
    assert Path("server.py").stat().st_mode == mode
    assert (code_faults({}), planned({})) == ([], [])


@pytest.mark.parametrize(
    ("files", "repaired"),
    [
        (
            typescript('server.tool("a", "A", () => { console.log("x"); });\nconsole.log;'),
            b'console.error("x")',
        ),
        (rust('impl A { #[tool] fn a(&self) { println!("x"); } }'), b'eprintln!("x")'),
    ],
)
def test_other_languages_print_to_stderr(files, repaired):
    (fix,) = planned(files)
    assert repaired in fix.after
    assert fix.rules == ("writes-to-stdout",)


@pytest.mark.parametrize(
    "files",
    [
        calculator("print(text, **options)"),
        calculator("sys = 1; print(text)"),
        calculator("print(text)  # vibe-check: ignore[writes-to-stdout] on purpose"),
        calculator("print(text)\ndef broken(:"),
        calculator("eval(text)"),
    ],
)
def test_what_is_not_certainly_safe_is_left_alone(files):
    assert planned(files) == []


def test_a_file_that_changed_meanwhile_is_not_overwritten():
    fixes = planned(calculator("print(text)"))
    write({"server.py": "newer"})
    with pytest.raises(InputError, match="changed during the audit"):
        apply_fixes(fixes)
    assert Path("server.py").read_text() == "newer"
