"""What lasts between processes."""
