"""Start-up, memory and the cost of an offline check, beside an empty server on the same SDK.

    python -m benchmarks.server

Servers take turns, so that a busy moment slows them all alike. Times are medians.
"""

import argparse
import asyncio
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from statistics import median

import psutil
from mcp import Client, StdioServerParameters
from mcp.client.stdio import get_default_environment

import vibe_check
from benchmarks import lesson_corpus
from vibe_check.mentor.review import Mentor
from vibe_check.scope import Scope, project_root
from vibe_check.settings import load_settings

EXECUTABLE = Path(sys.executable).with_name("vibe-check.exe" if os.name == "nt" else "vibe-check")
OURS = [str(EXECUTABLE), "start", "--stdio"]
EMPTY = [sys.executable, str(Path(__file__).with_name("empty_server.py"))]
GREETING = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}}
WARM_UP_CALLS = 20
# With turns of one call the empty server would always start cold, which flatters the ratio.
CALLS_PER_TURN = 20


class BareClient:
    """Lines in and out, with none of the official client's own cost to pad both sides of a ratio."""

    def __init__(self, server, cleanup):
        self.process = cleanup.enter_context(
            subprocess.Popen(
                [server.command, *server.args],
                env=server.env,
                cwd=server.cwd,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        )
        self.request("initialize", GREETING)
        self._send(method="notifications/initialized")
        self.request("tools/list", {})

    def request(self, method, params):
        self._send(id=1, method=method, params=params)
        result = json.loads(self.process.stdout.readline())["result"]
        assert not result.get("isError"), result
        return result

    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 2**20

    def _send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()


def prepare(folder, command, lesson_count=0):
    """A server with a home of its own and no keys. Its lessons all belong to the project that it runs in."""
    folder.mkdir()
    env = get_default_environment() | {"HOME": str(folder), "VIBE_CHECK_HOME": str(folder / "state")}
    scope = Scope(project_root(folder))
    with Mentor(load_settings(env, folder)) as mentor, mentor.database.transaction():
        stored = 0
        for lesson in lesson_corpus.lessons(2 * lesson_count):
            if stored == lesson_count:
                break
            stored += not mentor.lessons.learn(scope, **lesson).repeated
    return StdioServerParameters(command=command[0], args=command[1:], env=env, cwd=folder)


def seconds_to_tool_list(server):
    with ExitStack() as cleanup:
        start = time.perf_counter()
        BareClient(server, cleanup)
        return time.perf_counter() - start


def calls(servers, count):
    """Which server to call next, and with what. The first server is the empty one."""
    plans = list(lesson_corpus.plans(WARM_UP_CALLS + count))
    for start in range(0, len(plans), CALLS_PER_TURN):
        for index in range(len(servers)):
            for plan in plans[start : start + CALLS_PER_TURN]:
                yield (index, "vibe_check", plan) if index else (index, "nothing", {})


def time_bare_calls(servers, count):
    """Also gives each server's memory afterwards, and the share of checks that recalled a lesson."""
    times, recalled = [[] for _ in servers], []
    with ExitStack() as cleanup:
        clients = [BareClient(server, cleanup) for server in servers]
        for index, name, arguments in calls(servers, count):
            start = time.perf_counter()
            result = clients[index].request("tools/call", {"name": name, "arguments": arguments})
            times[index].append(time.perf_counter() - start)
            if index:
                recalled.append(bool(result["structuredContent"]["lessons"]))
        return milliseconds(times), [client.megabytes() for client in clients], sum(recalled) / len(recalled)


async def time_official_calls(servers, count):
    times = [[] for _ in servers]
    async with AsyncExitStack() as cleanup:
        clients = [await cleanup.enter_async_context(Client(server)) for server in servers]
        for index, name, arguments in calls(servers, count):
            start = time.perf_counter()
            result = await clients[index].call_tool(name, arguments)
            times[index].append(time.perf_counter() - start)
            assert not result.is_error, result
    return milliseconds(times)


def milliseconds(times):
    return [1000 * median(series[WARM_UP_CALLS:]) for series in times]


def row(measure, ours, peer, unit, target):
    print(
        f"| {measure} | {ours:.2f} {unit} | {peer:.2f} {unit} | {ours / peer:.2f}x | {target}x |", flush=True
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--lessons", type=int, default=10_000, help="the larger store has ten times as many")
    parser.add_argument("--starts", type=int, default=9)
    parser.add_argument("--calls", type=int, default=300)
    options = parser.parse_args()
    compileall.compile_dir(Path(vibe_check.__file__).parent, quiet=1)
    few, many = options.lessons, 10 * options.lessons

    with tempfile.TemporaryDirectory() as scratch:
        servers = [
            prepare(Path(scratch, "empty"), EMPTY),
            prepare(Path(scratch, "few"), OURS, few),
            prepare(Path(scratch, "many"), OURS, many),
        ]
        print("| Measure | Vibe Check | Compared with | Ratio | Target |\n|---|---|---|---|---|")
        starts = [[seconds_to_tool_list(server) for server in servers[:2]] for _ in range(options.starts)]
        empty_start, our_start = map(median, zip(*starts, strict=True))
        row("time to the first tool list", our_start, empty_start, "s", 1.2)
        bare, memory, recalled = time_bare_calls(servers, options.calls)
        row(f"memory after the checks, {few:,} lessons", memory[1], memory[0], "MB", 1.3)
        no_lessons = prepare(Path(scratch, "none"), OURS)
        (empty_call, short_check), _, _ = time_bare_calls([servers[0], no_lessons], options.calls)
        row("short check with no lessons / empty call, bare pipes", short_check, empty_call, "ms", 3)
        official = asyncio.run(time_official_calls(servers, options.calls))
        for client, (empty, at_few, at_many) in (("official client", official), ("bare pipes", bare)):
            row(f"check at {few:,} lessons / empty call, {client}", at_few, empty, "ms", 4)
            row(f"check at {many:,} / at {few:,} lessons, {client}", at_many, at_few, "ms", 2)
        print(f"\n{recalled:.0%} of the checks recalled a lesson.")


if __name__ == "__main__":
    main()
