"""What to read."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SourceOptions:
    exclude: Sequence[str] = ()
    """More paths to leave out, as `.gitignore` patterns."""
