"""Sessions: judging one, storing it, and looking back over it."""
