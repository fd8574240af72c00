"""Follow a tool's arguments through its handler, and note what the handler does."""
