"""Printing that respects pipes and `NO_COLOR`, and never passes on another program's control codes."""

import json
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from vibe_check.excerpts import strip_control_codes

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DECISION_STYLES = {"proceed": "green", "reflect": "cyan", "pause": "yellow", "block": "red"}
_UNWRAPPED_WIDTH = 1_000_000


def console(*, stderr: bool = False) -> Console:
    """Markup is off, since most of what is printed was written by an agent. A pipe gets whole lines."""
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    width = _UNWRAPPED_WIDTH if piped else None
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def plain(text: str, style: str = "") -> Text:
    return Text(strip_control_codes(text), style=style)


def say(text: str, style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=True)


def warn(text: str) -> None:
    console(stderr=True).print(plain("warning: ", "yellow") + plain(text), soft_wrap=True)


def print_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, indent=2) + "\n")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    """With no headers, the rows are printed as aligned labels and values."""
    table = Table(box=None, pad_edge=False, header_style="bold", show_header=bool(headers))
    cells = [[plain(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    for header in headers or [""] * max(map(len, cells), default=0):
        table.add_column(header, overflow="fold")
    for row in cells:
        table.add_row(*row)
    out = console()
    with out.capture() as rendered:
        out.print(table)
    sys.stdout.writelines(line.rstrip() + "\n" for line in rendered.get().splitlines())


def local_time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).strftime("%Y-%m-%d %H:%M")
