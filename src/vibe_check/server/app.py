"""The MCP server, whichever transport carries it."""

import json
import logging
import traceback
from typing import TYPE_CHECKING, Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from pydantic import ValidationError

from vibe_check import __version__
from vibe_check.errors import InputError, StoreError, VibeCheckError
from vibe_check.excerpts import excerpt
from vibe_check.masking import mask
from vibe_check.server.arguments import Arguments
from vibe_check.server.tools import INSTRUCTIONS, TOOLS, Tool
from vibe_check.server.visit import VISIT_KEY, Caller, RequestLog
from vibe_check.settings import Settings

if TYPE_CHECKING:
    from vibe_check.server.calls import Calls

logger = logging.getLogger(__name__)


class MentorServer:
    """`local` is true when the caller shares this machine's working directory, as over stdio."""

    def __init__(self, settings: Settings, *, local: bool) -> None:
        self.settings = settings
        self._local = local
        self._calls: Calls | None = None
        self._loading = anyio.Lock(fast_acquire=True)
        self._definitions = {name: tool.definition(name) for name, tool in TOOLS.items()}
        self.mcp: Server[Any] = Server(
            "vibe-check",
            version=__version__,
            title="Vibe Check",
            instructions=INSTRUCTIONS,
            get_tool_input_schema=self._input_schema,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    def close(self) -> None:
        if self._calls is not None:
            self._calls.close()

    def _input_schema(self, name: str) -> dict[str, Any] | None:
        return self._definitions[name].input_schema if name in self._definitions else None

    async def _list_tools(
        self, context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(self._definitions.values()))

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        tool = TOOLS.get(params.name)
        if tool is None:
            message = f"Unknown tool: {excerpt(params.name, 80)}. The tools are {', '.join(TOOLS)}."
            raise MCPError(code=types.INVALID_PARAMS, message=message)
        visit: RequestLog = (
            RequestLog(caller=Caller()) if context.request is None else context.request.scope[VISIT_KEY]
        )
        visit.tool, visit.outcome = params.name, "error"
        try:
            if visit.caller is None:
                raise TypeError("a call has gone round the gate")
            arguments = _parse(tool.arguments, params.arguments or {})
            result = await (await self.loaded()).answer(arguments, visit.caller.member)
            visit.outcome = result.structured_content.get("decision", "ok")
            return result
        except VibeCheckError as error:
            visit.problem = str(error) if isinstance(error, StoreError) else ""
            return _failure(tool, str(error))
        except Exception as error:  # noqa: BLE001
            # Left to the SDK, this would reach the log unmasked, and the agent would learn nothing.
            logger.error("%s failed:\n%s", params.name, mask("".join(traceback.format_exception(error))))
            cause = f"{type(error).__name__}: {excerpt(str(error))}"
            return _failure(tool, f"Vibe Check has a bug ({cause}). The server's stderr has the traceback.")

    async def loaded(self) -> "Calls":
        """The mentor is imported on the first call, so that listing the tools does not wait for it."""
        async with self._loading:
            if self._calls is None:
                self._calls = await anyio.to_thread.run_sync(self._load)
            return self._calls

    def _load(self) -> "Calls":
        from vibe_check.server.calls import Calls

        return Calls(self.settings, local=self._local)


def _parse(model: type[Arguments], given: dict[str, Any]) -> Arguments:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problems = []
        for problem in error.errors(include_input=False):
            cause = "is missing" if problem["type"] == "missing" else problem["msg"]
            field = ".".join(map(str, problem["loc"]))
            problems.append(f"{field}{field and ': '}{cause.removeprefix('Value error, ')}.")
        raise InputError("\n".join([*problems, f"Example: {json.dumps(model.example)}"])) from None


def _failure(tool: Tool, explanation: str) -> types.CallToolResult:
    text = f"{tool.failure_line}\n{explanation}".lstrip()
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=True)
