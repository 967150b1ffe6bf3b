"""A disposable SQLite copy of the stores. It is rebuilt, never migrated."""
