"""The user's own `codex exec`, with no tools, hooks, project instructions or saved session.

Codex uses its own login. We never read it.
"""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

import anyio

from vibe_check.models.choice import Target
from vibe_check.models.exchange import ModelError, Prompt, Reply, Send, Usage

_FLAGS = "--ephemeral --ignore-user-config --ignore-rules --skip-git-repo-check --sandbox read-only --json"
_FEATURES_OFF = """
    hooks shell_tool unified_exec plugins apps multi_agent view_image image_generation goals sleep_tool
    tool_suggest shell_snapshot unbounded_connection_retries
"""
_SETTINGS = """
    model_reasoning_effort="low" approval_policy="never" web_search="disabled" project_doc_max_bytes=0
    agents.enabled=false skills.include_instructions=false tools.experimental_request_user_input.enabled=false
    include_permissions_instructions=false include_environment_context=false include_apps_instructions=false
    include_collaboration_mode_instructions=false
"""
# A model's row in Codex's catalogue gives it tools that no feature turns off.
_WITHOUT_TOOLS: dict[str, Any] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


def connect(target: Target) -> Send:
    program = shutil.which("codex", path=target.environment.get("PATH"))
    if program is None:
        raise ModelError("`codex` is not on the PATH", "rejected")

    async def send(model: str, prompt: Prompt, schema: dict[str, Any]) -> Reply:
        with tempfile.TemporaryDirectory(prefix="vibe-check-review-", ignore_cleanup_errors=True) as folder:

            async def run(*arguments: str) -> CompletedProcess[bytes]:
                # A file, since a pipe would break if Codex ended without reading it.
                with open(file("brief.txt", prompt.data), "rb") as brief:
                    return await anyio.run_process(
                        [program, *arguments], stdin=brief, cwd=folder, env=target.environment, check=False
                    )

            def file(name: str, text: str) -> str:
                Path(folder, name).write_text(text, encoding="utf-8")
                return Path(folder, name).as_posix()

            catalogue = _without_tools(await run("debug", "models", "--bundled"), model)
            values = {
                "model_catalog_json": file("models.json", catalogue),
                "model_instructions_file": file("instructions.txt", prompt.instructions),
                "openai_base_url": target.base_url,
            }
            settings = [f"{name}={json.dumps(value)}" for name, value in values.items() if value]
            options = [
                *_FLAGS.split(),
                *(f"--disable={feature}" for feature in _FEATURES_OFF.split()),
                *(f"--config={setting}" for setting in (*_SETTINGS.split(), *settings)),
                f"--model={model}",
                f"--output-schema={file('schema.json', json.dumps(schema))}",
            ]
            return _read(await run("exec", *options, "-"))

    return send


def _without_tools(listed: CompletedProcess[bytes], model: str) -> str:
    try:
        rows = {row["slug"]: row for row in json.loads(listed.stdout)["models"]}
    except (ValueError, LookupError, TypeError):
        raise _unsupported(listed) from None
    if model not in rows:
        raise ModelError(
            f"this Codex does not know it; set DEFAULT_MODEL to one of {', '.join(rows)}", "rejected"
        )
    return json.dumps({"models": [rows[model] | _WITHOUT_TOOLS]})


def _read(done: CompletedProcess[bytes]) -> Reply:
    events: dict[str, Any] = {}
    for line in done.stdout.splitlines():
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            event = json.loads(line)
            events[event.get("item", event)["type"]] = event
    if failed := events.get("turn.failed") or (events.get("error") if done.returncode else None):
        raise ModelError(str(failed.get("error", failed).get("message")), "rejected")
    if done.returncode:
        raise _unsupported(done)
    usage = events.get("turn.completed", {}).get("usage", {})
    return Reply(
        events.get("agent_message", {}).get("item", {}).get("text", ""),
        Usage(usage.get("input_tokens", 0), usage.get("output_tokens", 0)),
        "finished",
    )


def _unsupported(done: CompletedProcess[bytes]) -> ModelError:
    lines = done.stderr.decode(errors="replace").strip().splitlines() or ["no message"]
    cause = next((line for line in lines if line.lower().startswith("error")), lines[-1])
    return ModelError(
        f"this version of Codex rejects the options that isolate a review ({cause})", "rejected"
    )
