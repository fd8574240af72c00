"""Asking a language model: `choice` picks it, `prompting` words the request and `asking` sends it."""
