"""What each coding client needs: its config files, and the dialect of its hooks."""
