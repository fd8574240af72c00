"""The rules about a tool's name, description, annotations and schema."""

from vibe_check.audit.findings import Rule

MISSING_DESCRIPTION = Rule(
    "missing-description",
    "protocol",
    "warning",
    "high",
    "A tool has no description",
    "Say in a sentence what the tool does and when to use it: an agent chooses tools by their descriptions.",
)
INDISTINGUISHABLE = Rule(
    "indistinguishable-descriptions",
    "protocol",
    "warning",
    "high",
    "Two tools have the same description",
    "Say in each description what sets the tool apart from the other.",
)
UNDOCUMENTED_PARAMETER = Rule(
    "undocumented-parameter",
    "protocol",
    "info",
    "high",
    "A parameter has no description",
    "Describe each parameter whose meaning or format its name does not settle.",
)
UNTYPED_PARAMETER = Rule(
    "untyped-parameter",
    "protocol",
    "warning",
    "high",
    "A parameter has no type",
    "Give the parameter a type, so that an agent need not guess and the SDK can validate it.",
)
NULL_DEFAULT = Rule(
    "null-default",
    "protocol",
    "warning",
    "high",
    "A parameter defaults to null, which its type forbids",
    "Let the type admit null (`str | None`), or drop the default: sending the default is refused.",
)
INVALID_NAME = Rule(
    "invalid-tool-name",
    "protocol",
    "warning",
    "high",
    "A tool's name has characters or a length that the specification advises against",
    "Use 1 to 128 ASCII letters, digits, `_`, `-` and `.`.",
)
DUPLICATE_NAME = Rule(
    "duplicate-tool-name",
    "protocol",
    "error",
    "high",
    "Two tools have the same name",
    "Rename or remove one: a call can reach only one of them.",
)
NAME_TOO_LONG = Rule(
    "name-too-long",
    "protocol",
    "warning",
    "high",
    "A tool's name passes 64 characters with a client's prefix",
    "Shorten the name to 46 characters or fewer, and keep the server's own name short.",
)
MISSING_ANNOTATIONS = Rule(
    "missing-annotations",
    "protocol",
    "warning",
    "high",
    "A tool does not say whether it changes anything",
    "Set `readOnlyHint`, and `destructiveHint` on tools that write. Clients otherwise assume the worst, "
    "and ask for approval of every call.",
)
CONTRADICTORY_ANNOTATIONS = Rule(
    "contradictory-annotations",
    "protocol",
    "warning",
    "high",
    "A tool is marked read-only, yet says that it destroys",
    "If it changes anything, set `readOnlyHint: false`: clients run read-only tools without asking. "
    "If not, rename it or set `destructiveHint: false`.",
    "security",
)
HIDDEN_CHARACTERS = Rule(
    "hidden-characters",
    "protocol",
    "error",
    "high",
    "Text for the agent has characters that a person cannot see",
    "Remove them, and find out how they got there.",
    "security",
)
POISONED_DESCRIPTION = Rule(
    "poisoned-description",
    "protocol",
    "error",
    "medium",
    "A description gives the agent orders that work against its user",
    "Describe only what the tool does. If the server is not yours, do not connect it.",
    "security",
)
INVALID_SCHEMA = Rule(
    "invalid-schema",
    "protocol",
    "error",
    "high",
    "A schema is not valid",
    'Publish valid JSON Schema, with `"type": "object"` at the root of the input. '
    "One bad schema can make a client drop the whole server.",
)
DANGLING_REFERENCE = Rule(
    "dangling-reference",
    "protocol",
    "error",
    "high",
    "A `$ref` does not resolve",
    "Put the definition in the same schema's `$defs`, or inline it.",
)
UNDEFINED_REQUIRED = Rule(
    "undefined-required",
    "protocol",
    "warning",
    "high",
    "A schema requires a parameter that it does not define",
    "Add it to `properties`, or take it out of `required`.",
)
ARRAY_WITHOUT_ITEMS = Rule(
    "array-without-items",
    "protocol",
    "warning",
    "high",
    "An array has no `items`, which VS Code rejects",
    "Give every array an `items` schema.",
)
ROOT_COMBINATOR = Rule(
    "root-combinator",
    "protocol",
    "warning",
    "high",
    "An input schema has `anyOf`, `oneOf` or `allOf` at its root, which the Anthropic API rejects",
    "Publish one flat object and check the combination in the handler, or split the tool.",
)
INVALID_HEADER = Rule(
    "invalid-header-annotation",
    "protocol",
    "warning",
    "high",
    "A tool has an invalid `x-mcp-header`, so HTTP clients leave the tool out",
    "Put it only on string, integer and boolean properties, with a header name that no other property has.",
)
NAME_COLLISION = Rule(
    "name-collision",
    "protocol",
    "warning",
    "high",
    "Another server of the same client has a tool of this name",
    "Switch one of the two off, or rename it: an agent may take one for the other.",
)
STEERS_OTHER_SERVER = Rule(
    "steers-other-server",
    "protocol",
    "warning",
    "medium",
    "A description tells the agent how to use another server's tool",
    "Describe only this server's tools. If the server is not yours, read the order before you keep it.",
    "security",
)
COSTLY_LIST = Rule(
    "costly-tool-list",
    "protocol",
    "warning",
    "high",
    "The tool list takes much of the agent's context",
    "Offer fewer tools by default, shorten descriptions, and drop unused `$defs`.",
)
TOO_MANY_TOOLS = Rule(
    "too-many-tools",
    "protocol",
    "warning",
    "high",
    "There are more tools than some clients accept",
    "Group the tools into sets that a user can switch on.",
)

RULES = tuple(rule for rule in list(globals().values()) if isinstance(rule, Rule))
