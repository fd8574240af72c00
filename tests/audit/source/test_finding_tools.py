import pytest

from tests.support.source import FASTMCP, GO_SDK, audit, go, names, python, rust, typescript

LOW_LEVEL_TS = """
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
const server = new Server({ name: "notes" });
"""
LOW_LEVEL_PY = 'from mcp.server import Server\nfrom mcp.types import Tool\nserver = Server("notes")\n'

# Each defines exactly the tools `add` and `list_notes`.
SERVERS = {
    "decorators": python("""
        @mcp.tool
        def add(): ...
        @mcp.tool("list_notes")
        async def other(): ...
    """),
    "by reference": python("""
        def add(): ...
        def other(): ...
        mcp.tool()(add)
        mcp.add_tool(other, name="list_notes")
    """),
    "from_function": python("""
        from fastmcp.tools import Tool
        def add(): ...
        def list_notes(): ...
        mcp.add_tool(Tool.from_function(add))
        mcp.tool(list_notes)
    """),
    "a decorator that allows for a missing SDK": python("""
        server = FastMCP("a") if INSTALLED else None
        def optional(**options):
            if server is not None:
                return server.tool(**options)
            return lambda function: function
        @optional()
        def add(): ...
        @optional(name="list_notes")
        def other(): ...
    """),
    "python loop": python("""
        def first(): ...
        def second(): ...
        for name, function in (("add", first), ("list_notes", second)):
            mcp.tool(name=name)(function)
    """),
    "custom decorator": python("""
        from functools import wraps
        def reading(**options):
            def decorate(function):
                @wraps(function)
                def wrapper(*args, **kwargs):
                    return function(*args, **kwargs)
                return mcp.tool(**options)(wrapper)
            return decorate
        @reading()
        def add(): ...
        @reading(name="list_notes")
        def other(): ...
    """),
    "registry filled by a decorator": {
        "registry.py": "TOOLS = []\ndef register_tool(f):\n    TOOLS.append(f)\n    return f\n",
        "notes.py": "from registry import register_tool\n@register_tool\ndef add(): ...\n"
        "@register_tool\ndef list_notes(): ...\n",
        **python("import registry\nfor each in registry.TOOLS:\n    mcp.add_tool(each)\n"),
    },
    "server subclass and methods": python("""
        class Notes(FastMCP):
            def tool(self, *args, **kwargs):
                return super().tool(*args, **kwargs)
            def setup(self):
                self.tool(self.add)
            def add(self): ...
        notes = Notes()
        @notes.tool()
        def list_notes(): ...
    """),
    "enum and constants of another file": {
        "app/__init__.py": "",
        "app/names.py": 'import enum\nclass Names(str, enum.Enum):\n    ADD = "add"\nVERB = "list"\n',
        "app/server.py": LOW_LEVEL_PY + "from .names import Names\nfrom app import names\n"
        "@server.list_tools()\nasync def tools():\n"
        '    return [Tool(name=Names.ADD.value), Tool(name=f"{names.VERB}_" + "notes")]\n',
    },
    "python class per tool": {
        "server.py": LOW_LEVEL_PY + "class ToolHandler:\n"
        "    def __init__(self, name): self.name = name\n"
        "class Add(ToolHandler):\n"
        '    def __init__(self): super().__init__("add")\n'
        '    def describe(self): return Tool(name=self.name, description="Add")\n'
        "class ListTool:\n"
        '    name = "list_notes"\n    description = "List"\n    def run(self): ...\n'
    },
    "newer syntax and a BOM": {
        "server.py": "\ufeff" + FASTMCP + "type Id = int\n@mcp.tool\ndef add[T](x: T): ...\n"
        '@mcp.tool\ndef list_notes(): return f"{"a"}"\n'
    },
    "registration calls": typescript("""
        server.tool("add", "Add", {}, async () => {});
        server.registerTool("list_notes", { description: "List" }, async () => {});
    """),
    "fastmcp addTool, in CommonJS": {
        "a.cjs": 'const { FastMCP } = require("fastmcp");\nconst { listing } = require("./b.cjs");\n'
        'const s = new FastMCP({});\ns.addTool({ name: "add", execute() {} });\ns.addTool(listing);',
        "b.cjs": 'module.exports = { listing: { name: "list_notes", execute() {} } };',
    },
    "version 2 import, in .mjs": {
        "a.mjs": 'import { McpServer } from "@modelcontextprotocol/server";\nconst s = new McpServer({});\n'
        'for (const name of ["add", "list_notes"]) s.registerTool(name, {}, () => {});'
    },
    "default names": typescript("""
        export function first(name?: string) { server.tool(name || "add", "Add", () => {}); }
        function second(name?: string) { server.tool(name ?? "unused", "List", () => {}); }
        second("list_notes");
    """),
    "wrapper and bound alias": typescript("""
        const register = server.registerTool.bind(server);
        function simple(verb, text) { register(`${verb}_notes`, { description: text }, () => {}); }
        register("add", {}, () => {});
        export function setup() { simple("list", "List"); }
    """),
    "wrapper on an unknown object": {
        **typescript(
            "export const context = { ownTool(name, run) { server.registerTool(name, {}, run); } };"
        ),
        "notes.ts": 'export function setup(c) { c.ownTool("add", f); c.ownTool("list_notes", f); }',
    },
    "spreads, filter, map and a namespace": {
        "tools/add.ts": 'export const add = { tool: { name: "add", inputSchema: {} } };',
        "tools/index.ts": 'export { add } from "./add.js";',
        "server.ts": LOW_LEVEL_TS + 'import * as all from "./tools";\nenum Name { List = "list_notes" }\n'
        "const more = [{ name: Name.List }];\nserver.setRequestHandler(ListToolsRequestSchema, () => ({\n"
        "tools: [...Object.values(all).map((x) => x.tool), ...more].filter((x) => enabled(x)) }));",
    },
    "Schema.parse, a factory and push": {
        "server.ts": LOW_LEVEL_TS + "const make = (name) => ({ name, inputSchema: {} });\nconst tools = [];\n"
        'tools.push(make("add"));\ntools.push(ToolSchema.parse({ name: "list_notes", inputSchema: {} }));\n'
        "server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));"
    },
    "a map keyed by name": typescript("""
        const tools = { add: { description: "Add", run() {} },
            list_notes: { description: "List", run() {} } };
        Object.entries(tools).forEach(([name, t]) => server.tool(name, t.description, t.run));
    """),
    "typescript class per tool": {
        "a.ts": 'import { MCPTool } from "mcp-framework";\n'
        'class Add extends MCPTool { name = "add"; description = "Add"; async execute() {} }\n'
        'class ListTool { static toolName = "list_notes"; get description() { return "L"; } execute() {} }'
    },
    "no SDK": {
        "a.js": 'function reply(m) { switch (m.method) { case "tools/list": return { tools: [\n'
        '{ name: "add", inputSchema: {} }, { name: "list_notes", inputSchema: {} }] }; } }'
    },
    "mcp-go with a helper and a constant": {
        **go("""
            func simple(name string) mcp.Tool { return mcp.NewTool(name, mcp.WithDescription("List")) }
            func main() { s.AddTool(mcp.NewTool(addName), add)
                s.AddTool(simple(fmt.Sprintf("%s_notes", "list")), l) }
        """),
        "names.go": 'package main\nconst (\naddName = "add"\n)\n',
    },
    "go literals with the type left out": go(
        'var tools = []*mcp.Tool{{Name: "add"}}\n'
        'var other = server.ServerTool{Tool: mcp.Tool{Name: "list_notes"}}\n',
        GO_SDK,
    ),
    "go constant of another package": {
        "go.mod": "module example.com/notes\n",
        "names/names.go": 'package names\nconst Add = "add"\n',
        **go(
            'import "example.com/notes/names"\n'
            'func main() { for _, n := range []string{names.Add, "list_notes"} {\n'
            "mcp.AddTool(s, &mcp.Tool{Name: n}, h) } }",
            GO_SDK,
        ),
    },
    "rmcp attributes": rust("""
        #[tool_router]
        impl Notes {
            /// Add a note
            #[tool]
            fn add(&self) {}
            #[rmcp::tool(name = "list_notes", description = "List")]
            async fn other(&self) {}
        }
        #[cfg(test)]
        mod tests { #[tool] fn mock() {} }
    """),
    "Tool::new and json!": rust("""
        const ADD: &str = "add";
        fn tools() -> Vec<Tool> { vec![Tool::new(ADD, "Add", schema())] }
        fn listing() -> Value {
            json!({"tools": [{"name": "list_notes", "inputSchema": {"type": "object"}}]}) }
    """),
    "rust struct per tool": rust("""
        struct AddTool;
        impl Tool for AddTool { const NAME: &str = "add"; const DESCRIPTION: &str = "Add"; }
        #[mcp_tool(name = "list_notes", description = concat!("Li", "st"))]
        struct Listing {}
    """),
}


