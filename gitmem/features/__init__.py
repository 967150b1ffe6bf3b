"""One folder for each feature. Its functions take a Workspace, and its replies.py words their results."""
