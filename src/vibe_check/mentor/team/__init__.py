"""What a team shares: the server's side in `commons`, and a member's in the rest."""
