"""Speed and memory beside each baseline, in one run. Start it with ``make bench``."""
