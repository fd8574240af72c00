"""Reading what people and agents write: sentences, negation, and what the user asked for."""
