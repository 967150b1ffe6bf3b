"""Connecting gitmem to the user's tools, and taking it out again."""
