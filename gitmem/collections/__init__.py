"""Records that are no memories: the archive, the lab notebook and sessions."""
