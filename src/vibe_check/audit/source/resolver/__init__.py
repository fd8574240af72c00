"""Work out values without running anything, the same way for every language."""
