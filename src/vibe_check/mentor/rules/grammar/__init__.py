"""From the words of a rule to its checks."""
