"""The list of this user's repositories."""
