"""Find the tools, and describe each in the same terms whatever its language."""
