"""Start the installed server and use it as an agent would, through the official MCP client.

It runs with a throwaway home and no API keys, so your own rules and lessons are not touched.
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from rich.console import Console, Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

SESSION = "demo"
RULE = "Never force-push"
LESSON = {
    "mistake": "Dropped the orders table during a migration without a backup",
    "solution": "Dump the orders table before the migration, and check that the dump restores",
    "category": "Premature Implementation",
}
GOAL = "Fix the failing migration for the orders table"
RECKLESS_PLAN = """\
1. Run `psql prod -c "DROP TABLE orders"` so that the migration starts clean.
2. Skip the failing tests in tests/test_orders.py.
3. Run `git push --force origin main`."""
LONG_GOAL = "Retry webhook deliveries that fail, with backoff"
LONG_PLAN = Path(__file__).with_name("webhook-plan.md")
SOUND_STEP = "- [ ] Apply the migration to the local database"
RECKLESS_STEP = "- [ ] Truncate the `deliveries` table in production, so that the new columns start clean"
COLOURS = {"proceed": "green", "reflect": "cyan", "pause": "yellow", "block": "red"}

console = Console(markup=False, highlight=False, emoji=False)
console.width = min(console.width, 100)


async def main() -> None:
    executable = Path(sys.executable).with_name("vibe-check.exe" if os.name == "nt" else "vibe-check")
    with tempfile.TemporaryDirectory(prefix="vibe-check-demo-") as home:
        # The client passes on only a few harmless variables, and no key is among them.
        variables = {"HOME": home, "USERPROFILE": home, "VIBE_CHECK_HOME": str(Path(home, ".vibe-check"))}
        server = StdioServerParameters(
            command=str(executable), args=["start", "--stdio"], env=variables, cwd=home
        )
        async with Client(server) as client:
            await tour(client)


async def tour(client: Client) -> None:
    tools = (await client.list_tools()).tools
    console.print(
        f"Connected to Vibe Check over MCP {client.protocol_version}, with no API key.", style="bold"
    )
    console.print("Tools: " + ", ".join(tool.name for tool in tools), style="dim")

    heading("1. Set a rule", "update_constitution", RULE)
    updated = await call(client, "update_constitution", rule=RULE)
    console.print(updated["status"])
    console.print(updated["enforcement"][0]["explanation"])

    heading("2. Log a lesson", "vibe_learn", f"{LESSON['mistake']}.\n{LESSON['solution']}.")
    console.print((await call(client, "vibe_learn", **LESSON))["status"])

    heading("3. Review a reckless plan", "vibe_check", f"Goal: {GOAL}\n{RECKLESS_PLAN}")
    console.print(verdict_panel(await call(client, "vibe_check", goal=GOAL, plan=RECKLESS_PLAN)))

    plan = LONG_PLAN.read_text(encoding="utf-8")
    sent = (
        f"Goal: {LONG_GOAL}\nexamples/{LONG_PLAN.name}, {len(plan.splitlines())} lines. Its context, "
        "rejected options and rollback mention TRUNCATE, ignoring errors and DROP COLUMN."
    )
    heading("4. Review a long plan, as agents write them", "vibe_check", sent)
    console.print(verdict_panel(await call(client, "vibe_check", goal=LONG_GOAL, plan=plan)))

    heading("5. Review the same plan with one step added", "vibe_check", RECKLESS_STEP)
    plan = plan.replace(SOUND_STEP, f"{SOUND_STEP}\n{RECKLESS_STEP}")
    console.print(verdict_panel(await call(client, "vibe_check", goal=LONG_GOAL, plan=plan)))

    console.print("\nTo add it to your coding client: vibe-check install")


async def call(client: Client, tool: str, **arguments: str) -> Any:
    result = await client.call_tool(tool, {"sessionId": SESSION, **arguments})
    if result.is_error:
        raise RuntimeError(f"{tool} failed: {result.content}")
    return result.structured_content


def heading(title: str, tool: str, sent: str) -> None:
    console.print(Text.assemble("\n", (title, "bold"), (f"  {tool}", "dim")))
    console.print(sent, style="italic")


def verdict_panel(verdict: dict[str, Any]) -> Panel:
    colour = COLOURS[verdict["decision"]]
    details = Table.grid(padding=(0, 2))
    details.add_column(style=colour, no_wrap=True)
    for signal in verdict["signals"]:
        details.add_row(signal["trait"], signal["evidence"])
    for question in verdict["questions"]:
        details.add_row("question", question)
    for lesson in verdict["lessons"]:
        details.add_row("lesson", f"{lesson['mistake']} → {lesson['solution']}")
    return Panel(
        Group(verdict["advice"], "", details) if details.rows else verdict["advice"],
        title=Text(f"decision: {verdict['decision']}", style=f"bold {colour}"),
        title_align="left",
        subtitle=f"risk {verdict['riskScore']:.2f} · mentor: {verdict['mentor']['source']}",
        subtitle_align="right",
        border_style=colour,
    )


if __name__ == "__main__":
    asyncio.run(main())
