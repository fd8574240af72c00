"""Signals that judge a plan against its request."""
