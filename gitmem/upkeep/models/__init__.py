"""The one way to ask a model, and to read what it answers."""
