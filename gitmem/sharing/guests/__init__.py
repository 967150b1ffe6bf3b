"""Guests: read-only copies of other repositories' memories."""
