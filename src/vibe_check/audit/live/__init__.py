"""Audit a running server: the protocol, fuzz and reality checks."""

import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from vibe_check.audit.findings import OnProgress, Outcome, UnreachableError
from vibe_check.audit.live.ledger import Ledger
from vibe_check.audit.live.options import HttpTarget, LiveOptions, StdioTarget, Target, check_timeout
from vibe_check.audit.live.redaction import Redactor
from vibe_check.audit.live.rules import RULES
from vibe_check.errors import InputError
from vibe_check.masking import mask_json

__all__ = ["RULES", "HttpTarget", "LiveOptions", "StdioTarget", "Target", "audit_server", "replay_request"]


def audit_server(target: Target, options: LiveOptions, on_progress: OnProgress | None = None) -> Outcome:
    """Raises UnreachableError if the server never completes a handshake."""
    from vibe_check.audit.live.client.session import Session

    ledger = Ledger(options.checks)
    with _guarded(target, options) as redactor, Session(target, options.timeout, ledger.add) as session:
        # Imported only now, while the server starts.
        from vibe_check.audit.live.run import Run

        session.greet()
        outcome = Run(session, ledger, options, on_progress or (lambda _: None)).outcome()
    return replace(
        outcome,
        tools=tuple(
            replace(one, skipped=one.skipped and redactor.text(one.skipped)) for one in outcome.tools
        ),
        findings=tuple(map(redactor.finding, outcome.findings)),
        notes=tuple(map(redactor.text, outcome.notes)),
        inconclusive=outcome.inconclusive and redactor.text(outcome.inconclusive),
        arguments_to_fill=outcome.arguments_to_fill and redactor.text(outcome.arguments_to_fill),
        planned=tuple(map(redactor.request, outcome.planned)),
    )


def replay_request(target: Target, request: Mapping[str, Any], timeout: float) -> dict[str, Any]:
    """Send one request after the handshake. Returns the reply, with secrets masked."""
    from vibe_check.audit.live.client.session import Session
    from vibe_check.audit.live.tool_list import list_tools

    method, params = request.get("method"), request.get("params", {})
    if not isinstance(method, str) or not isinstance(params, dict):
        raise InputError('--replay: expected {"method": "...", "params": {...}}')
    ledger = Ledger(())
    with (
        _guarded(target, LiveOptions(timeout=timeout)) as redactor,
        Session(target, timeout, ledger.add) as session,
    ):
        session.greet()
        if method == "tools/call":
            list_tools(session, ledger)
        reply = session.request(method, params)
        if reply.message is None:
            raise UnreachableError(f"{method}: {reply.detail}")
    return dict(redactor.value(mask_json(reply.message)))


@contextmanager
def _guarded(target: Target, options: LiveOptions) -> Iterator[Redactor]:
    """Check the arguments, keep secrets out of errors, and unwind on SIGTERM as on Ctrl-C."""
    if isinstance(target, StdioTarget) and not target.command:
        raise InputError("give the server's command after --")
    check_timeout(options.timeout)
    redactor = Redactor(target, options.arguments)
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if is_main and hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield redactor
    except UnreachableError as error:
        raise UnreachableError(redactor.text(str(error))) from None
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
