"""Write a small server into the working directory, and audit its source."""

import textwrap
from pathlib import Path

from vibe_check.audit.source import SourceOptions, audit_source

FASTMCP = 'from fastmcp import FastMCP, Context\nmcp = FastMCP("notes")\n'
MCP_SERVER = (
    'import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";\n'
    'import { z } from "zod";\n'
    'const server = new McpServer({ name: "notes", version: "1" });\n'
)
MCP_GO = (
    'package main\nimport ("context"; "fmt"; "os"; "os/exec"; "net/http"\n'
    '"github.com/mark3labs/mcp-go/mcp"; "github.com/mark3labs/mcp-go/server")\n'
)
GO_SDK = 'package main\nimport ("context"; "os"; "github.com/modelcontextprotocol/go-sdk/mcp")\n'
RMCP = "use rmcp::{tool, model::*, handler::server::wrapper::Parameters};\nuse std::process::Command;\n"


def write(files):
    for name, content in files.items():
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def python(code):
    return {"server.py": FASTMCP + textwrap.dedent(code)}


def typescript(code):
    return {"server.ts": MCP_SERVER + textwrap.dedent(code)}


def go(code, header=MCP_GO):
    return {"main.go": header + textwrap.dedent(code)}


def rust(code):
    return {"src/main.rs": RMCP + textwrap.dedent(code)}


def audit(files, path=".", **options):
    write(files)
    return audit_source(Path(path), SourceOptions(**options))


def names(files):
    return sorted(tool.name for tool in audit(files).tools)


def found(files, rule):
    return [finding for finding in audit(files).findings if finding.id == rule]


def code_faults(files):
    """The errors and warnings that are about the code, not about the project around it."""
    about_project = ("missing-readme", "missing-licence", "missing-tests", "missing-packaging")
    findings = audit(files).findings
    return sorted(each.id for each in findings if each.severity != "info" and each.id not in about_project)