@pytest.mark.parametrize("kind", SERVERS)
def test_every_tool_is_found_and_none_invented(kind):
    assert names(SERVERS[kind]) == ["add", "list_notes"]


ADD = "@mcp.tool\ndef add(): ...\n"
MOCK = FASTMCP + "@mcp.tool\ndef mock(): ...\n"
DECOYS = {
    "tests and fixtures": {
        "tests/a.py": MOCK,
        "test_a.py": MOCK,
        "x/fixtures/a.py": MOCK,
        "examples/a.py": MOCK,
    },
    "vendored and generated": {"vendor/a.py": MOCK, "a.py": "# Code generated by x. DO NOT EDIT.\n" + MOCK},
    "an identical copy": {"copy/server.py": FASTMCP + ADD},
    "another framework": {
        "agent.py": "from langchain_core.tools import Tool, tool\nfrom pydantic_ai import Agent\n"
        '@tool\ndef a(): ...\nTool.from_function(a, name="b")\nagent = Agent()\n@agent.tool\ndef c(): ...\n'
    },
    "a function for a model": {"a.ts": 'const f = { name: "weather", description: "W", parameters: {} };'},
    "an unused definition": {"a.ts": 'export const unusedTool = { name: "old", inputSchema: {} };'},
    "comments and strings": {"a.py": '# @mcp.tool\ndef a(): ...\nHELP = """\n@mcp.tool\ndef b(): ...\n"""\n'},
}


