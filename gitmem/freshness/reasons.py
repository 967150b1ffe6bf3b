"""Says what changed and where, in words that a person can act on."""

from gitmem.freshness.regions import Location, is_missing
from gitmem.store.links import Link

_WHAT = {
    "nearby": "{subject} changed, but not the statements this rests on",
    "evidence": "{subject} changed",
    "addition": "{subject} gained code that bears on this",
    "order": "the order of statements in {subject} changed",
    "renamed": "{subject} is now {now}",
    "unreadable": "{subject} cannot be found, because the file no longer parses",
    "gone": "{subject} is gone",
    "file": "{subject} changed",
}


def describe(link: Link, place: Location) -> str | None:
    """None if there is nothing to say: the evidence is the same, and where it was."""
    finding, moved = place.finding, place.path != link.path
    if finding.state == "fresh":
        return (
            f"moved to {_name(place.path, finding.symbol_now)}"
            if moved or finding.change == "moved"
            else None
        )
    if place.unread and is_missing(place):
        return f"{place.path} changed, and the files that its code may have moved to cannot be read here"
    if place.unread:
        return f"{place.path} changed, and cannot be read here: it is not fetched, or is encrypted"
    if finding.change == "file" and finding.state == "touched":
        return f"{place.path} changed, but not the part this seems to rest on"
    subject = _subject(link, place) if place.blob and finding.change != "file" else place.path
    if moved:
        subject += f" (moved from {link.path})"
    return _WHAT[finding.change].format(subject=subject, now=finding.symbol_now)


def _subject(link: Link, place: Location) -> str:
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
