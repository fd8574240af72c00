"""Read, change and try out the config files of a client."""
