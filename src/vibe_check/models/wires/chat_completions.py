"""OpenAI's Chat Completions API, which OpenRouter and local servers speak too."""

from typing import Any

import httpx2
import openai
from openai.types.chat import ChatCompletion

from vibe_check.models.choice import Target
from vibe_check.models.exchange import MAX_OUTPUT_TOKENS, Prompt, Reply, Send, Usage
from vibe_check.models.wires.transport import connection_failure, send_only, status_failure

# Ollama's default context is 4,096 tokens, which the prompt and the reply share.
_LOCAL_OUTPUT_TOKENS = 800


def connect(target: Target, http: httpx2.AsyncClient) -> Send:
    # Given no key, the SDK would take OPENAI_API_KEY from the environment.
    key = target.key.value if target.key else "none"
    client = openai.AsyncOpenAI(
        api_key=key, base_url=target.base_url, max_retries=0, timeout=None, http_client=http
    )
    send_only(http, _headers(target, client))
    completions = client.chat.completions

    async def send(model: str, prompt: Prompt, schema: dict[str, Any]) -> Reply:
        try:
            completion = await completions.create(
                model=model,
                messages=[
                    {"role": "system", "content": prompt.instructions},
                    {"role": "user", "content": prompt.data},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "strict": True, "schema": schema},
                },
                extra_body=_options(target),
            )
        except openai.APIStatusError as error:
            raise status_failure(error.status_code, error.body, error.response.headers) from error
        except openai.APIConnectionError as error:
            raise connection_failure(target, error) from error
        return _read(completion)

    return send


def _headers(target: Target, client: openai.AsyncOpenAI) -> dict[str, str]:
    headers = {"Authorization": target.key and f"Bearer {target.key.value}"}
    if target.provider.name == "openai":
        headers |= {"OpenAI-Organization": client.organization, "OpenAI-Project": client.project}
    elif target.provider.name == "openrouter":
        headers["X-Title"] = "Vibe Check"
    return {name: value for name, value in headers.items() if value}


def _options(target: Target) -> dict[str, Any]:
    match target.provider.name:
        case "openrouter":
            # Otherwise it may route to a host that ignores the schema.
            return {"max_tokens": MAX_OUTPUT_TOKENS, "provider": {"require_parameters": True}}
        case "local":
            # Ollama ignores `max_completion_tokens`, and samples at 1.0 unless told otherwise.
            return {"max_tokens": _LOCAL_OUTPUT_TOKENS, "reasoning_effort": "none"} | (
                {} if target.is_hosted else {"temperature": 0.2}
            )
        case _:
            effort = {"reasoning_effort": "low"} if target.provider.takes_low_effort(target.model) else {}
            return {"max_completion_tokens": MAX_OUTPUT_TOKENS, "store": False, **effort}


def _read(completion: ChatCompletion) -> Reply:
    # OpenRouter reports a failure upstream as HTTP 200 with an error in the body.
    first = completion.choices[0] if completion.choices else None
    error = getattr(completion, "error", None) or getattr(first, "error", None)
    if error or (first and str(first.finish_reason) == "error"):
        code = error.get("code") if isinstance(error, dict) else None
        raise status_failure(code if isinstance(code, int) else 502, error or "the model failed midway", {})
    counts = completion.usage
    usage = Usage(counts.prompt_tokens or 0, counts.completion_tokens or 0) if counts else Usage()
    if not completion.choices:
        return Reply("", usage, "finished")
    message, finish = completion.choices[0].message, completion.choices[0].finish_reason
    if message.refusal or finish == "content_filter":
        return Reply("", usage, "refused", message.refusal or finish)
    if finish == "length":
        return Reply("", usage, "truncated", finish)
    # Some local servers put constrained output where the reasoning belongs.
    text = (
        message.content or getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None)
    )
    return Reply(text or "", usage, "finished")
