"""Path patterns as rule files write them: `*.py`, `src/**/*.{ts,tsx}`, `docs/`."""

import re
from fnmatch import fnmatchcase

_MOST_ALTERNATIVES = 256
# Brackets list characters in `*.[ch]`, `v[0-9]` and `[Bb]in`. Otherwise they are part of a name, as in `[id]`.
_PATTERN = re.compile(r"(?i)[*?]|\[(?:\w-\w)+\]|\[(\w)\1\]")


def matches(glob: str, path: str) -> bool:
    """As in .gitignore: a pattern with no inner slash fits at any depth, and a folder covers its files."""
    return any(_matches(pattern, path.split("/")) for pattern in _alternatives(glob))


def _alternatives(glob: str) -> list[str]:
    patterns = [glob]
    for pattern in patterns:
        group = re.search(r"\{([^{}]*)\}", pattern)
        if group and len(patterns) < _MOST_ALTERNATIVES:
            patterns += [
                pattern[: group.start()] + one + pattern[group.end() :] for one in group[1].split(",")
            ]
    return patterns


def _matches(pattern: str, names: list[str]) -> bool:
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    if "/" not in pattern.rstrip("/"):
        parts.insert(0, "**")
    # How many names the parts so far can have used up. Sets, so that no pattern backtracks for long.
    reached = {0}
    for part in parts:
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(part, names[at])}
    return bool(reached)


def _fits(part: str, name: str) -> bool:
    return name == part or (bool(_PATTERN.search(part)) and fnmatchcase(name, part))
