"""Gemini's `generateContent`, which says why it stopped and, unlike Interactions, stores nothing."""

from typing import Any

import httpx2
from google import genai
from google.genai import errors, types
from google.genai.client import DebugConfig

from vibe_check.models.choice import Target
from vibe_check.models.exchange import MAX_OUTPUT_TOKENS, Prompt, Reply, Send, Usage
from vibe_check.models.wires.transport import connection_failure, send_only, status_failure, tls_context

_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")


def connect(target: Target, http: httpx2.AsyncClient) -> Send:
    key = target.key.value if target.key else ""
    client = genai.Client(
        vertexai=False,
        api_key=key,
        debug_config=DebugConfig(client_mode=None),
        http_options=types.HttpOptions(
            base_url=target.base_url,
            httpx_async_client=http,
            # For the other clients that the SDK builds and we never use.
            client_args={"verify": tls_context()},
            async_client_args={"ssl": tls_context()},
        ),
    )
    send_only(http, {"x-goog-api-key": key})

    async def send(model: str, prompt: Prompt, schema: dict[str, Any]) -> Reply:
        config = types.GenerateContentConfig(
            system_instruction=prompt.instructions,
            response_mime_type="application/json",
            response_json_schema=schema,
            max_output_tokens=MAX_OUTPUT_TOKENS,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        if target.provider.takes_low_effort(model):
            config.thinking_config = types.ThinkingConfig(thinking_level=types.ThinkingLevel.LOW)
        try:
            response = await client.aio.models.generate_content(
                model=model, contents=prompt.data, config=config
            )
        except errors.APIError as error:
            raise status_failure(error.code, error.message, getattr(error.response, "headers", {})) from error
        except httpx2.TransportError as error:
            raise connection_failure(target, error) from error
        return _read(response)

    return send


def _read(response: types.GenerateContentResponse) -> Reply:
    counts = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
    output_tokens = (counts.candidates_token_count or 0) + (counts.thoughts_token_count or 0)
    usage = Usage(counts.prompt_token_count or 0, output_tokens)
    if response.prompt_feedback and response.prompt_feedback.block_reason:
        return Reply("", usage, "refused", response.prompt_feedback.block_reason.value)
    finish = response.candidates[0].finish_reason if response.candidates else None
    if finish is None or finish.value == "STOP":
        return Reply(response.text or "", usage, "finished")
    if finish.value == "MAX_TOKENS":
        return Reply("", usage, "truncated", finish.value)
    return Reply("", usage, "refused" if finish.value in _REFUSALS else "aborted", finish.value)
