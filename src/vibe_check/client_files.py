"""Which files configure a coding client. The mentor guards them, and may not import `clients`.

Each client's folder lists its own in `config_files.txt`: one pattern a line, for the end of a path.
"""

from functools import cache
from pathlib import Path, PurePosixPath


def is_client_config(path: str) -> bool:
    lowered = PurePosixPath(path.lower())
    return lowered.suffix in _suffixes() and any(map(lowered.match, _patterns()))


def client_configs_under(folder: str) -> list[str]:
    """Those that the folder may hold, if it is a client's. Ours are named `vibe-check`."""
    lowered = PurePosixPath(folder.lower())
    return [
        f"{folder}/{'/'.join(parts[depth:]).replace('*', 'vibe-check')}"
        for parts in (pattern.split("/") for pattern in _patterns())
        for depth in range(1, len(parts))
        if lowered.match("/".join(parts[:depth]))
    ]


def is_client_program(name: str) -> bool:
    """A client's program starts with the same word as its folder."""
    return any(name.partition("-")[0] == path.parent.name.partition("_")[0] for path in _lists())


@cache
def _lists() -> tuple[Path, ...]:
    return tuple(sorted(Path(__file__).with_name("clients").glob("*/config_files.txt")))


@cache
def _patterns() -> tuple[str, ...]:
    return tuple(line for path in _lists() for line in path.read_text(encoding="utf-8").lower().split())


@cache
def _suffixes() -> frozenset[str]:
    return frozenset(PurePosixPath(pattern).suffix for pattern in _patterns())
