"""Review in pull requests: what `sync` proposes, and what follows once that merges."""
