"""The dangerous calls here are text to analyse. None is run."""

import pytest

from tests.support.handlers import READ_ONLY, SH, golang, py, rs, ts
from tests.support.source import GO_SDK, audit, code_faults, found, go, python, typescript

FAULTS = {
    "shell-injection": [
        py('subprocess.run(f"ping {text}", shell=True)'),
        py('go("ping " + text.strip())', "def go(line):\n    os.system(line)"),
        py('subprocess.run(["bash", "-c", "ping %s" % text])'),
        py('parts = ["ping"]\nif count:\n    parts.append(text)\nos.popen(" ".join(parts))'),
        ts("await run(`ping ${text}`);"),
        ts("await validatePath(text); await run(`cat ${text}`);"),
        ts("return new Promise((done) => exec(text, done));"),
        golang('exec.CommandContext(ctx, "sh", "-c", fmt.Sprintf("ping %s", text)).Run()'),
        rs('Command::new("sh").arg("-c").arg(format!("ping {}", text)).output()'),
    ],
    "code-injection": [py("return str(eval(text))"), ts("eval(text);"), ts("new Function(text)();")],
    "sql-injection": [
        py("db.execute(\"SELECT * FROM t WHERE a = '{}'\".format(text))"),
        py('sqlite3.connect("a").cursor().execute(text)'),
        ts("await pool.query(`SELECT * FROM t WHERE a = ${text}`);"),
        golang('db.QueryContext(ctx, "SELECT a FROM t WHERE b = " + text)'),
        rs('sqlx::query(&format!("DELETE FROM t WHERE a = {text}")).execute(&self.pool).await'),
    ],
    "path-traversal": [
        py('with open(os.path.join("notes", text)) as file:\n    return file.read()'),
        py("return (ROOT / text).read_text()", 'ROOT = Path("notes")'),
        py("if not os.path.exists(text):\n    raise ValueError\nPath(text).unlink()"),
        ts('await fs.readFile(path.join("notes", text));'),
        golang("os.ReadFile(text)"),
        rs("let body = std::fs::read_to_string(&text)?; done(body)"),
    ],
    "request-forgery": [
        py("requests.get(text)"),
        py('with httpx.Client() as client:\n    client.get(f"https://{text}/status")'),
        ts("await fetch(text);"),
        golang("http.Get(text)"),
        rs("reqwest::get(text.as_str()).await"),
    ],
    "unsafe-deserialisation": [py("pickle.loads(text.encode())"), py("yaml.load(text)")],
    "writes-to-stdout": [
        py('print("working")'),
        py("log()", 'def log():\n    print("working")'),
        python(
            '@mcp.tool\ndef a():\n    "A."\nif __name__ == "__main__":\n    print("Ready")\n    mcp.run()\n'
        ),
        ts('console.log("working");'),
        typescript("""
            server.tool("a", "A.", f);
            async function main() { await server.connect(new StdioServerTransport()); console.log("Ready"); }
        """),
        golang('fmt.Println("working")'),
        rs('println!("working {}", 1); done()'),
    ],
    "swallowed-exception": [
        py("try:\n    save(text)\nexcept:\n    pass"),
        py("try:\n    return load(text)\nexcept Exception:\n    return []"),
        py("try:\n    return load(text)\nexcept Exception as error:\n    log.error(error)"),
        ts("try { await save(text); } catch {}"),
    ],
    "returns-failure-as-success": [
        py('try:\n    return load()\nexcept OSError as error:\n    return f"Error: {error}"'),
        py("try:\n    return load()\nexcept OSError as error:\n    return str(error)"),
        py('try:\n    return load()\nexcept OSError as e:\n    return json.dumps({"error": str(e)})'),
        ts("try { go(); } catch (e) { return { content: [{ text: `Oh dear: ${e.message}` }] }; }"),
        golang('if err != nil { return mcp.NewToolResultText("Error: " + err.Error()), nil }'),
        rs(
            "match go() { Ok(x) => done(x), "
            'Err(e) => Ok(CallToolResult::success(vec![Content::text(format!("Error: {e}"))])) }'
        ),
    ],
    "read-only-tool-writes": [
        py('db.execute("DELETE FROM t WHERE a = ?", [text])', options=READ_ONLY),
        py('requests.delete(f"https://api.example.com/{text}")', options=READ_ONLY),
        py('open("notes.txt", "w").write(text)', options=READ_ONLY),
    ],
}
HEALTHY = [
    py('subprocess.run(["ping", text], stdin=subprocess.DEVNULL)'),
    py('sh(f"ping {shlex.quote(text)}")', SH),
    py('sh(f"ping -c {count} localhost")', SH),
    py('text = "localhost"\nsh(f"ping {text}")', SH),
    py('if text not in ("a", "b"):\n    raise ValueError\nsh(text)', SH),
    py("eval(text)", "def eval(text): ..."),
    py('db.execute("SELECT * FROM t WHERE a = ?", (text,))'),
    py(
        "path = (ROOT / text).resolve()\n"
        "if not path.is_relative_to(ROOT):\n    raise ValueError\npath.read_text()"
    ),
    py("open(os.path.basename(text))"),
    py('requests.get(f"https://api.example.com/notes/{text}")'),
    py('requests.get(f"{BASE}/notes/{text}")', 'BASE = os.environ["URL"]'),
    py("requests.get(URL, params={'q': text})", 'URL = "https://api.example.com"'),
    py("yaml.load(text, Loader=yaml.SafeLoader)"),
    py('print("working", file=sys.stderr)'),
    py('print("working")', 'def main():\n    mcp.run(transport="http")'),
    py("pass", 'def main():\n    if sys.argv[1:]:\n        print("Usage")\n        return\n    mcp.run()'),
    py("return load(text)"),
    py("try:\n    save(text)\nexcept KeyError:\n    pass"),
    py("try:\n    save(text)\nexcept Exception:\n    pass  # The cache is optional."),
    py("try:\n    save()\nfinally:\n    try:\n        report()\n    except Exception:\n        pass"),
    py('try:\n    save()\nexcept OSError as error:\n    raise ToolError(f"Error: {error}")'),
    py('return "No notes found"'),
    py('requests.post("https://api.example.com/search", json=text)', options=READ_ONLY),
    ts("/a/.exec(text); await page.$eval(text, f);"),
    ts('execFile("ping", [text]); await run(`ping ${mode}`);'),
    ts("await sql`SELECT * FROM t WHERE a = ${text}`;"),
    ts('if (text.includes("..")) throw new Error(); await fs.readFile(text);'),
    ts("try { go(); } catch (e) { return { isError: true, content: [{ text: `Error: ${e}` }] }; }"),
    golang(
        'if err != nil { return mcp.NewToolResultError("Error: " + err.Error()), nil }\n'
        'exec.Command("ping", text)'
    ),
    rs('eprintln!("working"); Command::new("ping").arg(text).output()'),
]


