"""Decide whether the changes to a region reach the statements that a text rests on."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.evidence.anchor import LIMIT, LIST, MENTION, ORDERED, RUN, SUBJECT, SUPPORT, WHOLE, Print, Region
from gitmem.evidence.fingerprints import CLOSE, Facets, count_conditions, distance, pack, unpack
from gitmem.evidence.locating import line_span, window
from gitmem.evidence.named_terms import CONSTANTS
from gitmem.evidence.verdict import Change, Finding

_BROKEN = 0.6  # A statement that the text names no longer counts from this distance on.
# The share of the evidence that may change. The less of a text the code spells out, the less it is.
_TOLERANCE = 0.5
_TOLERANCE_PER_VAGUENESS = 0.035
_VAGUE = 6  # Tenths of a text that the code does not spell out.
_COMMONPLACE = {
    *(pack([f"={word}"], 3) for word in CONSTANTS),
    *(pack([spelling], 2) for word in CONSTANTS for spelling in (word, word.title())),
}


class _Match(NamedTuple):
    old: Print
    distance: float
    at: int


def assess(region: Region, scope: Sequence[Facets]) -> Finding:
    """The verdict on a region that is known to have changed. `scope` is the symbol that holds it."""
    marks = Counter(unpack(region.marks, 2))
    matches = [_match(old, scope, marks) for old in region.prints]
    now = scope
    if RUN in region.flags:
        best = min(matches, key=lambda m: (m.distance, m.old.rivals, -m.old.weight))
        near = best.at if best.distance < 1 else _likeliest(region, scope)
        if near is None:
            return Finding("stale", "gone", damage=1)
        now = window(region, scope, near)
    added = [facets for facets in now if marks and facets.digest[:2] not in marks]
    damage = sum(m.old.weight * m.distance for m in matches) / sum(m.old.weight for m in matches)
    broken = {m.old.role for m in matches if m.distance >= _BROKEN} - {SUPPORT}
    worn = bool(broken) or damage >= _TOLERANCE - _TOLERANCE_PER_VAGUENESS * region.vague
    intact = [m.at for m in matches if m.distance < CLOSE and m.old.rivals == 1 and m.old.weight >= 3]
    change: Change = "nearby"
    if (
        broken & {SUBJECT, LIST}
        or any(_is_missed(m, now) for m in matches)
        or (len(added) <= 2 and any(_is_altered(m.old, added) for m in matches if m.distance))
        or (worn and not _is_rewording(region, now, added, matches))
        or (WHOLE in region.flags and region.marks != "".join(facets.digest[:2] for facets in now))
    ):
        change = "evidence"
    elif _is_overruled(region, scope, added, matches) or _is_overtaken(region, now, added, damage):
        change = "addition"
    elif ORDERED in region.flags and intact != sorted(intact):
        change = "order"
    return Finding(
        "touched" if change == "nearby" else "stale",
        change,
        lines=line_span([facets.statement for facets in now]),
        damage=round(damage, 2),
    )


def _likeliest(region: Region, scope: Sequence[Facets]) -> int | None:
    """Where a run is whose evidence has all changed: at the rarest of its words, if any are left."""
    wanted = {*unpack(region.seen, 3), *unpack(region.vocabulary, 2)} - _COMMONPLACE
    shared = [wanted & (facets.key_digests | facets.vocabulary) for facets in scope]
    spread = Counter(word for words in shared for word in words)
    scores = [sum(1 / spread[word] for word in sorted(words)) for words in shared]
    return scores.index(max(scores)) if max(scores) >= 1 else None


def _is_missed(match: _Match, now: Sequence[Facets]) -> bool:
    """Whether a statement is gone, and with it the region's last use of a word of the text."""
    words = set(unpack(match.old.exact + match.old.words, 3))
    gone = match.distance == 1 and match.old.weight >= 4
    return gone and bool(words.difference(*(facets.key_digests for facets in now)))


def _is_altered(old: Print, added: list[Facets]) -> bool:
    """Whether a small edit took a value or a part from a statement, and put no new name in its place."""
    if old.role == MENTION or old.weight < 4:
        return False
    names = set(unpack(old.names, 2))
    if names.union(unpack(old.values, 2)) <= {word for facets in added for word in facets.vocabulary}:
        return False
    return any(
        facets.code
        and facets.owner == old.owner
        and names.issuperset(unpack(facets.names, 2))
        and facets.opening == old.opening
        for facets in added
    )


def _is_rewording(region: Region, now: Sequence[Facets], added: list[Facets], matches: list[_Match]) -> bool:
    """Whether rewritten code still has all that the text took from it, and no new or lost value."""
    if LIMIT in region.flags or not region.vocabulary:
        return False
    keys = {key for facets in now for key in facets.key_digests}
    values = {value for facets in now for value in unpack(facets.values, 2)}
    return keys.issuperset(unpack(region.seen, 3)) and all(
        values.issuperset(unpack(m.old.values, 2))
        and all(facets.bag != m.old.bag for facets in added)
        and (m.old.role == SUPPORT or _has_heir(m.old, region, added))
        for m in matches
        if m.old.weight >= 5 and m.distance
    )


def _has_heir(old: Print, region: Region, added: list[Facets]) -> bool:
    """Whether a new statement holds what the text names in the old one, and brings no value of its own."""
    known = set(unpack(region.vocabulary, 2))
    return any(
        facets.owner == old.owner
        and facets.key_digests.issuperset(unpack(old.exact or old.words, 3))
        # Beside a value that the text names, a new name may be a new unit.
        and known.issuperset(facets.vocabulary if old.exact and old.values else unpack(facets.values, 2))
        for facets in added
    )


def _is_overruled(
    region: Region, scope: Sequence[Facets], added: list[Facets], matches: list[_Match]
) -> bool:
    """Whether a constant is now set a second time, or what "always" happened is now under a condition."""
    head, roles = scope[0].statement, {m.old.role for m in matches}
    if SUBJECT in roles and RUN not in region.flags and region.size == 1:
        return any(facets.statement.name and facets.statement.path == head.path for facets in added)
    return LIMIT in region.flags and any(
        m.old.role != SUPPORT and m.distance < CLOSE and m.old.guard < scope[m.at].guard for m in matches
    )


def _is_overtaken(region: Region, now: Sequence[Facets], added: list[Facets], damage: float) -> bool:
    """Whether new code may have made the text false, although the old evidence still stands."""
    arrived = {key for facets in added for key in facets.key_digests}
    if arrived.intersection(unpack(region.denied, 3)):
        return True
    # A text that spells its code out is about those statements, and is safe from what happens around them.
    if region.vague < _VAGUE or any(found.role == SUBJECT and found.exact for found in region.prints):
        return False
    if arrived.intersection(unpack(region.unseen, 3)) and (LIMIT in region.flags or damage):
        return True
    return LIMIT in region.flags and sum(count_conditions(f.statement) for f in now) > region.conditions


def _match(old: Print, scope: Sequence[Facets], marks: Counter[str]) -> _Match:
    """The statement that the fingerprinted one most likely became."""
    ranked = sorted(
        (distance(old, facets), at)
        for at, facets in enumerate(scope)
        # A statement that was there before is no witness for another that has changed.
        if old.role in (MENTION, LIST) or facets.digest == old.digest or facets.digest[:2] not in marks
    )
    far, at = ranked[old.rivals - 1] if old.rivals <= len(ranked) else (1.0, 0)
    return _Match(old, far, at)
