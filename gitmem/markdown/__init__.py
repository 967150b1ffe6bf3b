"""Reads notes and rule files as facts. Import, freshness and approval must all read them alike."""
