"""Rules, checked against the steps of a plan."""
