"""Where arguments are followed to. The dangerous calls here are text to analyse; none is run."""

from importlib.resources import files as package_files
from pathlib import Path

import pytest

from tests.support.handlers import READ_ONLY, golang, py, rs, ts
from tests.support.source import audit, code_faults, found, python, typescript
from vibe_check.audit.source import SourceOptions, audit_source
from vibe_check.audit.source.flow.sinks import row_for

CASES = {
    "shell-option-string": {"shell-injection": "control dash_c literal_shell variable_shell"},
    "option-injection": {"option-injection": "run_program show_history"},
    "path-join": {"path-traversal": "control read_page"},
    "library-file-sinks": {"path-traversal": "first_line new_book picture_size table_head"},
    "url-path-traversal": {"path-traversal": "drop_card"},
    "child-inherits-stdin": {"child-inherits-stdin": "branch"},
    "stdout-in-cli-branch": {"writes-to-stdout": "main.ts:7"},
    "root-init": {"shell-injection": "count_lines"},
    "incidental-check": {
        "shell-injection": "control count_words",
        "path-traversal": "show_file",
        "request-forgery": "show_page",
    },
    "struct-handler": {"shell-injection": "say"},
    "parsed-uuid": {},
    "no-plain-sql-driver": {
        "sql-injection": "ask_graph ask_warehouse",
        "read-only-tool-writes": "ask_warehouse",
    },
    "wrong-guard": {
        "path-traversal": "absolute_escapes named_check prefix_only",
        "read-only-tool-writes": "look_up",
    },
    "flag-called-secret": {},
}


@pytest.mark.parametrize("name", CASES)
def test_a_small_server_gets_its_findings_and_no_others(name):
    outcome = audit_source(Path(__file__).parent / "servers" / name, SourceOptions())
    seen = {}
    for each in outcome.findings:
        if each.severity != "info" and not each.id.startswith(("missing-", "undocumented-")):
            seen.setdefault(each.id, []).append(each.tool or f"{each.file}:{each.line}")
    assert all(tool.read for tool in outcome.tools)
    assert {rule: " ".join(sorted(tools)) for rule, tools in seen.items()} == CASES[name]


