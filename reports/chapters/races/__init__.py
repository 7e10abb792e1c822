"""The chapter on a race to a target."""
