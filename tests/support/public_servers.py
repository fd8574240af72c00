"""The public servers that `make downloads` installs, each with something to serve.

Start them only inside a loopback-only namespace.
"""

import base64
import json
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.isolation import CACHE, NODE_BIN, NPM_ROOT, is_isolated
from vibe_check.audit.live import StdioTarget

HEALTHY = ("time", "git", "filesystem", "memory", "everything")
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def python_program(venv, name):
    return str(CACHE / f"venv-{venv}" / "bin" / name)


def node_program(path):
    return [str(NODE_BIN / "node"), str(NPM_ROOT / "node_modules" / path)]


@contextmanager
def public_server(name, folder):
    """Yields the target. `folder` is empty, and the server's to use."""
    assert is_isolated(), "other people's servers run only in a loopback-only namespace"
    reference = node_program(f"@modelcontextprotocol/server-{name}/dist/index.js")
    match name:
        case "time":
            yield StdioTarget([python_program("servers", "mcp-server-time")])
        case "git":
            yield StdioTarget(
                [python_program("servers", "mcp-server-git"), "--repository", _repository(folder)]
            )
        case "sqlite":
            yield StdioTarget(
                [python_program("sqlite", "mcp-server-sqlite"), "--db-path", str(folder / "a.db")]
            )
        case "filesystem":
            (folder / "notes.txt").write_text("Buy milk.\n", encoding="utf-8")
            (folder / "pixel.png").write_bytes(base64.b64decode(PIXEL))
            yield StdioTarget([*reference, str(folder)])
        case "excel":
            yield StdioTarget([python_program("excel", "excel-mcp-server"), "stdio"])
        case "word":
            yield StdioTarget([python_program("word", "word_mcp_server")])
        case "powerpoint":
            yield StdioTarget([python_program("powerpoint", "ppt_mcp_server")])
        case "memory":
            yield StdioTarget(reference, {"MEMORY_FILE_PATH": str(folder / "memory.jsonl")})
        case "everything":
            yield StdioTarget(reference)
        case "chart" | "chart-failing":
            with _chart_backend(200 if name == "chart" else 500) as url:
                yield StdioTarget(
                    node_program("@antv/mcp-server-chart/build/index.js"), {"VIS_REQUEST_SERVER": url}
                )


def _repository(folder):
    (folder / "README.md").write_text("# Sample\n", encoding="utf-8")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True)
    return str(folder)


@contextmanager
def _chart_backend(status):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            is_map = "tool" in json.loads(self.rfile.read(int(self.headers["content-length"])))
            link = "https://example.com/chart.png"
            result = {"content": [{"type": "text", "text": link}]} if is_map else link
            body = json.dumps({"success": True, "resultObj": result}).encode()
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