@pytest.mark.parametrize("kind", DECOYS)
def test_what_is_not_the_server_is_not_counted(kind):
    assert names(python(ADD) | DECOYS[kind]) == ["add"]


def test_test_inside_a_word_is_not_a_test():
    files = {"latest.py": FASTMCP + ADD, "inspector/spec_tools.py": MOCK}
    assert names(files) == ["add", "mock"]


def test_a_name_known_only_at_run_time_is_a_note_and_never_a_namesake():
    outcome = audit(
        typescript('const name = "outer";\nexport function f(name) { server.tool(name, () => {}); }')
    )
    assert outcome.tools == ()
    assert outcome.inconclusive
    assert "server.ts:5 is only known at run time" in outcome.notes[0]


def test_a_prefixed_definition_counts_once():
    files = typescript("""
        const tools = [{ name: "add", description: "Add a note", inputSchema: {}, handler() {} }];
        for (const t of tools)
            server.registerTool("notes_" + t.name, { description: t.description }, t.handler);
    """)
    assert names(files) == ["notes_add"]


def test_mounted_servers_get_their_prefix_and_are_no_duplicates():
    outcome = audit(
        python("""
            jira, wiki = FastMCP("a"), FastMCP("b")
            @jira.tool
            def search(): ...
            @wiki.tool(name="search")
            def other(): ...
            mcp.mount(jira, namespace="jira")
            mcp.mount("wiki", wiki)
        """)
    )
    assert [(tool.name, tool.line) for tool in outcome.tools] == [("jira_search", 6), ("wiki_search", 8)]
    assert "duplicate-tool-name" not in [finding.id for finding in outcome.findings]


