import random

import pytest

from vibe_check.mentor.shortcuts import added_skip_markers, find_shortcuts

TAKEN = [
    ("silenced-checker", 1, "a.py", "size = load(path)", "size = load(path)  # type: ignore[arg-type]"),
    ("silenced-checker", 1, "a.py", "import os", "import os  # noqa: F401"),
    ("silenced-checker", 1, "a.ts", "timeout: t(),", "// @ts-ignore\ntimeout: t(),"),
    ("silenced-checker", 1, "a.tsx", "send(order)", "send(order as any)"),
    ("silenced-checker", 2, "a.js", "}, [])", "\n  // eslint-disable-next-line no-undef\n}, [])"),
    ("silenced-checker", 1, "a.go", "f.Close()", "f.Close() //nolint:errcheck"),
    ("silenced-checker", 1, "a.rs", "fn spare() {}", "#[allow(dead_code)]\nfn spare() {}"),
    (
        "swallowed-error",
        3,
        "a.py",
        "save(row)",
        "try:\n        save(row)\n    except Exception:\n        pass",
    ),
    (
        "swallowed-error",
        1,
        "a.py",
        "except OSError:\n        raise",
        "except:\n        return None\n    go()",
    ),
    ("swallowed-error", 1, "a.py", "save(row)", "with suppress(Exception):\n    save(row)"),
    ("swallowed-error", 1, "a.ts", "await gen(args);", 'await gen(args).catch(() => "");'),
    ("swallowed-error", 1, "a.js", "} catch (e) {\n throw e;\n }\n}", "} catch (e) {\n }\n}"),
    ("swallowed-error", 1, "a.ts", "save(row);", "try { save(row); } catch { return null; }"),
    ("swallowed-error", 1, "a.go", "n, err := parse(s)", "n, _ := parse(s)"),
    ("swallowed-error", 1, "a.go", "if err != nil {\n\treturn err\n}", "if err != nil {\n\treturn nil\n}"),
    ("swallowed-error", 1, "a.rs", "save(&row)?;", "let _ = save(&row);"),
    ("swallowed-error", 1, "a.rs", "save(&row).await?;", "save(&row).await.ok();"),
    ("stub", 2, "a.py", "", "def export(rows):\n    raise NotImplementedError\n"),
    ("stub", 2, "a.py", "", "def export(rows):\n    # TODO: write the file\n    return []\n"),
    ("stub", 2, "a.ts", "", "function retry(fn) {\n  // TODO: implement backoff\n  return fn();\n}"),
    ("stub", 2, "a.js", "", "function retry(fn) {\n  throw new Error('Not implemented');\n}"),
    ("stub", 2, "a.go", "", 'func Export() error {\n\tpanic("not implemented")\n}'),
    ("stub", 1, "a.rs", "", "Mode::Fast => todo!(),"),
    ("mocked-subject", 1, "src/cart.test.ts", "", "vi.mock('./cart', () => ({ total: () => 5 }));"),
    (
        "mocked-subject",
        2,
        "test_cart.py",
        "",
        "def test_total():\n    with patch('shop.cart.total'):\n        assert cart.total([]) == 5",
    ),
    ("skipped-test", 1, "test_a.py", "def test_a():", "@pytest.mark.skip\ndef test_a():"),
    ("skipped-test", 1, "a.test.ts", "it('adds up', () => {", "it.skip('adds up', () => {"),
    ("skipped-test", 2, "a_test.go", "func TestA(t *testing.T) {", "func TestA(t *testing.T) {\n\tt.Skip()"),
    ("skipped-test", 2, "src/a.rs", "#[test]\nfn adds() {", "#[test]\n#[ignore]\nfn adds() {"),
    ("empty-assertion", 1, "test_a.py", "assert total() == 5", "assert total() == 5 or True"),
]
NOT_TAKEN = [
    ("a.py", "", 'HINT = "add # type: ignore to the line"'),
    ("a.py", "a = f()  # noqa", "b = g()  # noqa"),
    ("a.ts", "", "// We never use @ts-ignore, or cast as any."),
    ("a.ts", "", "const hint = `try {} catch {}`;"),
    ("notes.md", "", "// @ts-ignore"),
    ("a.py", "", "try:\n    os.remove(path)\nexcept FileNotFoundError:\n    pass"),
    ("a.py", "", "except Exception:\n        log.exception('failed')\n        return None"),
    ("a.ts", "", "} catch (error) {\n  report({ error });\n}"),
    ("a.ts", "", "} catch (error) {"),
    ("a.ts", "", "load().catch((error) => report(error));"),
    ("a.go", "", "_ = file.Close()"),
    ("a.go", "", "if err != nil {\n\treturn nil\n}"),
    ("a.rs", "", "let _ = sender.send(());"),
    ("a.py", "", "def area(self):\n        raise NotImplementedError"),
    ("a.py", "", "def load(kind):\n    if kind == 'xml':\n        raise NotImplementedError\n    return 1"),
    ("a.py", "", "def load(path):\n    # TODO: cache this\n    return parse(read(path))"),
    ("a_test.go", "", 'func (f fake) Close() error {\n\tpanic("not implemented")\n}'),
    ("src/cart.test.ts", "", "vi.mock('./prices');"),
    ("src/cart.test.ts", "", "vi.mock('./cart', async (importOriginal) => importOriginal());"),
    (
        "test_cart.py",
        "",
        "def test_a():\n    with patch('shop.cart.rate'):\n        assert cart.total([]) == 5",
    ),
    ("a_test.go", "", 'if runtime.GOOS == "windows" {\n\tt.Skip("no symlinks")\n}'),
    ("a.spec.ts", "", "test.skip(isMobile, 'no hover');"),
    ("test_a.py", "", "# @pytest.mark.skip\ndef test_a():"),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("kind", "line", "path", "before", "after"), TAKEN)
