"""The store in numbers, and how well recall does on it."""
