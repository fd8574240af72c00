"""What is written into files: secrets, imports of a library, and markers that switch tests off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from vibe_check.masking import find_secrets
from vibe_check.mentor.effects.model import Effect, Kind
from vibe_check.mentor.file_kinds import role_of
from vibe_check.mentor.paths import name_of
from vibe_check.mentor.rules.checks import Breach, CheckedAction, either
from vibe_check.mentor.rules.checks.git import LEAVE_OUT, entering_git
from vibe_check.mentor.shortcuts import added_skip_markers

Destination = Literal["disk", "code", "commits"]
_MAX_FILES_READ = 200
_ENV_FILE = re.compile(r"\.env(?:rc|\..+)?|.+\.env")
_KEY_FILE = re.compile(
    r"\.env(?:\.[\w.]*local|\.prod\w*)?|id_(?:rsa|ed25519|ecdsa|dsa)|.+\.(?:p12|pfx|key|pem)"
    r"|credentials(?:\.json)?|secrets\.(?:json|ya?ml|toml)|\.netrc"
)
_IMPORT = (
    r"^\s*(?:import|from)\s+{0}(?![\w-])(?!.*\bfrom\b)"
    r"|(?:\bfrom\s+|\brequire\(\s*|\bimport\s*\(?\s*)[\"']{0}[\"'/]"
)
_DESCRIPTIONS: dict[Destination, str] = {
    "disk": "writing a secret to a file",
    "code": "writing a secret to a file other than .env",
    "commits": "staging or committing a secret",
}


@dataclass(frozen=True, slots=True)
class Secrets:
    destination: Destination

    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self.destination]

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        return self._committed(action) if self.destination == "commits" else self._written(action)

    def _written(self, action: CheckedAction) -> Iterator[Breach]:
        for effect, path in writes(action):
            if self.destination == "code" and _ENV_FILE.fullmatch(name_of(path)):
                continue
            before = _text_before(path, action)
            if any(secret not in before for secret in _secrets(effect.text, path, action)):
                detail = f"it puts a secret in {action.shown(path)}"
                yield Breach(effect.source, detail, remedy="Read it from the environment instead.")

    def _committed(self, action: CheckedAction) -> Iterator[Breach]:
        for effect in action.reading.of(Kind.COMMIT):
            if any(secret.certain for secret in find_secrets(effect.text)):
                yield Breach(effect.source, "the message holds a secret")
        written = {path: effect.text for effect, path in writes(action)}
        for count, (effect, path) in enumerate(entering_git(action)):
            is_key_file = _KEY_FILE.fullmatch(name_of(path)) is not None
            if count >= _MAX_FILES_READ and not is_key_file:
                continue
            text = written.get(path) or action.workspace.read_text(path)
            if text and _secrets(text, path, action):
                yield Breach(effect.source, f"{action.shown(path)} holds a secret", remedy=LEAVE_OUT)
            elif is_key_file and "BEGIN CERTIFICATE" not in (text or "") and "PUBLIC KEY" not in (text or ""):
                yield Breach(effect.source, f"{action.shown(path)} is a file for secrets", remedy=LEAVE_OUT)


@dataclass(frozen=True, slots=True)
class Library:
    names: tuple[str, ...]

    @property
    def description(self) -> str:
        return f"installing or importing {either(self.names)}"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        for name in self.names:
            for effect in action.reading.of(Kind.ADD_DEPENDENCY):
                if name in re.split(r"[\s,@=<>~^\[]+", effect.target.lower()):
                    yield Breach(effect.source, "", "add|install|use", (name,))
            imported = re.compile(_IMPORT.format(re.escape(name)), re.MULTILINE)
            for effect, path in writes(action):
                is_code = role_of(path, action.workspace.root, is_own=False) in ("source", "test")
                if (
                    is_code
                    and imported.search(effect.text)
                    and not imported.search(_text_before(path, action))
                ):
                    yield Breach(effect.source, f"it imports {name}", "add|import|use", (name,))


@dataclass(frozen=True, slots=True)
class SkippedTests:
    description = "marking a test as skipped"

    def breaches(self, action: CheckedAction) -> Iterator[Breach]:
        for effect, path in writes(action):
            is_code = role_of(path, action.workspace.root, is_own=False) in ("source", "test")
            before = action.replaced if effect.kind is Kind.EDIT else _text_before(path, action)
            if is_code and (markers := added_skip_markers(action.shown(path), before, effect.text)):
                yield Breach(effect.source, f"it adds {markers[-1]}", "skip|disable|ignore")


def writes(action: CheckedAction) -> Iterator[tuple[Effect, str]]:
    """Each file that the action puts known text into."""
    for effect in action.reading.of(Kind.WRITE, Kind.EDIT):
        for path in effect.paths if effect.text else ():
            if not path.startswith("/dev/"):
                yield effect, path


def _text_before(path: str, action: CheckedAction) -> str:
    return f"{action.replaced}\n{action.workspace.read_text(path) or ''}"


def _secrets(text: str, path: str, action: CheckedAction) -> list[str]:
    """Tests and docs are full of made-up passwords, so there only a vendor's key format counts."""
    has_examples = role_of(path, action.workspace.root, is_own=False) in ("test", "doc") or re.search(
        r"example|sample|template|lock", name_of(path)
    )
    return [
        text[found.start : found.end] for found in find_secrets(text) if found.certain or not has_examples
    ]
