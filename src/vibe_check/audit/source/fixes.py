"""Repairs that cannot change what working code does."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vibe_check.audit.source.options import SourceOptions


@dataclass(frozen=True, slots=True)
class FileFix:
    path: Path
    file: str
    rules: tuple[str, ...]
    before: bytes
    after: bytes

    def diff(self) -> str:
        raise NotImplementedError


def plan_fixes(path: Path, options: SourceOptions) -> list[FileFix]:
    raise NotImplementedError


def apply_fixes(fixes: Sequence[FileFix]) -> None:
    raise NotImplementedError
