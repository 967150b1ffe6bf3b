"""All that waits for a person: one queue, its decisions, and their undo."""
