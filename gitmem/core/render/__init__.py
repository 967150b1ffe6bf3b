"""Memories as text, for the command line, the MCP server and the hooks."""
