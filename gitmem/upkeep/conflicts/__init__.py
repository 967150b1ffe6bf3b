"""Concurrent changes, contradictions and duplicates."""
