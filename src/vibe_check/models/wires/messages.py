"""Anthropic's Messages API."""

from typing import Any

import anthropic
import httpx2
from anthropic.types import Message, OutputConfigParam

from vibe_check.models.choice import Target
from vibe_check.models.exchange import MAX_OUTPUT_TOKENS, Prompt, Reply, Send, Usage
from vibe_check.models.wires.transport import connection_failure, send_only, status_failure


def connect(target: Target, http: httpx2.AsyncClient) -> Send:
    key = target.key.value if target.key else ""
    is_token = target.key is not None and target.key.name == "ANTHROPIC_AUTH_TOKEN"
    client = anthropic.AsyncAnthropic(
        api_key=None if is_token else key,
        auth_token=key if is_token else None,
        base_url=target.base_url,
        max_retries=0,
        open_telemetry=False,
        http_client=http,
    )
    version = target.api_version or str(client.default_headers["anthropic-version"])
    send_only(http, {**client.auth_headers, "anthropic-version": version})
    messages = client.messages

    async def send(model: str, prompt: Prompt, schema: dict[str, Any]) -> Reply:
        output: OutputConfigParam = {"format": {"type": "json_schema", "schema": schema}}
        if target.provider.takes_low_effort(model):
            output["effort"] = "low"
        try:
            message = await messages.create(
                model=model,
                system=prompt.instructions,
                messages=[{"role": "user", "content": prompt.data}],
                max_tokens=MAX_OUTPUT_TOKENS,
                output_config=output,
                timeout=None,
            )
        except anthropic.APIStatusError as error:
            raise status_failure(error.status_code, error.body, error.response.headers) from error
        except anthropic.APIConnectionError as error:
            raise connection_failure(target, error) from error
        return _read(message)

    return send


def _read(message: Message) -> Reply:
    text = "".join(block.text for block in message.content or () if block.type == "text")
    usage = (
        Usage(message.usage.input_tokens or 0, message.usage.output_tokens or 0) if message.usage else Usage()
    )
    match message.stop_reason:
        case "end_turn" | "stop_sequence" | None:
            return Reply(text, usage, "finished")
        case "refusal":
            return Reply(
                text, usage, "refused", (message.stop_details and message.stop_details.category) or ""
            )
        case "max_tokens" | "model_context_window_exceeded":
            return Reply(text, usage, "truncated", message.stop_reason)
        case other:
            return Reply(text, usage, "aborted", other)
