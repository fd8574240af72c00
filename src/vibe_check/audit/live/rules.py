"""The rules that need a running server."""

from vibe_check.audit.findings import Rule

STDOUT_NOISE = Rule(
    "stdout-noise",
    "protocol",
    "error",
    "high",
    "The server writes something other than JSON-RPC to stdout",
    "Send banners and logs to stderr. Over stdio, stdout carries the protocol and nothing else.",
)
REPLIES_TO_NOTIFICATION = Rule(
    "replies-to-notification",
    "protocol",
    "warning",
    "high",
    "The server answers a notification",
    "Send nothing for a message without an id, even an unknown one. Over HTTP, answer 202 with no body.",
)
WRONG_ID = Rule(
    "wrong-reply-id",
    "protocol",
    "error",
    "high",
    "A reply does not carry the id of its request",
    "Answer each request once, with its id unchanged in value and type.",
)
MALFORMED_MESSAGE = Rule(
    "malformed-message",
    "protocol",
    "error",
    "high",
    "A message is not valid JSON-RPC",
    'Send UTF-8 JSON with `"jsonrpc": "2.0"` and either `result` or `error`. '
    "An error has an integer `code` and a `message`.",
)
MALFORMED_RESULT = Rule(
    "malformed-result",
    "protocol",
    "error",
    "high",
    "A result does not have the shape that the specification gives it",
    "Build results with an SDK's types: clients validate them, and discard what does not fit.",
)
WRONG_ERROR_CODE = Rule(
    "wrong-error-code",
    "protocol",
    "warning",
    "high",
    "An error has the wrong code",
    "Answer an unknown method with -32601, and an unknown tool with -32602.",
)
UNKNOWN_METHOD = Rule(
    "unknown-method-accepted",
    "protocol",
    "warning",
    "high",
    "An unknown method succeeds",
    "Answer it with error -32601: that is how a client learns what the server lacks.",
)
UNKNOWN_TOOL = Rule(
    "unknown-tool-accepted",
    "protocol",
    "warning",
    "high",
    "A call to a tool that does not exist succeeds",
    "Answer it with error -32602, so that an agent does not think that the work was done.",
)
UNANSWERED = Rule(
    "request-ignored",
    "protocol",
    "warning",
    "high",
    "A request gets no reply",
    "Answer every message that has an id, with an error if need be. Zero and strings are ids too.",
)
PING = Rule(
    "ping-fails",
    "protocol",
    "warning",
    "high",
    "The server does not answer `ping`",
    "Answer `ping` with an empty result: clients drop a server that fails it.",
)
OUTLIVES_STDIN = Rule(
    "outlives-stdin",
    "protocol",
    "warning",
    "high",
    "The process stays alive after stdin closes",
    "Exit at the end of stdin, stopping timers and children. Otherwise each client session leaves a process.",
)
BROKEN_LIST = Rule(
    "broken-list",
    "protocol",
    "error",
    "high",
    "A list cannot be read to its end",
    "Answer the list method of each declared capability, and leave `nextCursor` out of the last page.",
)
UNDECLARED_CAPABILITY = Rule(
    "undeclared-capability",
    "protocol",
    "warning",
    "high",
    "The server has tools that it does not declare",
    "Add `tools` to the server's capabilities: clients do not ask for what is not declared.",
)
CHANGED_DESCRIPTION = Rule(
    "description-changed",
    "protocol",
    "warning",
    "high",
    "A tool's description changes once tools have been called",
    "Keep descriptions fixed, and put what varies in answers: users approve the text that they first see.",
    "security",
)
ANY_ORIGIN = Rule(
    "accepts-any-origin",
    "protocol",
    "warning",
    "high",
    "A local server answers requests that come from any web page",
    "Answer 403 unless `Origin` is absent or allowed, and `Host` is a loopback name. "
    "The official SDKs call this DNS rebinding protection.",
    "security",
)
BROKEN_RESOURCE = Rule(
    "broken-resource",
    "protocol",
    "warning",
    "high",
    "A resource is not served as it is listed",
    "Serve each listed URI, list it once, and answer any other with an error.",
)
BROKEN_PROMPT = Rule(
    "broken-prompt",
    "protocol",
    "warning",
    "high",
    "A prompt is not served as it is listed",
    "Serve each listed prompt, list it once, and answer an unknown name or a missing argument with -32602.",
)
CRASH = Rule(
    "server-crash",
    "fuzz",
    "error",
    "high",
    "A request kills the server",
    "Validate the input, and catch exceptions around the handler: one call must not end the session.",
)
HANG = Rule(
    "server-hang",
    "fuzz",
    "error",
    "high",
    "A call gets no reply in time",
    "Validate the input first, and put a deadline on whatever the tool waits for. "
    "If it is only slow, raise `--timeout`.",
)
STACK_TRACE = Rule(
    "leaks-stack-trace",
    "fuzz",
    "warning",
    "high",
    "An error carries a stack trace",
    "Log the trace to stderr, and tell the agent in one sentence what to change.",
    "security",
)
ACCEPTS_INVALID = Rule(
    "accepts-invalid-input",
    "fuzz",
    "warning",
    "high",
    "Input that breaks the tool's own schema succeeds",
    "Validate arguments against the schema before using them, and refuse with `isError`. "
    "If the input is fine, loosen the schema.",
)
COERCES_INPUT = Rule(
    "coerces-input",
    "fuzz",
    "info",
    "high",
    "Slightly invalid input is read as it was meant",
    "Nothing, if the leniency is intended.",
)
BAD_INPUT_ERROR = Rule(
    "protocol-error-on-bad-input",
    "fuzz",
    "warning",
    "high",
    "Invalid input causes an internal error instead of a refusal",
    "Validate arguments first, and refuse with `isError` or -32602, naming the argument.",
)
ERROR_AS_SUCCESS = Rule(
    "error-as-success",
    "reality",
    "error",
    "high",
    "An error or a refusal is sent as success",
    "Set `isError: true` on the result, or let the SDK do so by raising its tool error.",
)
VALID_CALL_ERROR = Rule(
    "protocol-error-on-valid-call",
    "reality",
    "warning",
    "high",
    "A tool's failure is sent as a protocol error",
    "Return the failure as a result with `isError: true`, which the model can read and act on.",
)
UNEXPLAINED_ERROR = Rule(
    "unexplained-error",
    "reality",
    "info",
    "high",
    "An error does not say what went wrong",
    "Give the cause in the error's text, so that an agent can correct its call.",
)
EMPTY_ANSWER = Rule(
    "empty-answer",
    "reality",
    "warning",
    "medium",
    "A call succeeds and says nothing",
    'Return the answer, or say that there is none ("No notes match").',
)
PLACEHOLDER = Rule(
    "placeholder-answer",
    "reality",
    "warning",
    "medium",
    "An answer is a placeholder",
    "Return real data, or take the tool off the list until it can.",
)
MISSING_STRUCTURED = Rule(
    "missing-structured-output",
    "reality",
    "error",
    "high",
    "A tool has an output schema, and returns no structured content",
    "Return `structuredContent`, or drop `outputSchema`: the official clients raise an error on this reply.",
)
INVALID_STRUCTURED = Rule(
    "invalid-structured-output",
    "reality",
    "error",
    "high",
    "Structured content breaks the tool's output schema",
    "Make the two agree: the official clients raise an error on this reply.",
)
SLOW_ANSWER = Rule(
    "slow-answer",
    "reality",
    "warning",
    "medium",
    "A call is very slow",
    "Do less in one call, or report progress.",
)
LARGE_ANSWER = Rule(
    "large-answer",
    "reality",
    "warning",
    "high",
    "An answer is very large",
    "Page or cut the answer by default. Claude Code caps a result at 25,000 tokens.",
)
READABLE_AFTER_DELETE = Rule(
    "readable-after-delete",
    "reality",
    "warning",
    "high",
    "A thing can still be read after it was deleted",
    "Remove it from the store and from every cache before reporting success, or show that it is deleted.",
)
ORPHAN = Rule(
    "orphan-after-delete",
    "reality",
    "info",
    "medium",
    "A thing outlives the deleted thing that it belonged to",
    "Delete it with its parent, or refuse to delete a parent that has children. Nothing, if it is meant.",
)
CROSSED_CALLS = Rule(
    "crossed-calls",
    "reality",
    "error",
    "high",
    "A call gets the answer to another that runs at the same time",
    "Keep a call's arguments and result in local variables, not in state that handlers share.",
)
LOST_UPDATE = Rule(
    "lost-update",
    "reality",
    "error",
    "high",
    "A write succeeds and is lost, when others run at the same time",
    "Hold a lock from the read to the write, or use a transaction. Across processes, lock the file.",
)
FAILS_CONCURRENTLY = Rule(
    "fails-when-concurrent",
    "reality",
    "warning",
    "medium",
    "A call that works alone fails beside others",
    "Let calls wait for what they share: agents send several at once.",
)

RULES = tuple(rule for rule in list(globals().values()) if isinstance(rule, Rule))