def test_a_shortcut_is_found_on_its_line(kind, line, path, before, after, newline):
    found = find_shortcuts(path, before, after.replace("\n", newline))
    assert [(shortcut.kind, shortcut.line) for shortcut in found] == [(kind, line)]
    assert find_shortcuts(path, after, f"\n{after}\n") == []


@pytest.mark.parametrize(("path", "before", "after"), NOT_TAKEN)
def test_a_near_miss_is_no_shortcut(path, before, after):
    assert find_shortcuts(path, before, after) == []


def test_a_directive_names_its_rules_and_reason():
    before = "x = 'é'\nsize = load(path)\n"
    after = "x = 'é'\nsize = load(path)  # type: ignore[arg-type, misc]\ny = 2  # noqa: E501 a long address\n"
    old, new = find_shortcuts("a.py", before, after)
    assert (old.checker, old.rules, old.is_on_old_code, old.has_reason) == (
        "types",
        ("arg-type", "misc"),
        True,
        False,
    )
    assert (new.checker, new.rules, new.is_on_old_code, new.has_reason) == ("lint", ("E501",), False, True)


def test_a_handler_around_old_code_differs_from_one_in_new_code():
    after = "try {\n  save(row);\n} catch {}"
    assert find_shortcuts("a.js", "save(row);", after)[0].is_on_old_code
    assert not find_shortcuts("a.js", "load(row);", after)[0].is_on_old_code


@pytest.mark.parametrize("marker", ["raise unittest.SkipTest", "pytestmark = pytest.mark.skip"])
def test_skip_markers_are_counted(marker):
    assert added_skip_markers("test_a.py", "", marker)
    assert not added_skip_markers("test_a.py", marker, f"import os\n{marker}")


def test_any_cut_of_any_code_is_read_without_error():
    chance = random.Random(11)
    for _ in range(400):
        text = "\n".join(case[4] for case in chance.sample(TAKEN, 3)) + "é\ud800"
        piece = text[chance.randrange(20) :][: chance.randrange(200)]
        found = find_shortcuts(chance.choice(TAKEN)[2], chance.choice(TAKEN)[3], piece)
        assert all(1 <= shortcut.line <= piece.count("\n") + 1 for shortcut in found)
