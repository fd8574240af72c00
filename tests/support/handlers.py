"""A server with one tool, `act`, made from the body of its handler. Its argument `text` is free text."""

import textwrap

from tests.support.source import go, python, rust, typescript


def py(body, helpers="", options=""):
    imports = "import os, re, sys, json, shlex, pickle, yaml, httpx, requests, subprocess, sqlite3\n"
    return python(
        f"{imports}from pathlib import Path\n{helpers}\n@mcp.tool({options})\n"
        f'def act(text: str, count: int):\n    "Act."\n{textwrap.indent(body, "    ")}\n'
    )


def ts(body, helpers=""):
    return typescript(f"""
        import {{ exec, execFile }} from "node:child_process";
        import {{ promisify }} from "util";
        import fs from "fs/promises";
        import path from "path";
        const run = promisify(exec);
        {helpers}
        const shape = {{ text: z.string(), mode: z.enum(["a", "b"]) }};
        server.tool("act", "Act.", shape, async ({{ text, mode }}) => {{ {body} }});
    """)


def golang(body, helpers=""):
    return go(f"""
        import ("path/filepath"; "strings"; "regexp"; "errors"; "net/url")
        {helpers}
        func act(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {{
            text, err := request.RequireString("text")
            {body}
        }}
        func main() {{
            s.AddTool(mcp.NewTool("act", mcp.WithDescription("Act."), mcp.WithString("text")), act) }}
    """)


def rs(body):
    return rust(f"""
        struct Args {{ text: String }}
        impl A {{
            #[tool(description = "Act.")]
            async fn act(&self, Parameters(Args {{ text }}): Parameters<Args>) -> Reply {{ {body} }}
        }}
    """)


SH = 'def sh(line):\n    subprocess.run(line, shell=True, input="")'
READ_ONLY = 'annotations={"readOnlyHint": True}'
