"""Judging published figures."""
