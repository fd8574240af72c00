"""Make findings safe to show, and give each a command that repeats its request."""

import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from vibe_check.audit.findings import Finding
from vibe_check.audit.live.options import StdioTarget, Target
from vibe_check.masking import MASK, mask, mask_json

_SECRET_NAME = re.compile(r"key|token|secret|pass|pwd|auth|cookie|credential|session|\bpat\b|_pat$|dsn", re.I)
_SHORTEST_SECRET = 4
_SHORTEST_OPAQUE = 12


class Redactor:
    """Masks the values that the user gave the server, which no pattern could know to be secret."""

    def __init__(self, target: Target, arguments: Mapping[str, Mapping[str, Any]]) -> None:
        self._target = target
        named = [(name, value) for given in arguments.values() for name, value in given.items()]
        named = [(name, value) for name, value in named if isinstance(value, str) and _is_secret_name(name)]
        if isinstance(target, StdioTarget):
            words = [part for word in target.command for part in word.split("=", 1)]
            flags = zip(words, words[1:], strict=False)  # noqa: RUF007 - a slice says it as well
            named += [
                (flag, value) for flag, value in flags if flag.startswith("-") and _is_secret_name(flag)
            ]
            named += target.env.items()
        else:
            # The last word, as in `Bearer …`.
            named += [(name, value.rpartition(" ")[2]) for name, value in target.headers.items()]
            named += parse_qsl(urlsplit(target.url).query)
        self._secrets = sorted(
            {value for name, value in named if _is_secret(name, value)}, key=len, reverse=True
        )

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", MASK, text)
            # An excerpt may have been cut inside the secret.
            for length in range(min(len(secret), 300), _SHORTEST_SECRET - 1, -1) if "…" in text else ():
                text = text.replace(f"{secret[:length]}…", f"{MASK}…")
        return text

    def request(self, request: Mapping[str, Any]) -> dict[str, Any]:
        params = request["params"]
        if "arguments" in params:
            params = {**params, "arguments": self.value(mask_json(params["arguments"]))}
        return {**request, "params": params}

    def finding(self, finding: Finding) -> Finding:
        request = finding.request and self.request(finding.request)
        return replace(
            finding,
            evidence=self.text(finding.evidence),
            cause=self.text(finding.cause),
            request=request,
            replay=self._command(request) if request else None,
        )

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def _command(self, request: Mapping[str, Any]) -> str:
        words = ["vibe-check", "audit", "--replay", json.dumps(request, separators=(",", ":"), default=str)]
        if isinstance(self._target, StdioTarget):
            settings = [
                word for name, value in self._target.env.items() for word in ("--env", f"{name}={value}")
            ]
            settings += ["--", *self._target.command]
        else:
            headers = self._target.headers.items()
            settings = [word for name, value in headers for word in ("--header", f"{name}={value}")]
            settings += ["--url", self._target.url]
        return shlex.join(words + [mask(self.text(word)) for word in settings])


def _is_secret_name(name: str) -> bool:
    return name.lower() != "key" and bool(_SECRET_NAME.search(name))


def _is_secret(name: str, value: str) -> bool:
    if _SECRET_NAME.search(name):
        return len(value) >= _SHORTEST_SECRET and not value.startswith("--")
    is_opaque = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-][\w+/=.-]*", value)
    return len(value) >= _SHORTEST_OPAQUE and bool(is_opaque)
