"""A report on disk: results.json, the output folder, and verifying both."""
