"""Browsing by tag, and labelling."""
