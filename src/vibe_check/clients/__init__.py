"""Coding clients. Each has a folder of its own, and one row in `catalogue`."""
