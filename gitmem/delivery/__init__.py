"""Chooses what reaches an agent unasked."""
