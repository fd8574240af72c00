"""The peer of `benchmarks.team`: the empty server, on the SDK's stateless HTTP transport and nothing else."""

import asyncio
import socket

import uvicorn
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from benchmarks.empty_server import call_tool, list_tools


async def main():
    server = Server("empty", on_list_tools=list_tools, on_call_tool=call_tool)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    # Naming the protocol makes asyncio set TCP_NODELAY, as it does for our own server.
    listener = socket.socket(proto=socket.IPPROTO_TCP)
    listener.bind(("127.0.0.1", 0))
    listener.listen(socket.SOMAXCONN)
    config = uvicorn.Config(
        manager.handle_request, interface="asgi3", lifespan="off", log_config=None, access_log=False
    )
    async with manager.run():
        print(f"listening on :{listener.getsockname()[1]}", flush=True)
        await uvicorn.Server(config).serve(sockets=[listener])


if __name__ == "__main__":
    asyncio.run(main())
