"""Request bodies within their limit, and refusals as JSON-RPC errors."""

from mcp import types
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from vibe_check.server.messages import error_reply
from vibe_check.server.visit import RefusalError

_REFUSED = -32000
_CODES = {404: types.METHOD_NOT_FOUND, 413: types.INVALID_REQUEST}


async def body_within(request: Request, limit: int) -> bytes:
    too_large = int(request.headers.get("content-length", 0)) > limit
    body = bytearray()
    if not too_large:
        async for chunk in request.stream():
            body += chunk
            if too_large := len(body) > limit:
                break
    if too_large:
        raise RefusalError(413, f"Request body too large: the limit is {limit:,} bytes (MCP_MAX_BODY_SIZE)")
    return bytes(body)


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return reply(status, error_reply(_CODES.get(status, _REFUSED), message), headers)


def reply(status: int, error: types.JSONRPCError, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse(error.model_dump(by_alias=True, exclude_unset=True), status, headers)