QUIET = "stdin=subprocess.DEVNULL"
CLIENT = 'api = httpx.Client(base_url="https://api.example.com", headers={"X-Api-Key": KEY})'
LOGS_TO = "import logging\nlogging.basicConfig(handlers=[logging.StreamHandler(sys.{})])\nmcp.run()"
FAULTS = {
    "read-only-tool-writes": [
        py("drop(count)", 'def drop(key):\n    db.execute(f"DELETE FROM t WHERE a = {key}")', READ_ONLY),
    ],
    "option-injection": [
        py(f'subprocess.run(["git", "log", "--oneline", text], {QUIET})'),
        py(f'words = ["kubectl", "get"]\nif count:\n    words.append(text)\nsubprocess.run(words, {QUIET})'),
        py(f'subprocess.run(["curl", "-sL", text], {QUIET})'),
        py('git.Repo(".").git.diff(text)', "import git"),
        golang('exec.Command("/usr/bin/git", "checkout", text).Run()'),
        rs('let mut git = Command::new("git"); git.arg("show"); git.arg(text); git.output()'),
    ],
    "sql-injection": [
        py('requests.post(URL, json={"sql": f"SELECT a FROM {text}"})'),
        ts("await fetch(URL, { body: JSON.stringify({ q: `DESCRIBE ${text}` }) });"),
        golang('queryStore(ctx, Ask{Query: "SELECT a FROM " + text})', "func queryStore(c C, a Ask) {}"),
        py(
            "with connected() as db:\n    db.execute(text)",
            '@contextmanager\ndef connected():\n    yield sqlite3.connect("a")',
        ),
        py(
            "if db is None:\n    raise ValueError\ndb.execute(text)",
            'db = None\ndef start():\n    global db\n    db = sqlite3.connect("a")',
        ),
        ts("if (!pool) return; pool.query(`-- all\nSELECT * FROM ${text}`);", "let pool = null;"),
    ],
    "code-injection": [
        typescript('server.tool("a", "A.", { text: z.string() }, ({ text }) => eval(text), { retries: 1 });'),
        py('subprocess.run([sys.executable, "-c", text], input="")'),
    ],
    "shell-injection": [
        py(f'subprocess.run(["ssh", "box", f"ls {{text}}"], {QUIET})'),
        ts('execFile("adb", ["-s", "phone", "shell", "input", "text", text]);'),
        ts(
            "start(text);",
            f"function start(t) {{ ask(t); }} function ask(t) {{ /* {'Long. ' * 90} */ send<Reply>(t); }}"
            "function send<T>(t) { exec(t); }",
        ),
        py(
            "start(text)",
            f'def start(host):\n    os.system(line(host))\ndef line(host):\n    "{"A long helper. " * 40}"\n'
            '    return f"ping {host}"',
        ),
        ts('const { execSync } = require("child_process"); execSync(`say ${JSON.stringify(text)}`);'),
        py("await asyncio.to_thread(subprocess.run, text, shell=True)", "import asyncio"),
        golang(
            'pick().Exec(mcp.ParseString(request, "text", ""))',
            'type Shell struct{}\nfunc (s *Shell) Exec(line string) { exec.Command("sh", "-c", line) }\n'
            "func pick() Runner { return runners[0] }\nvar runners []Runner",
        ),
        rs('let mut sh = Command::new("sh"); sh.arg("-c"); sh.arg(text); sh.output()'),
        py(
            "mcp.get_context().request_context.lifespan_context.shop.look_up(text)",
            "class Shop:\n    def look_up(self, name):\n        os.system(name)",
        ),
        ts(
            "const found = plan(text); if (found.error) return; await run(found.line);",
            'function plan(t) { if (!t) return { error: "empty" }; return { line: `ping ${t}` }; }',
        ),
    ],
    "path-traversal": [
        py('open("notes/" + "/".join(text.split("/")[1:]), "w")'),
        py('open(os.path.join("notes", text.split(",")[-1]), "w")'),
        ts("await page.screenshot({ path: text });"),
        py('open(os.path.join(text, "package.json"), "w")'),
        golang("var args Args\nrequest.BindArguments(&args)\nos.ReadFile(args.Text)"),
        py('api.get(f"/cards/{text}")', CLIENT),
        py('shutil.copy("template", text)', "import shutil"),
        ts("await fetch(`${BASE}/cards/${text}`, { headers: { Authorization: key } });"),
    ],
    "request-forgery": [ts("await fetch(`${scheme}//${text}/status`);")],
    "child-inherits-stdin": [
        py('os.system("date")'),
        ts('execFile("date", [], { stdio: "inherit" });'),
        rs('Command::new("date").status()'),
    ],
    "writes-to-stdout": [
        typescript("""
            server.tool("a", "A.", f);
            function greet() { console.log("Ready"); }
            server.connect(new StdioServerTransport()).then(() => greet());
        """),
        py("pass", LOGS_TO.format("stdout")),
    ],
}
HEALTHY = [
    py('open(os.path.join("notes", text.split("/")[-1]), "w")'),
    py("try:\n    return ask_first(text)\nexcept Exception:\n    pass\nreturn ask_second(text)"),
    rs(
        "let path = root.join(text); "
        "let real = loop { if path.exists() { break std::fs::canonicalize(&path)?; } };"
        "if !real.starts_with(&root) { return Err(outside()); } std::fs::read_to_string(path)"
    ),
    py("pass", LOGS_TO.format("stderr")),
    py('requests.post(URL, json={"prompt": f"Select a title from {text}"})'),
    py('requests.post(URL, json={"sql": "SELECT a FROM t WHERE b = ?", "values": [text]})'),
    py('return format_query(f"SELECT a FROM {text}")'),
    py('run_query(f"SELECT a FROM {clean(text)}")', "def clean(name):\n    return re.sub(r'\\W', '', name)"),
    py(f'subprocess.run(["ssh", "box", f"ls {{shlex.quote(text)}}"], {QUIET})'),
    py(f'subprocess.run(["curl", "-sd", text, URL], {QUIET})'),
    ts('execFile("adb", ["-s", text, "shell", "date"]);'),
    ts("await page.screenshot({ type: text });"),
    py("pass") | {"compose.yml": "environment:\n  - SA_PASSWORD=${DB_PASSWORD:-StrongPassword123!}\n"},
    ts(
        "go();",
        'const docs = { apiKey: "' + "7f3a9c1e5b08d264" + "e1a7c3950bd8f426" + '", indexName: "docs" };',
    ),
    py('open(os.path.join(text, "package.json"))'),
    py("keep(count)", 'def keep(key):\n    open(f"state/{key}.json", "w")', READ_ONLY),
    py(
        'words = ["git"] + where(text) + ["log"] if count else ["git"] + where(text) + ["show"]\n'
        f"subprocess.run(words, {QUIET})",
        'def where(name):\n    return ["-C", name.strip()]',
    ),
    py("if DEBUG:\n    print(text)", "DEBUG = False"),
    py(f'subprocess.run(["git", "log", "--", text], {QUIET})'),
    py(f'subprocess.run(["git", "commit", "-m", text, f"--author={{text}}"], {QUIET})'),
    py('subprocess.run(["sort"], input=text)'),
    py('subprocess.run(["date"])', 'def main():\n    mcp.run(transport="http")'),
    py('subprocess.run(["date"])', "from mcp.server.mcpserver import MCPServer"),
    py("api.get(f\"/cards/{quote(text, safe='')}\")", f"from urllib.parse import quote\n{CLIENT}"),
    py('api.get(f"/cards?name={text}")', CLIENT),
    py("file = tempfile.mkstemp()[1]\nos.remove(file)", "import tempfile", READ_ONLY),
    python('@mcp.tool\ndef a():\n    "A."\ndef main():\n    mcp.run()\n    print("Stopped")\n'),
    ts('execFile("date");'),
    rs('let mut git = Command::new("git"); git.arg("-m"); git.arg(text); git.stdin(null()); git.spawn()'),
    rs('let f = match text { None => None, Some(_) => Some("-v") }; Command::new("git").arg(f).output()'),
]


