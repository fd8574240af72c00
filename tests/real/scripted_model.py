"""A model on loopback that follows a script, in the streaming wire of each coding client."""

import itertools
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = "<summary><state_snapshot>The work so far, in brief.</state_snapshot></summary>"


@dataclass(frozen=True, eq=False)
class Turn:
    """Either words, or one tool call."""

    text: str = ""
    tool: str = ""
    arguments: dict | str = field(default_factory=dict)
    namespace: str = ""
    fills_context: bool = False
    """Reports so many tokens that the client compacts its history."""
    aside: Callable[[], object] | None = None
    """What the user does while the model takes this turn."""


class ScriptedModel:
    def __init__(self, turns, *, waits_for="", meanwhile=None):
        """Until a request mentions `waits_for`, the script stands still and `meanwhile` is played."""
        self.turns = list(turns)
        self._waits_for, self._meanwhile = waits_for, meanwhile
        self.call_ids = (f"call_{number}" for number in itertools.count())
        self.requests = []
        """Those of the agent's own loop. `requests[n + 1]` is the first to follow `turns[n]`."""
        self.summaries = 0
        self._waits = itertools.count()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def told_after(self, turn):
        """The text that was new to the model in the request that followed this turn."""
        position = self.turns.index(turn)
        before, after = (list(_strings(request)) for request in self.requests[position : position + 2])
        for text in before:
            if text in after:
                after.remove(text)
        return "\n".join(after)

    def told_first(self):
        return "\n".join(_strings(self.requests[0]))

    def next_turn(self, request):
        text = "\n".join(_strings(request))
        if not request.get("tools") or "Do NOT call any tools" in text or "### Checkpoint Title" in text:
            self.summaries += 1
            return Turn(SUMMARY)
        # Codex's interface asks on the side for the conversation's title, as JSON.
        if (request.get("text") or {}).get("format"):
            return Turn('{"title": "The work"}')
        if not self.requests and self._waits_for not in text and next(self._waits) < 20:
            return self._meanwhile
        self.requests.append(request)
        position = len(self.requests) - 1
        turn = self.turns[position] if position < len(self.turns) else Turn("The script has ended.")
        if turn.aside:
            turn.aside()
        return turn


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model, path = self.server.model, self.path.partition("?")[0]
        if path.endswith(":countTokens"):
            return self._send("application/json", json.dumps({"totalTokens": 100}))
        if path.endswith(":generateContent"):
            return self._send("application/json", json.dumps(_gemini(model.next_turn(request), "")[0]))
        wires = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _gemini}
        wires["/chat/completions"] = _chat
        wire = next((wire for ending, wire in wires.items() if path.endswith(ending)), None)
        if wire is None:
            return self.send_error(404)
        events = wire(model.next_turn(request), next(model.call_ids))
        end = "data: [DONE]\n\n" if wire is _chat else ""
        return self._send("text/event-stream", "".join(map(_server_sent, events)) + end)

    def _send(self, content_type, body):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        """Quiet."""


def _server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _input_tokens(turn):
    return 900_000 if turn.fills_context else 10


def _anthropic(turn, call_id):
    if turn.tool:
        block = {"type": "tool_use", "id": call_id, "name": turn.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn.text}
    usage = {"input_tokens": _input_tokens(turn), "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "scripted"}
    stop = {"stop_reason": "tool_use" if turn.tool else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(turn, call_id):
    call = {"call_id": call_id, "name": turn.tool} | ({"namespace": turn.namespace} if turn.namespace else {})
    if not turn.tool:
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": turn.text}],
        }
    elif isinstance(turn.arguments, str):
        item = {"type": "custom_tool_call", "input": turn.arguments, **call}
    else:
        item = {"type": "function_call", "arguments": json.dumps(turn.arguments), **call}
    tokens = _input_tokens(turn)
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call_id, "usage": usage}},
    ]


def _chat(turn, call_id):
    function = {"name": turn.tool, "arguments": json.dumps(turn.arguments)}
    call = {"index": 0, "id": call_id, "type": "function", "function": function}
    delta = {"tool_calls": [call]} if turn.tool else {"content": turn.text}
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    tokens = _input_tokens(turn)
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if turn.tool else "stop"}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {**chunk, "choices": [end], "usage": usage},
    ]


def _gemini(turn, call_id):
    part = {"functionCall": {"name": turn.tool, "args": turn.arguments}} if turn.tool else {"text": turn.text}
    tokens = _input_tokens(turn)
    return [
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": tokens, "totalTokenCount": tokens},
        }
    ]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
