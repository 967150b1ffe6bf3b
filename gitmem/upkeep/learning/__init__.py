"""Lessons from past sessions, history and documents: cases for a model, whose answers become proposals."""
