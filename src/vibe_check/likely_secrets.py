"""Values that their place suggests are secret: reason enough to mask them, but not to raise an alarm."""

import re
from collections.abc import Iterator

_VALUE = r"""(?:\\?(?P<quote>["'])(?P<quoted>[^\n]{1,200}?)\\?(?P=quote)|(?P<bare>[^\s"'`;&|\\]{1,500}))"""
_ARGUMENTS = r"\b[^\n|;&]{0,200}?[ ]"
_REFERENCE = re.compile(r"[$<{%/~-]|\.\.?/|\[masked\]|[A-Za-z_][\w.]*[(\[](?:$|[\w.]*[)\]]$)")

# Each pattern comes with words of which one must be in the text, since looking for those is much faster.
_ALWAYS = (
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)\w{{0,10}}{_ARGUMENTS}-p(?!\d+:\d){_VALUE}"),
    (("sshpass",), rf"\bsshpass -p ?{_VALUE}"),
    ((" login",), rf"\b(?:docker|podman|registry|az|oc) login{_ARGUMENTS}-p {_VALUE}"),
    (("mongo",), rf"(?<![^\s])mongo(?:sh|dump|restore)(?= ){_ARGUMENTS}-p {_VALUE}"),
    (("redis-cli",), rf"\bredis-cli{_ARGUMENTS}(?:-a|--pass) {_VALUE}"),
    (("curl",), rf"""\bcurl{_ARGUMENTS}(?:-u ?|--user[ =])["']?[^\s:"']{{0,100}}:{_VALUE}"""),
    (("identified by",), rf"(?i:identified by) (?=\\?['\"]){_VALUE}"),
    (("<password>",), r"(?i:<password>)(?P<bare>[^<\n]{1,200})</"),
    (("hooks.slack",), r"hooks\.slack\.com/services/(?P<bare>[\w/]{20,200})"),
    (("/webhooks/",), r"discord(?:app)?\.com/api/webhooks/(?P<bare>[\w/-]{20,200})"),
    (("ya29.",), r"\b(?P<bare>ya29\.[\w-]{20,})"),
)
_IF_RANDOM = (
    (
        ("pass", "pwd", "key", "secret", "token", "credential"),
        r"(?<![A-Z])(?:PASS(?:WORD)?|PWD|KEY|SECRET|TOKEN|CREDENTIALS?)"
        rf"(?!\w{{0,30}}_(?:ID|NAME|FILE|PATH|URL)=)(?:_[A-Z0-9_]{{1,30}})?={_VALUE}",
    ),
    (("pwd=", "accountkey="), rf"(?i:\b(?:pwd|accountkey))={_VALUE}"),
    (("passw",), rf"""(?i:passw(?:or)?d)\\?["']? ?[:= ] ?(?=\\?["']){_VALUE}"""),
    (("cookie:",), r"""(?i:cookie): (?P<bare>[\w.-]{1,100}=[^\n"'`\\]{8,4000})"""),
    (("@",), r"://[^\s/:@]{0,100}:(?P<bare>[^\s/\"',]{1,200})@"),
    (("@",), r"://(?P<bare>[\w-]{20,200})@"),
)


def likely_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Spans in no order, which may overlap."""
    lowered = text.lower()
    for table in (_ALWAYS, _IF_RANDOM):
        for hints, pattern in table:
            if any(hint in lowered for hint in hints):
                for match in re.finditer(pattern, text):
                    group = "bare" if match["bare"] else "quoted"
                    value = match[group]
                    if not _REFERENCE.match(value) and (table is _ALWAYS or _looks_random(value)):
                        yield match.span(group)


def _looks_random(value: str) -> bool:
    return len(value) >= 8 and any(map(str.isdigit, value)) and any(map(str.isalpha, value))
