"""A model that reviews a live session in the background."""
