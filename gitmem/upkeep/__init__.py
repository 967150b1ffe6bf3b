"""What keeps the store true: the inbox, settling, learning, conflicts and the graph."""
