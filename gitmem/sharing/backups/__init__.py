"""Backups of the stores, as git bundles."""
