"""How servers are put together: mounts, and the handlers that answer for all of a server's tools."""

from vibe_check.audit.source.resolver.frames import Invocation
from vibe_check.audit.source.resolver.values import Closure, Unknown, Value, known_text
from vibe_check.audit.source.tools.model import closure_in

_LISTS = ("list_tools", "ListToolsRequestSchema", "tools/list", "WithListToolsHandler", "ListToolsHandler")
_CALLS = ("call_tool", "CallToolRequestSchema", "tools/call", "WithCallToolHandler", "CallToolHandler")


class Wiring:
    def __init__(self) -> None:
        self.listers: list[Closure] = []
        self.dispatchers: list[Closure] = []
        self.mounts: dict[int, tuple[Value, str]] = {}
        """For the id of a mounted server, its parent and its prefix."""

    def see(self, call: Invocation) -> None:
        if not isinstance(call.callee, Unknown):
            return
        if call.name in ("mount", "import_server") and call.frame.language == "python":
            self._mount(call)
        role: Value = call.name if call.callee.args is not None or call.frame.language == "csharp" else None
        if call.name in ("setRequestHandler", "add_request_handler"):
            role = request.name if isinstance(request := call.argument(0), Unknown) else request
        for roles, keywords, found in (
            (_LISTS, ("on_list_tools", "ListToolsHandler"), self.listers),
            (_CALLS, ("on_call_tool", "CallToolHandler"), self.dispatchers),
        ):
            handler = call.args[-1] if role in roles and call.args else call.argument(-1, *keywords)
            if closure := closure_in(handler):
                found.append(closure)

    def _mount(self, call: Invocation) -> None:
        named = [value for value in call.args if isinstance(value, str)]
        servers = [value for value in (*call.args, call.keywords.get("server")) if not isinstance(value, str)]
        prefix = call.argument(-1, "namespace", "prefix", default=named[0] if named else "")
        self.mounts[id(servers[0])] = call.receiver, known_text(prefix) or ""
