"""The files of review, in both layouts: the folder `.gitmem/`, and the list in AGENTS.md."""
