"""Plumbing that is not particular to gitmem."""
