"""Values that their place suggests are secret: reason enough to mask them, but not to raise an alarm."""

import re
from collections.abc import Iterator

_VALUE = r"""(?:\\?(?P<quote>["'])(?P<quoted>[^\n]{1,200}?)\\?(?P=quote)|(?P<bare>[^\s"'`;&|\\]{1,500}))"""
_ARGUMENTS = r"\b[^\n|;&]{0,200}?[ ]"
_REFERENCE = re.compile(r"[$<{%/~-]|\.\.?/|\[masked\]|[A-Za-z_][\w.]*[(\[](?:$|[\w.]*[)\]]$)")
# What `grep -n`, a diff or a client's file reader puts before a line, and its indent.
_LINE_START = r"(?:^|\\n)(?:[^\s:\\]{0,200}[:-])??[ ]{0,8}(?:\d{1,7}[:→\t|-])?[-+>]?[ \t]{0,40}"
_LINE_END = r"(?=[ \t]*(?:\r?$|\\n|[ ]#))"
_VARIABLE = (
    r"(?<![\w?&])[A-Z0-9_]{0,60}(?:PASSWORD|PASSWD|SECRET|SECRET_KEY)="
    r"""(?P<bare>(?:(?!\\n|&&|;[ ])[^\s"'`]){6,500})"""
)
_YAML_FIELD = (
    rf"(?m){_LINE_START}(?:- )?[\w.-]{{0,40}}(?:password|passphrase|passwd|PASSWORD|[a-z]Password): +"
    # In source code, a type or another variable stands there.
    r"(?!(?i:str|string|bytes|text|bool|boolean|any|null|none|nil|true|false|undefined|required|password)"
    r"\b(?!-)|\w+\.\w|\w*(?:Str|Password|_password)\b)"
    rf"(?P<bare>[\w@!+=/^&*%$#.-]{{3,100}}(?: [\w-]{{1,30}}){{0,5}}){_LINE_END}"
)
_NAME_AND_VALUE = (
    r"""name\\?"?: *\\?["']?[\w.-]{0,60}"""
    r"(?i:pass(?:word|wd)?|secret|token|(?:api|access|private|secret)_?key)"
    r"""\\?["']?,?(?:\s|\\n)++[^\n"']{0,200}?\\?"?value\\?"?: *"""
    r"""(?:\\?(?P<quote>["'])(?P<quoted>[^\n]{1,500}?)\\?(?P=quote)|(?P<bare>[^\n\r"'\\]{1,500}+(?<!,)))"""
)
# hostname:port:database:username:password
_PGPASS_LINE = (
    r"(?m)(?<![\w.*/-])(?:[A-Za-z][\w.-]{0,200}|\d+(?:\.\d+){3}|\*):(?:543\d|6432|\*)(?::[\w*@.-]{1,63}){2}:"
    rf"(?P<bare>(?:[^\s\"':\\]|\\[:\\]){{1,200}}+)(?=[\"']|{_LINE_END})"
)
# Whatever stands before each line: the lines that have a run of base64, and the short one before the end.
_KEY_LINES = (
    r"PRIVATE KEY(?: BLOCK)?-----(?:[^\n]{0,300}\n){1,4}?"
    r"(?P<bare>(?:(?=[^\n]{0,200}[A-Za-z0-9+/]{40})[^\n]{0,400}(?:\n|$))+"
    r"(?:(?![^\n]{0,300}-----END)[^\n]{0,300}\n(?=[^\n]{0,300}-----END))?)"
)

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
    (("password=", "passwd=", "secret=", "secret_key="), _VARIABLE),
    (("password:", "passphrase:", "passwd:"), _YAML_FIELD),
    (("value:", 'value":', 'value\\":'), _NAME_AND_VALUE),
    (("ya29.",), r"\b(?P<bare>ya29\.[\w-]{20,})"),
)
# These have a shape of their own, so a first character such as `$` or `/` is no sign of a reference.
_BY_SHAPE = (
    (("secret_key",), r"""SECRET_KEY\\?["']?\]? *[=:] *\\?["'](?P<bare>[^\s"'\\{}<>]{32,200})\\?["']"""),
    (("django-insecure-",), r"""(?P<bare>django-insecure-[^\s"'\\]{20,200})"""),
    (('auth"', 'auth\\"'), r"""\"auth\\?": *\\?"(?P<bare>[A-Za-z0-9+/]{12,}={0,2})\\?\""""),
    (
        ("key-data", "tls.key", "dockerconfigjson"),
        r"""(?:client-key-data|tls\.key|\.dockerconfigjson)\\?"?: *\\?"?(?P<bare>[A-Za-z0-9+/]{20,}={0,2})""",
    ),
    ((":*:", ":543", ":6432:"), _PGPASS_LINE),
    (("private key-----", "private key block-----"), _KEY_LINES),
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
    (("@",), r"://[^\s/:@\",]{0,100}:(?P<bare>[^\s/\"',]{1,200})@"),
    (("@",), r"://(?P<bare>[\w-]{20,200})@"),
)


def likely_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Spans in no order, which may overlap."""
    lowered = text.lower()
    for table in (_ALWAYS, _BY_SHAPE, _IF_RANDOM):
        for hints, pattern in table:
            if any(hint in lowered for hint in hints):
                for match in re.finditer(pattern, text):
                    group = "bare" if match["bare"] else "quoted"
                    value = match[group]
                    if table is _BY_SHAPE or (
                        not _REFERENCE.match(value) and (table is _ALWAYS or _looks_random(value))
                    ):
                        yield match.span(group)


def _looks_random(value: str) -> bool:
    return len(value) >= 8 and any(map(str.isdigit, value)) and any(map(str.isalpha, value))
