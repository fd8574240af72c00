"""Offer to save a provider's key during `install`. Keys never go into a client's config."""

import os
import re
from pathlib import Path

import typer

from vibe_check.atomic_files import make_private_folder, write_atomically
from vibe_check.cli.terminal import say, warn
from vibe_check.errors import VibeCheckError
from vibe_check.models.catalogue import PROVIDERS
from vibe_check.settings import Settings

# OpenAI's prefix is the start of two others, so it comes after them.
_KEY_PREFIXES = {
    "ANTHROPIC_API_KEY": "sk-ant-",
    "OPENROUTER_API_KEY": "sk-or-",
    "OPENAI_API_KEY": "sk-",
    "GEMINI_API_KEY": "AI",
}


def has_provider(settings: Settings) -> bool:
    keys = (name for provider in PROVIDERS.values() for name in provider.key_variables)
    return any(map(settings.get, (*keys, "DEFAULT_LLM_PROVIDER")))


def offer_to_save_key(path: Path) -> None:
    say("\nA key adds a model's second opinion to plan reviews. Everything else works without one.")
    while key := _ask():
        name = next((name for name, prefix in _KEY_PREFIXES.items() if key.startswith(prefix)), None)
        if name and re.fullmatch(r"[\w.-]+", key):
            _append(path, f"{name}={key}\n")
            say(f"Saved {name} in {path}", "green")
            return
        warn(f"that is not a key that starts with one of {', '.join(_KEY_PREFIXES.values())}")


def _ask() -> str:
    question = "Anthropic, OpenAI, Gemini or OpenRouter API key (Enter to skip)"
    return str(typer.prompt(question, default="", show_default=False, hide_input=True)).strip()


def _append(path: Path, line: str) -> None:
    target = Path(os.path.realpath(path))
    try:
        make_private_folder(target.parent)
        existing = target.read_bytes() if target.exists() else b""
        separator = b"\n" if existing and not existing.endswith(b"\n") else b""
        write_atomically(target, existing + separator + line.encode())
    except OSError as error:
        raise VibeCheckError(f"cannot save the key in {path}: {error.strerror}") from error
