"""The literature archive: what others published, kept apart from the project's own memories."""
