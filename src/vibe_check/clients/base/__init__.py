"""What every client fills in: a `Client` for its config, a `Dialect` for its hooks, and a `Transcript`."""
