"""Signals: small pure functions, each in a file of its own."""
