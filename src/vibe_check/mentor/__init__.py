"""Is this agent about to go wrong?"""
