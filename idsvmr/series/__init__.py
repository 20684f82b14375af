"""Rows that arrive in order of time."""
