"""Actions that were stopped, and what the user decided about them."""
