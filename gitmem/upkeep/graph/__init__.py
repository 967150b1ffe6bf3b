"""How memories stand to each other: typed edges, and chains of replacements."""
