"""How a client starts this installation: its server, and its hooks."""

import os
import re
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

import vibe_check

HOME_VARIABLE = "VIBE_CHECK_HOME"

_UV_CACHE_FOLDER = re.compile(r"(?:archive|environments|builds)-v\d+")
OUR_NAME = re.compile(r"(?:^|[/\\'])vibe-check(?:-mcp)?(?:\.exe)?'?$| -m vibe_check$")


@dataclass(frozen=True, slots=True)
class Launcher:
    program: str
    arguments: tuple[str, ...] = ()
    home: str | None = None
    """Where the state is, if that is not the default."""
    quick_hook: tuple[str, ...] = ()
    """Stands for `PROGRAM hook`, and starts sooner."""

    @property
    def is_temporary(self) -> bool:
        """Whether it lives in the cache of `uvx` or `pipx run`, or among temporary files."""
        path = Path(self.program)
        in_uv_cache = any(_UV_CACHE_FOLDER.fullmatch(part) for part in path.parts)
        in_pipx_cache = "pipx" in path.parts and not {".cache", "Caches", "Cache"}.isdisjoint(path.parts)
        return in_uv_cache or in_pipx_cache or path.is_relative_to(tempfile.gettempdir())


def this_installation() -> Launcher:
    """Symlinks are kept: the one that pipx or uv puts on PATH outlives an upgrade."""
    name = "vibe-check.exe" if os.name == "nt" else "vibe-check"
    started_as = Path(os.path.abspath(sys.argv[0]))
    folders = [started_as.parent] if started_as.stem in ("vibe-check", "vibe-check-mcp") else []
    quick_hook = (sys.executable, "-I", "-S", str(Path(vibe_check.__file__).with_name("hook") / "start.py"))
    for folder in (*folders, Path(sysconfig.get_path("scripts"))):
        if (folder / name).is_file():
            return Launcher(str(folder / name), quick_hook=quick_hook)
    # -P keeps a `vibe_check` folder in the agent's working directory from being run instead.
    return Launcher(sys.executable, ("-P", "-m", "vibe_check"), quick_hook=quick_hook)


def starts_our_server(command: list[str]) -> bool:
    program = command[: command.index("start")] if "start" in command else []
    return OUR_NAME.search(" ".join(program)) is not None and program[1:] in ([], ["-P", "-m", "vibe_check"])
