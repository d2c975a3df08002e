"""Errors, progress, workers and users' files."""
