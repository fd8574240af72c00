"""What a tool's name says that it does, which decides when it is called."""

from enum import IntEnum

from vibe_check.audit.findings import ToolRecord
from vibe_check.audit.listing.annotations import deleting_word
from vibe_check.audit.listing.names import words_of


class Role(IntEnum):
    """In the order of calling."""

    CREATES = 0
    READS = 1
    CHANGES = 2
    DISPLACES = 3
    """Afterwards the thing is no longer where the other tools expect it."""
    DELETES = 4


_VERBS = {
    Role.CREATES: "create add new insert write register",
    Role.READS: "get list read show find search describe view fetch query",
    Role.CHANGES: "update edit set",
    Role.DISPLACES: "rename move close archive protect lock",
    Role.DELETES: "delete remove destroy drop",
}
ROLE_OF_VERB = {verb: role for role, verbs in _VERBS.items() for verb in verbs.split()}


def role_of(tool: ToolRecord, *, writes: bool) -> Role:
    """A tool with no annotations may read by its name, and is still given only the audit's own things."""
    if not writes:
        return Role.READS
    if deleting_word(tool.name):
        return Role.DELETES
    words, marks = words_of(tool.name), tool.annotations or {}
    role = next((ROLE_OF_VERB[word] for word in words if word in ROLE_OF_VERB), Role.CHANGES)
    says_it_writes = "and" in words or marks.get("readOnlyHint") is False or marks.get("destructiveHint")
    return Role.CHANGES if role == Role.READS and says_it_writes else role
