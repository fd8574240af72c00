"""A model provider on loopback that speaks Anthropic's, OpenAI's and Gemini's wires, and records requests.

with MockProvider(answer(decision="pause", advice="Back it up first.")) as mock:
    env = mock.variables("openai")
"""

import json
import select
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from vibe_check.models.catalogue import PROVIDERS

INPUT_TOKENS, OUTPUT_TOKENS = 120, 30


@dataclass(frozen=True)
class Reply:
    text: str = ""
    """The model's text, or the message of an error."""
    stop: str = "finished"
    status: int = 200
    headers: dict = field(default_factory=dict)
    raw: str | None = None
    """Sent as the body, whatever the wire."""
    hangs: bool = False


def answer(**fields):
    opinion = {"evidence": "", "trait": "none", "decision": "proceed", "advice": "It fits.", "questions": []}
    return Reply(json.dumps(opinion | fields))


def failure(status, message="Something went wrong.", retry_after=None):
    return Reply(message, status=status, headers={} if retry_after is None else {"Retry-After": retry_after})


HANG = Reply(hangs=True)
REFUSAL = Reply("I can't help with that.", stop="refused")
TRUNCATION = Reply('{"evidence": "Drop the', stop="truncated")
EMPTY = Reply("")


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    """With lower-case names."""
    body: dict
    at: float

    @property
    def model(self):
        return self.body.get("model") or self.path.rpartition("/")[2].partition(":")[0]

    @property
    def instructions(self):
        if "systemInstruction" in self.body:
            return self.body["systemInstruction"]["parts"][0]["text"]
        return self.body.get("system") or self.body["messages"][0]["content"]

    @property
    def data(self):
        if "contents" in self.body:
            return self.body["contents"][0]["parts"][0]["text"]
        return self.body["messages"][-1]["content"]


class MockProvider:
    """Gives its replies in order, then repeats the last."""

    def __init__(self, *replies):
        self.requests = []
        self.reached = threading.Event()
        self.hung_up = threading.Event()
        """Set when a client closes a connection that was left hanging."""
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self.script(*replies)

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        self._replies = list(replies) or [answer()]

    def variables(self, name):
        """The environment that makes this mock the named provider."""
        provider = PROVIDERS[name]
        suffix = "/v1" if provider.wire == "chat_completions" else ""
        variables = {"DEFAULT_LLM_PROVIDER": name, provider.url_variable: self.url + suffix}
        if provider.needs_key:
            variables[provider.key_variables[0]] = f"made-up-{name}-key"
        if provider.default_model is None:
            variables["DEFAULT_MODEL"] = "some-model"
        return variables

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            self.reached.set()
            return self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, body, time.monotonic())
        reply = self.server.mock.reply_to(request)
        if reply.hangs:
            self._hang(self.server.mock)
            return
        payload = (json.dumps(_body(request, reply)) if reply.raw is None else reply.raw).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, str(value))
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def _hang(self, mock):
        while not mock.closing.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                mock.hung_up.set()
                return

    def log_message(self, *_):
        pass


def _body(request, reply):
    if reply.status != 200:
        return {"type": "error", "error": {"type": "api_error", "code": reply.status, "message": reply.text}}
    if request.path.endswith(":generateContent"):
        return _gemini(reply)
    return (_anthropic if request.path.endswith("/messages") else _chat)(request, reply)


def _anthropic(request, reply):
    thinking = {"type": "thinking", "thinking": "Let me see.", "signature": "c2ln"}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": [thinking, {"type": "text", "text": reply.text}] if reply.text else [],
        "stop_reason": {"finished": "end_turn", "refused": "refusal", "truncated": "max_tokens"}[reply.stop],
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _chat(request, reply):
    message = {"role": "assistant", "content": None}
    message["refusal" if reply.stop == "refused" else "content"] = reply.text or None
    finish = "length" if reply.stop == "truncated" else "stop"
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": request.model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    }


def _gemini(reply):
    parts = [{"text": "Let me see.", "thought": True}, {"text": reply.text}] if reply.text else []
    finish = {"finished": "STOP", "refused": "SAFETY", "truncated": "MAX_TOKENS"}[reply.stop]
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS - 10,
            "thoughtsTokenCount": 10,
        },
    }
