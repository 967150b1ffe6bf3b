"""Puts stale and touched memories to a reader, and records the answers."""
