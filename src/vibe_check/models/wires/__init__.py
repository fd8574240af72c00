"""One adapter per wire format. Each imports its SDK, and has `connect(target, http) -> Send`.

An adapter makes one attempt and checks the stop reason. Retries, the deadline and validation are in `asking`.
"""
