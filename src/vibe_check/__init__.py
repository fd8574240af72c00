"""Vibe Check: a mentor for AI agents."""

__version__ = "0.1.0"
