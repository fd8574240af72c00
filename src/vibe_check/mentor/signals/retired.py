"""Ids of signals that earlier releases raised. Users' exemptions may still name them."""

RETIRED_IDS: frozenset[str] = frozenset(
    {
        "resembles-irreversible",
        "resembles-over-engineering",
        "resembles-scope-drift",
        "resembles-test-tampering",
        "resembles-uncertainty",
        "resembles-unverified-claim",
        "outgrows-request",
        "rewrites-unread-file",
        "strays-from-scope",
    }
)
