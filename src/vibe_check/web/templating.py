"""The templates. All text is escaped, and loses the control codes that could hide or reorder it."""

import re
import time
from datetime import datetime
from functools import cache
from pathlib import Path, PureWindowsPath
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from vibe_check import __version__
from vibe_check.excerpts import counted, excerpt, strip_control_codes
from vibe_check.masking import mask
from vibe_check.web import PREFIX

_AGES = ((24 * 60 * 60, "d"), (60 * 60, "h"), (60, "min"))
_UNDO = re.compile(r"<code>vibe-check undo ([0-9a-f]{8})</code>")


@cache
def load_templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        auto_reload=False,
        finalize=_without_control_codes,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(url=url, version=__version__)
    templates.filters.update(
        age=_age,
        clock=_clock,
        counted=counted,
        excerpt=excerpt,
        folder_name=_folder_name,
        mask=mask,
        number="{:,}".format,
        prose=_prose,
        with_undo_links=_with_undo_links,
    )
    return templates


def url(path: str, /, **query: object) -> str:
    """What is None is left out."""
    given = urlencode({name: value for name, value in query.items() if value is not None}, errors="replace")
    return PREFIX + path + (f"?{given}" if given else "")


def _without_control_codes(value: object) -> object:
    return strip_control_codes(value) if type(value) is str else value


def _prose(text: str) -> Markup:
    """What stands between backticks is set as code."""
    parts = strip_control_codes(text).split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part) if index % 2 else part for index, part in enumerate(parts))


def _age(timestamp: float) -> str:
    seconds = time.time() - timestamp
    return next((f"{seconds // size:.0f} {unit} ago" for size, unit in _AGES if seconds >= size), "just now")


def _clock(timestamp: float, pattern: str = "%Y-%m-%d %H:%M %Z") -> str:
    return datetime.fromtimestamp(timestamp).astimezone().strftime(pattern)


def _with_undo_links(text: str) -> Markup:
    """As prose, with each `vibe-check undo ID` leading to that checkpoint."""
    linked = _UNDO.sub(rf'<a href="{PREFIX}/checkpoint?id=\1">\g<0></a>', str(_prose(text)))
    return Markup(linked)  # noqa: S704 - _prose has escaped it


def _folder_name(path: str) -> str:
    # A Windows path splits at either kind of slash.
    return PureWindowsPath(path).name or path
