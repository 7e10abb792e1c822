"""Any chapter's game at many settings of its parameters."""
