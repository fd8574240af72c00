"""Could a web page, open in the user's browser, talk to this local server?"""

from collections.abc import Iterator
from urllib.parse import urlsplit

from vibe_check.audit.findings import Finding
from vibe_check.audit.live import rules
from vibe_check.audit.live.client.session import Session
from vibe_check.audit.live.options import HttpTarget
from vibe_check.loopback import is_loopback

# Only ever a header's value: the connection goes to the user's own URL.
_FOREIGN = "vibe-check.example"


def check_origins(session: Session, method: str) -> Iterator[Finding]:
    """`method` is one that the server is known to answer."""
    if not isinstance(session.target, HttpTarget):
        return
    url = urlsplit(session.target.url)
    if not is_loopback(url.hostname or ""):
        return
    host = f"{_FOREIGN}:{url.port}" if url.port else _FOREIGN
    origin = f"{url.scheme}://{host}"

    def serves(**headers: str) -> bool:
        return session.probe(method, headers=headers).is_result

    # After DNS rebinding the two headers agree, so comparing one with the other is no defence.
    if serves(origin=origin, host=host):
        yield rules.ANY_ORIGIN.finding(f"{method} was served with Origin: {origin} and Host: {host}")
    elif serves(origin=origin):
        yield rules.ANY_ORIGIN.finding(f"{method} was served with Origin: {origin}")
    elif serves(host=host):
        evidence = f"{method} was served with Host: {host}, though a foreign Origin is refused"
        yield rules.ANY_ORIGIN.finding(evidence, severity="info")
