"""Rewrites docs/commands.md."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])
    from promises import reference

    reference.PAGE.write_text(reference.page(), encoding="utf-8", newline="\n")
