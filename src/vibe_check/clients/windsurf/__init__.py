"""Windsurf, now named Devin Desktop."""
