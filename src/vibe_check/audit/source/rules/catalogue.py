"""Every rule of the source audit."""

from vibe_check.audit.findings import Category, Confidence, Rule, Severity


def _rule(
    id: str,
    severity: Severity,
    confidence: Confidence,
    title: str,
    repair: str,
    category: Category = "quality",
) -> Rule:
    return Rule(id, "source", severity, confidence, title, repair, category)


WRITES_TO_STDOUT = _rule(
    "writes-to-stdout",
    "warning",
    "high",
    "A stdio server prints to stdout",
    "Print to stderr: on stdio, stdout carries the protocol, and a stray line can break the connection.",
)
READ_ONLY_TOOL_WRITES = _rule(
    "read-only-tool-writes",
    "warning",
    "medium",
    "A tool marked read-only changes something",
    "Set readOnlyHint to false, or move the change to another tool: "
    "clients run read-only tools without asking.",
    "security",
)
SWALLOWED_EXCEPTION = _rule(
    "swallowed-exception",
    "warning",
    "medium",
    "A tool hides every exception",
    "Let the exception reach the SDK, which reports it, or catch only what you expect. "
    "If it is safe to drop, say why in a comment inside the block.",
)
RETURNS_FAILURE_AS_SUCCESS = _rule(
    "returns-failure-as-success",
    "warning",
    "high",
    "A tool returns a failure as an ordinary result",
    "Raise the error, or set isError on the result, so that the client knows that the call failed.",
)
HARD_CODED_SECRET = _rule(
    "hard-coded-secret",
    "error",
    "high",
    "A secret is written in the source",
    "Revoke it, since the history keeps it, and read the new one from the environment.",
    "security",
)
SHELL_INJECTION = _rule(
    "shell-injection",
    "error",
    "high",
    "A tool's argument reaches a shell",
    "Pass the program and its arguments as a list, with no shell, or quote the value.",
    "security",
)
OPTION_INJECTION = _rule(
    "option-injection",
    "warning",
    "medium",
    "A tool's argument can be an option of a program, or the program itself",
    "Refuse a value that starts with a dash, or put -- before it. Choose a program from a list.",
    "security",
)
CHILD_INHERITS_STDIN = _rule(
    "child-inherits-stdin",
    "warning",
    "medium",
    "A child process gets the stdin that carries the protocol",
    "Give the child no stdin, as with stdin=subprocess.DEVNULL: "
    "one that reads it takes the client's requests, and on Windows the call can hang.",
)
CODE_INJECTION = _rule(
    "code-injection",
    "error",
    "high",
    "A tool's argument is run as code",
    "Parse the value instead of evaluating it, or run it in a sandbox.",
    "security",
)
SQL_INJECTION = _rule(
    "sql-injection",
    "error",
    "high",
    "A tool's argument becomes SQL text",
    "Bind values as parameters, and check table and column names against a list. "
    "A tool that takes a whole query needs a connection with no more rights than the agent should have.",
    "security",
)
PATH_TRAVERSAL = _rule(
    "path-traversal",
    "warning",
    "medium",
    "A tool's argument chooses a file or an API route, unchecked",
    "Resolve the path, and refuse it unless it is inside a folder that the user allowed.",
    "security",
)
REQUEST_FORGERY = _rule(
    "request-forgery",
    "warning",
    "medium",
    "A tool's argument chooses the host of a request, unchecked",
    "Check the host against a list, or refuse private and loopback addresses, after redirects too.",
    "security",
)
UNSAFE_DESERIALISATION = _rule(
    "unsafe-deserialisation",
    "error",
    "high",
    "A tool's argument is deserialised by a loader that can run code",
    "Use JSON, or yaml.safe_load.",
    "security",
)
MISSING_README = _rule(
    "missing-readme",
    "warning",
    "high",
    "The server has no README",
    "Add a README that says what the server does, how to start it and which tools it has.",
)
MISSING_LICENCE = _rule(
    "missing-licence",
    "warning",
    "high",
    "The server has no licence",
    "Add a LICENSE file: without one, others have no right to use the code.",
)
MISSING_TESTS = _rule(
    "missing-tests",
    "warning",
    "high",
    "The server has no tests",
    "Add a test that starts the server and calls each tool.",
)
MISSING_PACKAGING = _rule(
    "missing-packaging",
    "warning",
    "high",
    "The server cannot be installed as a package",
    "Add a pyproject.toml, package.json or other manifest that names its dependencies.",
)
UNDOCUMENTED_TOOL = _rule(
    "undocumented-tool",
    "warning",
    "medium",
    "The docs never mention a tool",
    "List the tool in the README, so that users know what they are giving their agent.",
)
UNBOUNDED_SDK = _rule(
    "unbounded-sdk",
    "warning",
    "high",
    "A fresh install gets an SDK that the code does not work with",
    "Give the SDK an upper bound, such as mcp>=1.2,<2, or move to the new version's API.",
)
IGNORE_WITHOUT_REASON = _rule(
    "ignore-without-reason",
    "warning",
    "high",
    "A comment ignores a finding without naming the rule and a reason",
    "Write it as: vibe-check: ignore[rule-id] why this is safe. Until then the comment has no effect.",
)

RULES = (
    WRITES_TO_STDOUT,
    READ_ONLY_TOOL_WRITES,
    SWALLOWED_EXCEPTION,
    RETURNS_FAILURE_AS_SUCCESS,
    HARD_CODED_SECRET,
    SHELL_INJECTION,
    OPTION_INJECTION,
    CHILD_INHERITS_STDIN,
    CODE_INJECTION,
    SQL_INJECTION,
    PATH_TRAVERSAL,
    REQUEST_FORGERY,
    UNSAFE_DESERIALISATION,
    MISSING_README,
    MISSING_LICENCE,
    MISSING_TESTS,
    MISSING_PACKAGING,
    UNDOCUMENTED_TOOL,
    UNBOUNDED_SDK,
    IGNORE_WITHOUT_REASON,
)
