"""Reading a JSON file that the user names."""

import json
from pathlib import Path
from typing import Any

from vibe_check.errors import InputError


def read_json(path: Path, expected: str) -> Any:
    """`expected` says what the file should be, for the error."""
    try:
        # From bytes, json also reads the UTF-16 that Windows PowerShell's `>` writes.
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}); it should be {expected}") from error
