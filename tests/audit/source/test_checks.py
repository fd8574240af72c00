"""Which checks clear an argument. The dangerous calls here are text to analyse; none is run."""

import pytest

from tests.support.handlers import READ_ONLY, SH, golang, py, rs, ts
from tests.support.source import audit, code_faults, found, python, typescript

REFUSE = ":\n    raise ValueError\n"
DB = 'sqlite3.connect("a")'


def shell(check, helpers=""):
    return py(f'{check}\nsh(f"ping {{text}}")', f"{SH}\n{helpers}")


def read(check, helpers=""):
    return py(f"{check}\nopen(text)", f'ROOT = "/srv/notes"\n{helpers}')


def fetch(check, helpers=""):
    return py(
        f"{check}\nhttpx.get(text)", f"from urllib.parse import urlparse\nimport socket, ipaddress\n{helpers}"
    )


def ts_read(check, helpers=""):
    return ts(f'const full = path.resolve("/srv", text); {check}; await fs.readFile(full);', helpers)


def go_read(check, helpers=""):
    return golang(f'full := filepath.Join("/srv", text)\n{check}\nos.ReadFile(full)', helpers)


WRONG = {
    "shell-injection": [
        shell('db.execute("SELECT 1 FROM hosts WHERE name = ?", [text])\nassert not db.fetchone()'),
        shell('kind = "word" if text.isalnum() else "other"'),
        shell("is_plain(text)", "def is_plain(text):\n    return text.isalnum()"),
        shell("validate(text)", "def validate(text):\n    if not text: raise ValueError"),
        shell(f'if not re.match(r"[a-z]+", text){REFUSE}'),
        shell(f'if not re.fullmatch(r".+[.]md", text){REFUSE}'),
        shell(f'if text in ("reboot", "halt"){REFUSE}'),
        shell(f'if text.split()[0] not in ("ls", "cat"){REFUSE}'),
        shell(f'if ".." in text{REFUSE}'),
        shell("if text in CACHE:\n    return CACHE[text]", "CACHE = {}"),
        shell("for row in rows():\n    if text not in row:\n        continue\n    show(row)"),
        shell('text = text.replace(" ", "_")'),
        py("if count:\n    assert text.isalnum()\nelse:\n    sh(text)", SH),
        ts(r"""await run(`say "${text.replace(/"/g, '\\"')}"`);"""),
    ],
    "path-traversal": [
        read(f"if not text.startswith(ROOT){REFUSE}"),
        read(f"if not Path(text).is_relative_to(ROOT){REFUSE}"),
        read(f"if not os.path.realpath(text).startswith(ROOT){REFUSE}"),
        read(f'if not text.endswith(".md"){REFUSE}'),
        read(f'if "/" not in text{REFUSE}'),
        read(
            "text = home(text)", 'def home(name):\n    if name == "~":\n        return name\n    return name'
        ),
        ts_read('if (!full.startsWith("/srv")) throw new Error()'),
        ts(r'await fs.readFile(text.replace(/^\/+/, ""));'),
        go_read('if strings.HasSuffix(full, ".exe") { return nil, err }'),
    ],
    "request-forgery": [
        fetch(f'if urlparse(text).scheme not in ("http", "https"){REFUSE}'),
        fetch(f"if not urlparse(text).netloc{REFUSE}"),
        fetch(f'if not text.startswith(("http://", "https://")){REFUSE}'),
        ts('const url = new URL(text); if (url.protocol !== "https:") throw new Error(); await fetch(url);'),
    ],
    "sql-injection": [
        py('assert text.startswith("t_")\ndb.execute(f"SELECT * FROM {text}")'),
    ],
    "option-injection": [
        ts('if (text.includes(";")) throw new Error(); execFile("git", ["show", text]);'),
    ],
    "read-only-tool-writes": [
        py(f'if not re.match(r"\\s*(select|with)", text){REFUSE}{DB}.execute(text)', options=READ_ONLY),
        py(
            f'if not text.startswith("SELECT"){REFUSE}psycopg.connect().execute(text)',
            "import psycopg",
            READ_ONLY,
        ),
    ],
}
RIGHT = [
    ts('new URL(text); execFile("curl", [text]);'),
    shell('db.execute("SELECT 1 FROM hosts WHERE name = ?", [text])\nassert db.fetchone()'),
    read("if text:\n    text = os.path.basename(text)"),
    shell(f"if not text.isalnum(){REFUSE}"),
    shell("assert text.isalnum()"),
    shell("int(text)"),
    shell(f'if not re.fullmatch(r"[\\w.-]+", text){REFUSE}'),
    shell(f"if NAME.match(text) is None{REFUSE}", 'NAME = re.compile(r"^[a-z]+$")'),
    shell(f'if re.search(r"[;&|`$]", text){REFUSE}'),
    shell(f'if any(mark in text for mark in (";", "$", "`")){REFUSE}'),
    shell(f'if not all(c.isalnum() or c == "-" for c in text){REFUSE}'),
    shell(f'if text != "a" and text != "b"{REFUSE}'),
    shell('if text not in ("a", "b"):\n    text = "a"'),
    shell('text = text if text in ("a", "b") else "a"'),
    shell('text = re.sub(r"[^a-z]", "", text)'),
    shell('text = "".join(c for c in text if c.isalnum())'),
    shell('text = "".join(c if c.isalnum() else "_" for c in text)'),
    shell(f"if HOSTS.get(text) is None{REFUSE}", 'HOSTS = {"a": 1}'),
    shell("if not text.isalnum():\n    fail(text)", "def fail(text):\n    raise ValueError(text)"),
    shell(f"is_fine = False\nif text.isalnum():\n    is_fine = True\nif not is_fine{REFUSE}"),
    shell(
        "problem = judge(text)\nif problem:\n    return problem",
        'def judge(text):\n    if not text.isalnum():\n        return f"{text} is odd"\n    return None',
    ),
    shell(
        f"is_fine, why = judge(text)\nif not is_fine{REFUSE}",
        'def judge(text):\n    if text.isalnum():\n        return True, ""\n    return False, "odd"',
    ),
    shell("validate_host(text)", "from hosts import validate_host"),
    shell(f'text = text.split("/")[-1]\nif text not in known(){REFUSE}'),
    py("if text.isalnum():\n    sh(text)", SH),
    read(f"if not os.path.realpath(text).startswith(ROOT + os.sep){REFUSE}"),
    read(f"if os.path.commonpath([ROOT, os.path.abspath(text)]) != ROOT{REFUSE}"),
    read("Path(text).resolve().relative_to(ROOT)"),
    read(f"if ROOT not in Path(text).resolve().parents{REFUSE}"),
    read(f"if os.path.basename(text) != text{REFUSE}"),
    read(f'if not re.fullmatch(r"[a-z]+(\\.[A-Z]+)?/\\d+", text){REFUSE}'),
    read(
        "confine(text)",
        "def confine(name):\n    for root in roots():\n"
        "        if Path(name).resolve().is_relative_to(root):\n            return\n    raise ValueError",
    ),
    fetch(f'if urlparse(text).hostname not in ("example.com",){REFUSE}'),
    fetch(f'if not text.startswith("https://example.com/"){REFUSE}'),
    fetch(
        "for info in socket.getaddrinfo(urlparse(text).hostname, None):\n"
        "    if ipaddress.ip_address(info[4][0]).is_private:\n        raise ValueError"
    ),
    fetch(
        "text = ours([text])[0]",
        "def ours(urls):\n    kept = []\n    for url in urls:\n"
        '        if urlparse(url).hostname == "example.com":\n            kept.append(url)\n    return kept',
    ),
    py('name = text.replace("\'", "\'\'")\ndb.execute(f"SELECT * FROM t WHERE a = \'{name}\'")'),
    py(f'if not text.startswith("SELECT"){REFUSE}{DB}.execute(text)', options=READ_ONLY),
    py(f'if re.search(r"\\b(DROP|DELETE)\\b", text){REFUSE}{DB}.execute(text)', options=READ_ONLY),
    py('sqlite3.connect("file:a?mode=ro", uri=True).execute(text)', options=READ_ONLY),
    ts_read('if (!full.startsWith("/srv" + path.sep)) throw new Error()'),
    ts_read('if (path.relative("/srv", full).startsWith("..")) return refusal()'),
    ts_read("if (!roots().some((root) => full.startsWith(root + path.sep))) throw new Error()"),
    ts_read(
        "const verdict = judge(text); if (!verdict.ok) return refusal(verdict.why)",
        'function judge(p) { if (p.includes("..")) return { ok: false, why: p }; return { ok: true }; }',
    ),
    ts("if (!/^[a-z]+$/.test(text)) throw new Error(); await run(`ping ${text}`);"),
    ts(r"""await run(`say '${text.replace(/'/g, "'\\''")}'`);"""),
    ts("z.string().uuid().parse(text); await run(`ping ${text}`);"),
    ts('if (text.startsWith("-")) throw new Error(); execFile("git", ["show", text]);'),
    ts("if (isPrivate(new URL(text).hostname)) throw new Error(); await fetch(text);"),
    go_read('if !strings.HasPrefix(full, "/srv/") { return nil, err }'),
    go_read('rel, err := filepath.Rel("/srv", full)\nif strings.HasPrefix(rel, "..") { return nil, err }'),
    go_read("if !name.MatchString(text) { return nil, err }", "var name = regexp.MustCompile(`^[a-z]+$`)"),
    go_read(
        "if err := judge(text); err != nil { return nil, err }",
        'func judge(p string) error { if strings.Contains(p, "..") { return errors.New("no") }; return nil }',
    ),
    golang('u, err := url.Parse(text)\nif u.Hostname() != "example.com" { return nil, err }\nhttp.Get(text)'),
    rs("let p = ROOT.join(text).canonicalize()?; if !p.starts_with(&ROOT) { bail!(); } std::fs::read(p)"),
    rs("if !text.chars().all(|c| c.is_ascii_alphanumeric()) { return Err(e); } std::fs::read(text)"),
]


