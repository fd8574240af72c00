"""Guards judge one action before it runs."""

DETECTORS = ()
