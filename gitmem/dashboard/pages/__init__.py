"""The pages, each with the actions that start there."""
