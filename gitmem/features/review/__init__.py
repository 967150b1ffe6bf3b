"""Review in pull requests: what `sync` proposes in AGENTS.md, and what flows back once that lands."""
