"""The chapter on a user's game. ``finite``, ``continuous`` and ``race`` hold only what differs."""
