"""The rules that need the source. Those that read only a tool's listing are in `audit.listing`."""
