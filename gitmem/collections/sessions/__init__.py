"""Agent sessions, their summaries and saved prompts."""
