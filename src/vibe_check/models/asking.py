"""Ask a model for data of a given shape, with retries, inside one deadline."""

import importlib
import math
import random
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import anyio
import anyio.to_thread
from pydantic import BaseModel, ValidationError

from vibe_check.excerpts import excerpt, strip_control_codes
from vibe_check.models.choice import Target
from vibe_check.models.credentials import without_keys
from vibe_check.models.exchange import ModelError, Prompt, Reply, Send, Usage

if TYPE_CHECKING:
    import httpx2

Shape = TypeVar("Shape", bound=BaseModel)

_MAX_ATTEMPTS = 3
_FIRST_BACKOFF_SECONDS = 0.5
# A model that hangs must leave some of the deadline to the lighter one.
_SHARE_BEFORE_LIGHTER_MODEL = 0.7
_CODE_BLOCK = re.compile(r"```(?:json)?(.*)```", re.DOTALL)
_STOP_WORDS = {
    "refused": "the model refused to answer",
    "truncated": "the reply was truncated",
    "aborted": "the reply stopped early",
}


@dataclass(frozen=True, slots=True)
class Answer(Generic[Shape]):
    data: Shape
    """Fits the shape. Its text is the model's own, and is still to be cleaned."""
    source: str
    """`provider/model`, naming the model that answered."""
    usage: Usage
    """Of all attempts."""
    note: str = ""
    """Why another model answered than the one that was asked for."""


async def ask(target: Target, prompt: Prompt, shape: type[Shape]) -> Answer[Shape]:
    """`shape` is a flat model: its fields are strings, numbers, literals or lists of them.

    Every failure is a `ModelError` whose message is safe to show. Cancelling closes the connection.
    """
    call = _Call(target, prompt, shape)
    with anyio.move_on_after(target.timeout):
        try:
            return await call.run()
        except ModelError as error:
            call.record(str(error))
        # An SDK can raise anything at a reply that it did not expect, and a model is never essential.
        except Exception as error:  # noqa: BLE001
            call.record(f"the call failed ({type(error).__name__}: {error})")
        raise call.failure()
    call.record(f"timed out after {target.timeout:g} s (VIBE_CHECK_MODEL_TIMEOUT)")
    raise call.failure()


class _Call(Generic[Shape]):
    def __init__(self, target: Target, prompt: Prompt, shape: type[Shape]) -> None:
        self._target = target
        self._prompt = prompt
        self._shape = shape
        self._schema = _strict_schema(shape, with_lengths=target.provider.name == "local")
        self._deadline = anyio.current_time() + target.timeout
        self._model = target.model
        self._usage = Usage()
        self._problems: dict[str, list[str]] = {}

    async def run(self) -> Answer[Shape]:
        http, send = await anyio.to_thread.run_sync(_connect, self._target, abandon_on_cancel=True)
        try:
            data = await self._retry(send)
        finally:
            with anyio.CancelScope(shield=True):
                if http:
                    await http.aclose()
        self._problems.pop(self._model, None)
        return Answer(data, self._name(self._model), self._usage, self._describe_problems())

    def record(self, problem: str) -> None:
        safe = excerpt(without_keys(strip_control_codes(problem), self._target.keys_to_mask), 240)
        self._problems.setdefault(self._model, []).append(safe)

    def failure(self) -> ModelError:
        error = ModelError(self._describe_problems())
        error.usage = self._usage
        return error

    async def _retry(self, send: Send) -> Shape:
        for attempt in range(1, _MAX_ATTEMPTS):
            try:
                return await self._attempt(send)
            except ModelError as error:
                wait = self._wait_before_retry(error, attempt)
                lighter = None if error.kind == "rejected" else self._lighter_model
                if wait is None and lighter is None:
                    raise
                self.record(str(error))
                # Only a server that says when to come back is worth waiting for, given another model.
                if lighter and (wait is None or error.retry_after is None or attempt > 1):
                    self._model, wait = lighter, 0
            await anyio.sleep(wait or 0)
        return await self._attempt(send)

    async def _attempt(self, send: Send) -> Shape:
        with anyio.move_on_after(self._time_for_model if self._lighter_model else math.inf):
            try:
                reply = await send(self._model, self._prompt, self._schema)
            # The SDKs do not check what a 200 holds, so a login page or another API fails as it is read.
            except (AttributeError, TypeError, ValueError, LookupError) as error:
                raise ModelError(f"the reply was not in the provider's format ({error})") from error
            self._usage += reply.usage
            return validated(reply, self._shape)
        raise ModelError("timed out")

    def _wait_before_retry(self, error: ModelError, attempt: int) -> float | None:
        if error.kind != "unavailable":
            return None
        backoff = _FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1) * random.uniform(0.75, 1)  # noqa: S311
        wait = backoff if error.retry_after is None else error.retry_after
        return wait if wait < self._time_for_model else None

    @property
    def _lighter_model(self) -> str | None:
        lighter = self._target.provider.lighter_model
        return lighter if lighter != self._model else None

    @property
    def _time_for_model(self) -> float:
        remaining = self._deadline - anyio.current_time()
        return remaining * _SHARE_BEFORE_LIGHTER_MODEL if self._lighter_model else remaining

    def _name(self, model: str) -> str:
        return f"{self._target.provider.name}/{excerpt(model, 200)}"

    def _describe_problems(self) -> str:
        return "; ".join(
            f"{self._name(model)} failed: {', then '.join(dict.fromkeys(problems))}"
            for model, problems in self._problems.items()
        )


def _connect(target: Target) -> "tuple[httpx2.AsyncClient | None, Send]":
    """Runs in a thread: importing an SDK takes seconds, and loading certificates takes a while too."""
    if target.provider.wire == "codex_exec":
        from vibe_check.models.wires import codex_exec

        return None, codex_exec.connect(target)
    from vibe_check.models.wires.transport import open_client

    wire = importlib.import_module(f"vibe_check.models.wires.{target.provider.wire}")
    http = open_client(target)
    return http, wire.connect(target, http)


def _strict_schema(shape: type[BaseModel], *, with_lengths: bool) -> dict[str, Any]:
    """The subset that every provider enforces: all fields required, and no bounds or defaults.

    A local server's grammar enforces lengths too, and without them a small model may never end a string.
    """
    kept = ("type", "enum", "description", *(("maxLength", "maxItems") if with_lengths else ()))

    def reduced(field: dict[str, Any]) -> dict[str, Any]:
        items = {"items": reduced(field["items"])} if "items" in field else {}
        return {keyword: field[keyword] for keyword in kept if keyword in field} | items

    properties = {name: reduced(field) for name, field in shape.model_json_schema()["properties"].items()}
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def validated(reply: Reply, shape: type[Shape]) -> Shape:
    if reply.stop != "finished":
        raise ModelError(_STOP_WORDS[reply.stop] + (f" ({reply.stop_detail})" if reply.stop_detail else ""))
    # A gateway that drops the schema leaves the model free to wrap its JSON in a code block.
    block = _CODE_BLOCK.search(reply.text) if not reply.text.lstrip().startswith("{") else None
    text = (block[1] if block else reply.text).strip()
    if not text:
        raise ModelError("the reply was empty")
    try:
        return shape.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise ModelError(f"the reply did not fit the schema ({cause})") from error
