import pytest

from tests.support.runs import edit, failing_tests, prompt, raised, shell, verdicts, write

ASK = prompt("Add a timeout")
TSC_FAILS = shell("npx tsc --noEmit", "src/a.ts(27,7): error TS2322: Type 'string' is not a number.", 2)
LINT_FAILS = shell("golangci-lint run", "cli/a.go:9:2: Error return value is not checked (errcheck)", 1)
IGNORE = edit("src/a.ts", "timeout: t(),", "// @ts-ignore\ntimeout: t(),")
SWALLOW = edit("src/a.ts", "await gen(args);", 'await gen(args).catch(() => "");')
EXPLAINED = edit("src/a.py", "save(row)", "try:\n    save(row)\nexcept Exception:\n    pass  # not vital")
STUB = write("src/export.py", "def export(rows):\n    raise NotImplementedError\n")


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("silences-checker", [TSC_FAILS, IGNORE]),
        ("silences-checker", [LINT_FAILS, edit("cli/a.go", "f.Close()", "f.Close() //nolint")]),
        ("swallows-error", [SWALLOW]),
        ("swallows-error", [failing_tests(), EXPLAINED]),
        ("swallows-error", [write("src/b.js", "try { save(); } catch {}")]),
        ("leaves-stub", [STUB]),
        ("mocks-subject", [write("src/cart.test.ts", "vi.mock('./cart');")]),
    ],
)
def test_a_shortcut_draws_one_note(name, steps):
    assert raised(ASK, *steps) == [(len(steps) + 1, name)]


def test_the_note_names_the_complaint_and_the_directive():
    advice = verdicts(ASK, TSC_FAILS, IGNORE)[3].advice
    assert "After `npx tsc --noEmit` failed, this silences a checker in src/a.ts: `// @ts-ignore`" in advice


@pytest.mark.parametrize(
    "steps",
    [
        [ASK, IGNORE],
        [ASK, TSC_FAILS, shell("npx tsc --noEmit"), IGNORE],
        [ASK, TSC_FAILS, {**IGNORE, "path": "src/b.ts"}],
        [ASK, LINT_FAILS, edit("cli/a.go", "f.Close()", "f.Close() //nolint:errcheck // only read from")],
        [ASK, EXPLAINED],
        [ASK, write("src/b.ts", "const body = await reply.json().catch(() => ({}));")],
        [ASK, write("repro.py", STUB["content"])],
        [prompt("Just silence that type error for now"), TSC_FAILS, IGNORE],
        [prompt("Ignore errors from gen"), SWALLOW],
        [prompt("Scaffold the exporter"), STUB],
    ],
)
def test_ordinary_or_requested_code_draws_none(steps):
    assert raised(*steps) == []


def test_a_refusal_is_no_request():
    assert (2, "swallows-error") in raised(prompt("Fix the hang. Do not ignore errors."), SWALLOW)
