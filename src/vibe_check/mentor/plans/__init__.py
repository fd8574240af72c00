"""Read a plan step by step, and judge it against the request."""
