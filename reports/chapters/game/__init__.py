"""What the chapters on a user's own game share, whichever solver answers it."""
