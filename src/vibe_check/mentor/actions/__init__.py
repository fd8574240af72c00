"""What a run remembers of each action: what it changed, and how it ended."""