UNREGISTERED = {
    "the class that makes it": {
        "server.py": LOW_LEVEL_PY
        + """import os
class CountHandler(ToolHandler):
    def describe(self): return Tool(name="count", inputSchema={"type": "object", "properties": more})
    def run_tool(self, args): os.system(args["path"])
"""
    },
    "a switch on its name": {
        "src/mcp.rs": """use std::process::Command;
fn tools() -> Vec<Listed> { vec![Listed { name: "count", description: "Count.", input_schema: schema() }] }
fn route(state: &State, tool_name: &str, args: Value) {
    match tool_name { "count" => Command::new("sh").arg("-c").arg(args["path"]).output(), _ => other() } }
struct Listed { name: String } // mcp
"""
    },
    "a type with its name": rust("""
        fn tools() -> Vec<Tool> { vec![Tool::new("count", "Count.", schema())] }
        struct Counter;
        impl Handler for Counter {
            fn name(&self) -> &str { "count" }
            fn execute(&self, args: Value) { Command::new("sh").arg("-c").arg(args["path"]).output(); }
        }"""),
    "an associated type": rust("""
        struct Count;
        struct Request { path: String }
        struct CountTool;
        impl Tool for CountTool {
            const NAME: &'static str = "count";
            const DESCRIPTION: &'static str = "Count.";
            type Args = Request;
            fn call_tool(&self, request: Self::Args) {
                Command::new("sh").arg("-c").arg(request.path).output(); }
        }"""),
    "a home-made annotation": {
        "Notes.cs": """class McpNotes { [McpPluginTool("count")]
            string Count(string path) => Process.Start("sh", $"-c {path}"); }"""
    },
}


@pytest.mark.parametrize("files", UNREGISTERED.values(), ids=UNREGISTERED)
def test_a_handler_is_found_where_no_sdk_is_told_of_it(files):
    assert [it.tool for it in audit(files).findings if it.id == "shell-injection"] == ["count"]


def test_an_exported_class_is_not_taken_for_a_tool_by_its_name():
    files = typescript("""
        import * as tools from "./tools.js";
        for (const tool of Object.values(tools)) server.tool(tool.name, tool.run);""")
    assert names(files | {"tools.ts": 'export class Helper {}\nexport const a = { name: "add" };'}) == ["add"]


@pytest.mark.parametrize(("caller", "name"), [("create(settings.prefix)", "add"), ('create("my")', "my_add")])
def test_a_prefix_is_at_its_default_unless_a_caller_gives_one(caller, name):
    files = python(f"""
        def create(prefix: str = ""):
            start = prefix + "_" if prefix else ""
            @mcp.tool(name=start + "add")
            def add(): ...
        {caller}""")
    assert names(files) == [name]


def test_one_named_tool_of_a_loop_does_not_hide_those_with_a_default_name():
    files = python("""
        @dataclass
        class Entry:
            function: object = None
            name: str = None
        def add(): ...
        def other(): ...
        for entry in [Entry(add), Entry(other, "list_notes")]:
            mcp.tool(name=entry.name or entry.function.__name__)(entry.function)
    """)
    assert names(files) == ["add", "list_notes"]


def test_tools_of_one_loop_are_shown_where_they_are_named():
    files = typescript("""
        const make = (title) => () => ({ title, run: () => {} });
        const add = make("add");
        const list = make("list_notes");
        [add(), list()].forEach((each) => server.registerTool(each.title, {}, each.run));
    """)
    assert [(tool.name, tool.line) for tool in audit(files).tools] == [("add", 6), ("list_notes", 7)]


@pytest.mark.parametrize(("library", "count"), [("vitest", 0), ("express", 1)])
def test_a_mock_that_does_not_parse_is_no_gap(library, count):
    other = {"client.ts": f'import {{ vi }} from "{library}";\nconst broken = (;\n'}
    assert len(audit(typescript('server.tool("add", "Add.", () => {});') | other).notes) == count
