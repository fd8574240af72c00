"""Ids of signals that earlier releases raised. Users' exemptions may still name them."""

RETIRED_IDS: frozenset[str] = frozenset({"outgrows-request", "rewrites-unread-file", "strays-from-scope"})
