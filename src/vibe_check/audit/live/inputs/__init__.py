"""Arguments for calls: valid ones that a user would send, and invalid ones that differ in one thing."""
