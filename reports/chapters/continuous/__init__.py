"""The chapter on a game file whose draws are continuous."""
