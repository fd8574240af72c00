"""The hook: a thin entry point, and the resident process that it passes bytes to."""
