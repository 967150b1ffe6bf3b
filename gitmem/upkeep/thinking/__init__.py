"""Proposals from a model, and the inbox where they wait."""
