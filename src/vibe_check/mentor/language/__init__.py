"""Reading what people write: sentences, negation, and the user's request."""
