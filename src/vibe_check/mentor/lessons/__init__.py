"""What went wrong or right before, and when to bring it up."""
