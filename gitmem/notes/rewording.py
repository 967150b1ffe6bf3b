"""Tells which new text of a note is a rewording of which old one. Pure."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

_COLON = re.compile(r":\s")
# The share of their words that two texts have in common. More is asked unless the old one stood right there.
_ALIKE_IN_PLACE, _ALIKE_OTHERWISE = 0.5, 0.7


def rewordings(old: Sequence[tuple[str, bool]], new: Sequence[str]) -> dict[int, int]:
    """For the place of an old text, that of its new one. Each old text has a flag: it is tied to this note."""
    scores = [
        (-_likeness(text, other), one, two)
        for one, (text, _) in enumerate(old)
        for two, other in enumerate(new)
    ]
    pairs: dict[int, int] = {}
    free = dict(enumerate(new))
    for score, one, two in sorted(scores):
        if (
            -score >= (_ALIKE_IN_PLACE if old[one][1] else _ALIKE_OTHERWISE)
            and one not in pairs
            and two in free
        ):
            pairs[one] = two
            del free[two]
    left = {one: text for one, (text, in_place) in enumerate(old) if in_place and one not in pairs}
    return pairs | _only_changes(left, free)


def _only_changes(old: dict[int, str], new: dict[int, str]) -> dict[int, int]:
    """A text that was written anew is known only as the one change under its heading."""
    lost, gained = Counter(map(_heading, old.values())), Counter(map(_heading, new.values()))
    under = {_heading(text): place for place, text in new.items()}
    headings = {place: _heading(text) for place, text in old.items()}
    return {place: under[name] for place, name in headings.items() if lost[name] == gained[name] == 1}


def _heading(text: str) -> str:
    heading, *rest = _COLON.split(text, maxsplit=1)
    return heading if rest else ""


def _likeness(one: str, other: str) -> float:
    """Neighbours share their headings and their introduction, so those do not count."""
    these, those = _COLON.split(one), _COLON.split(other)
    start = 1 if len(these) > 1 and len(those) > 1 else 0
    while start < min(len(these), len(those)) - 1 and these[start] == those[start]:
        start += 1
    return _overlap(" ".join(these[start:]), " ".join(those[start:]))


def _overlap(one: str, other: str) -> float:
    these, those = _words(one), _words(other)
    return 2 * len(these & those) / (len(these) + len(those) or 1)


@lru_cache(maxsize=2**12)
def _words(text: str) -> frozenset[str]:
    """In scripts without spaces, each character counts as a word."""
    return frozenset(re.findall(r"[^\W\u3040-\u9fff]+|\w", text.lower()))
