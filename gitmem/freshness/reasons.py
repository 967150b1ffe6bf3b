"""Says what changed and where, in words that a person can act on."""

from gitmem.freshness.regions import Place
from gitmem.store.links import Link

_WHAT = {
    "nearby": "{subject} changed, but not the statements this rests on",
    "evidence": "{subject} changed",
    "addition": "{subject} gained code that bears on this",
    "order": "the order of statements in {subject} changed",
    "renamed": "{subject} is now {now}",
    "unreadable": "{subject} cannot be found, because the file no longer parses",
    "gone": "{subject} is gone",
    "file": "{path} changed",
}


def describe(link: Link, place: Place) -> str | None:
    """None if there is nothing to say: the evidence is the same, and where it was."""
    finding, moved = place.finding, place.path != link.path
    if finding.state == "fresh":
        return (
            f"moved to {_name(place.path, finding.symbol_now)}"
            if moved or finding.change == "moved"
            else None
        )
    if place.blob is None:
        return f"{link.path} is gone"
    if finding.change == "file" and finding.state == "touched":
        return f"{place.path} changed, but not the part this seems to rest on"
    what = _WHAT[finding.change].format(
        subject=_subject(link, place), path=place.path, now=finding.symbol_now
    )
    return f"{what} (moved from {link.path})" if moved else what


def _subject(link: Link, place: Place) -> str:
    finding = place.finding
    subject = _name(place.path, finding.symbol)
    if finding.lines and not finding.symbol and (link.lines or finding.lines[0] > 1):
        first, last = finding.lines
        subject += f":{first}" if first == last else f":{first}-{last}"
    if finding.change == "gone" and (finding.symbol_now or not finding.symbol):
        return f"its evidence in {subject}"  # What held it is still there.
    return subject


def _name(path: str, symbol: str) -> str:
    return f"{path}::{symbol}" if symbol else path


def blame(reason: str, cause: str) -> str:
    """`cause` is a commit, or a kind of edit."""
    for state, event in ((" is gone", " was removed"), (" is now ", " became ")):
        reason = reason.replace(state, event, 1)
    return f"{reason} in {cause}"


def not_here(link: Link, branch: str | None) -> str:
    origin = f", saved on {branch[:60]}," if branch else ""
    return f"its version of {link.path}{origin} has not reached this checkout"