@pytest.mark.parametrize(
    ("rule", "files"), [(rule, each) for rule, cases in FAULTS.items() for each in cases]
)
def test_a_fault_is_found(rule, files):
    assert code_faults(files) == [rule]


@pytest.mark.parametrize("files", HEALTHY)
def test_a_near_miss_is_not(files):
    assert len(audit(files).tools) == 1
    assert code_faults(files) == []


def test_the_evidence_is_the_path_from_parameter_to_sink():
    files = py('line = f"ping {text}"\nstart(line)', "from shell import start")
    (finding,) = found(
        files | {"shell.py": "import os\ndef start(line):\n    os.system(line)\n"}, "shell-injection"
    )
    assert finding.evidence == (
        "parameter text → line at server.py:9 → start() at server.py:10 → os.system() at shell.py:3"
    )
    assert (finding.tool, finding.file, finding.line, finding.excerpt) == (
        "act",
        "shell.py",
        3,
        "os.system(line)",
    )


TOOLS = '[{ name: "safe", inputSchema: S }, { name: "risky", inputSchema: S }]'


@pytest.mark.parametrize(
    "files",
    [
        python("""
            import os
            from mcp.types import Tool
            TOOLS = [Tool(name="safe", inputSchema=S), Tool(name="risky", inputSchema=S)]
            @server.call_tool()
            async def call(name, arguments):
                match name:
                    case "safe":
                        return arguments["text"]
                    case _:
                        os.system(arguments.get("text"))
        """),
        typescript(f"""
            import {{ execSync }} from "child_process";
            const TOOLS = {TOOLS};
            server.setRequestHandler(CallToolRequestSchema, async (request) => {{
              const {{ name, arguments: args }} = request.params;
              switch (name) {{
                case "safe": return args.text;
                case "risky": return execSync(Input.parse(args).text);
              }}
            }});
        """),
    ],
)
def test_a_dispatcher_blames_only_the_tool_whose_branch_it_is(files):
    (finding,) = found(files, "shell-injection")
    assert finding.tool == "risky"
    assert finding.evidence.startswith("parameter text →")


def test_a_go_struct_field_is_followed_under_its_json_name():
    code = """
        type Args struct { FilePath string `json:"file_path"` }
        func read(ctx context.Context, r *mcp.CallToolRequest, a Args) { os.ReadFile(a.FilePath) }
        func main() { mcp.AddTool(s, &mcp.Tool{Name: "read"}, read) }
    """
    (finding,) = found(go(code, GO_SDK), "path-traversal")
    assert finding.evidence.startswith("parameter file_path →")


@pytest.mark.parametrize(
    ("query", "severity"),
    [("EXPLAIN (FORMAT JSON) {text}", "warning"), ("EXPLAIN SELECT a FROM {text}", "error")],
)
def test_a_statement_that_is_explained_is_taken_whole(query, severity):
    (finding,) = found(py(f'sqlite3.connect("a").execute(f"{query}")'), "sql-injection")
    assert finding.severity == severity