@pytest.mark.parametrize(
    ("rule", "files"), [(rule, each) for rule, cases in FAULTS.items() for each in cases]
)
def test_a_fault_is_found(rule, files):
    assert code_faults(files) == [rule]


@pytest.mark.parametrize("files", HEALTHY)
def test_a_near_miss_is_not(files):
    assert [tool.read for tool in audit(files).tools] == [True]
    assert code_faults(files) == []


@pytest.mark.parametrize(("last", "lost"), [("os.system(text)", 1), ("return text.upper()", 0)])
def test_a_flow_is_lost_only_where_it_could_have_reached_a_sink(last, lost):
    steps = "".join(f"def step{at}(text):\n    step{at + 1}(text)\n" for at in range(20))
    outcome = audit(py("step0(text)", f"{steps}def step20(text):\n    {last}"))
    assert [tool.lost for tool in outcome.tools] == [lost]
    assert sum("A flow was lost at server.py" in note for note in outcome.notes) == lost


def test_a_dispatcher_that_goes_by_class_blames_only_that_tool():
    files = python("""
        import os
        from mcp.types import Tool
        TOOLS = [Tool(name="show", inputSchema=S), Tool(name="drop", inputSchema=S)]
        class Show(BaseModel):
            file: str
        class Drop(BaseModel):
            file: str
        @server.call_tool()
        async def call(name, arguments):
            ask = (Show if name == "show" else Drop)(**arguments)
            if isinstance(ask, Drop):
                os.remove(ask.file)
    """)
    assert [finding.tool for finding in found(files, "path-traversal")] == ["drop"]


def test_every_table_of_sinks_can_be_read():
    tables = [each.name for each in package_files("vibe_check.audit.source.flow.sinks").iterdir()]
    languages = {name.removesuffix(".toml") for name in tables if name.endswith(".toml")} - {"programs"}
    assert len(languages) == 6
    assert [row_for(language, "nothing") for language in languages] == [None] * 6


@pytest.mark.parametrize(("name", "others"), [("name", "name"), ("int(name)", "")])
def test_a_finding_names_the_other_parameters_that_break_its_rule(name, others):
    files = python(f'@mcp.tool\ndef save(folder: str, name: str):\n    open(f"{{folder}}/{{{name}}}", "w")\n')
    (finding,) = found(files, "path-traversal")
    assert finding.evidence.startswith("parameter folder ")
    assert finding.evidence.partition("; also unchecked: ")[2] == others
