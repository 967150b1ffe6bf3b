"""Git hooks and agent hooks: their installer, and an entry point that imports little."""

import sys

GIT_HOOKS = ("pre-commit", "pre-push", "post-checkout", "post-merge", "post-rewrite")

# The one exit status that stops a git command. Python's own failures exit 1 or 2, and the shell's 126 or 127.
REFUSED = 3


def say(*texts: str) -> None:
    """Tell the person. Stdout belongs to the client, or to the user's command."""
    for text in texts:
        from gitmem.util.text import printable

        print(f"gitmem: {printable(text)}", file=sys.stderr)
