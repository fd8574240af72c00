"""What `vibe-check audit` does besides auditing: replay one request, and repair source."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from vibe_check.audit.live.options import Target
from vibe_check.cli.terminal import console, plain, print_json
from vibe_check.errors import InputError
from vibe_check.excerpts import counted, strip_control_codes
from vibe_check.masking import mask


def replay(target: Target, text: str, timeout: float) -> None:
    from vibe_check.audit.live import replay_request

    try:
        request = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--replay is not valid JSON: {error}") from error
    if not isinstance(request, dict) or not isinstance(request.get("method"), str):
        raise InputError(
            '--replay takes a finding\'s request, such as {"method": "tools/list", "params": {}}'
        )
    print_json(replay_request(target, request, timeout))


def repair(path: Path, exclude: Sequence[str], *, apply: bool) -> None:
    from vibe_check.audit.source import SourceOptions
    from vibe_check.audit.source.fixes import apply_fixes, plan_fixes

    fixes = plan_fixes(path, SourceOptions(exclude=exclude))
    if apply:
        apply_fixes(fixes)
    errors = console(stderr=True)
    for fix in fixes:
        if apply:
            errors.print(plain(f"Repaired {fix.file}: {', '.join(sorted(set(fix.rules)))}"), soft_wrap=True)
        else:
            _print_diff(mask(fix.diff()))
    repairs = counted(sum(len(fix.rules) for fix in fixes), "repair")
    summary = f"{'Made' if apply else '--fix would make'} {repairs} in {counted(len(fixes), 'file')}."
    errors.print(summary if fixes else "Nothing can be repaired automatically.")


def _print_diff(diff: str) -> None:
    if not sys.stdout.isatty():
        # A patch for a file with CRLF line ends applies only if it keeps them.
        sys.stdout.buffer.write("\r\n".join(map(strip_control_codes, diff.split("\r\n"))).encode())
        return
    for line in diff.splitlines():
        console().print(
            plain(line, {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], "")), soft_wrap=True
        )