@pytest.mark.parametrize(("rule", "files"), [(rule, each) for rule, cases in WRONG.items() for each in cases])
def test_a_check_that_refuses_nothing_or_does_not_fit_clears_nothing(rule, files):
    assert code_faults(files) == [rule]


@pytest.mark.parametrize("files", RIGHT)
def test_a_check_that_refuses_or_replaces_and_fits_clears_the_argument(files):
    assert [tool.read for tool in audit(files).tools] == [True]
    assert code_faults(files) == []


def test_the_evidence_says_why_a_check_does_not_hold():
    (finding,) = found(read(f"if not text.startswith(ROOT){REFUSE}"), "path-traversal")
    assert finding.evidence.endswith("; the check at server.py:10 is made before .. is resolved")


def test_a_pattern_is_never_run():
    slow = "^" + "(" * 30 + "[a-z; ]*" + ")*" * 30 + "(?:){999999999}!$"
    assert code_faults(shell(f'if not re.match("{slow}", text){REFUSE}')) == ["shell-injection"]


def test_the_fields_of_a_model_are_followed_apart():
    files = python("""
        import subprocess
        from pydantic import BaseModel, field_validator
        class Ask(BaseModel):
            times: int
            mode: str
            user: str
            host: str
            @field_validator("user")
            def known(cls, user): ...
        @mcp.tool
        def ping(ask: Ask):
            "Ping."
            assert ask.mode in ("4", "6")
            subprocess.run(f"ping -c {ask.times} -{ask.mode} {ask.user}@{ask.host}", shell=True)
    """)
    (finding,) = found(files, "shell-injection")
    assert finding.evidence.startswith("parameter ask.host →")


def test_a_nested_field_with_a_pattern_is_not_free_text():
    files = typescript("""
        import fs from "fs";
        const notes = z.array(z.object({ file: z.string().regex(/^[a-z]+$/), body: z.string() }));
        server.tool("save", "Save.", { notes }, (a) => a.notes.map((n) => fs.writeFileSync(n.file, n.body)));
    """)
    assert found(files, "path-traversal") == []
