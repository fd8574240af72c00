"""A raw JSON-RPC client. An auditor must see the bytes that an SDK's client hides or rejects."""
