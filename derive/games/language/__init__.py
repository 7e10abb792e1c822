"""Game files: reading a few untrusted lines of TOML, and compiling them to a ``Game``."""
