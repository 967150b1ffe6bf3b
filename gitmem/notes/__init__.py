"""Memories in and out: Markdown notes, other tools' data and gitmem's own exports."""
