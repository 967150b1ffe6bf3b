"""Decide whether the changes to a region reach the statements that a text rests on.

The first of STALE_RULES that applies makes the memory stale. If none does, it is touched.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from gitmem.evidence import anchor as flag
from gitmem.evidence.anchor import LIST, MENTION, SUBJECT, SUPPORT, ChangeKind, Finding, Fingerprint, Region
from gitmem.evidence.digests import keys_in, tokens_in
from gitmem.evidence.fingerprints import CLOSE, GONE, INTACT, distance, intact_copies, shared_keys
from gitmem.evidence.locating import position_by_words, run_around
from gitmem.evidence.scopes import line_span, marks_of
from gitmem.evidence.traits import Traits, count_conditions

_BROKEN = 0.6  # A statement that the text names no longer counts from this distance on.
# The share of the evidence that may change. The less of a text the code spells out, the less it is.
_TOLERANCE = 0.5
_TOLERANCE_PER_UNEXPLAINED_TENTH = 0.035
_MOSTLY_UNEXPLAINED = 6  # Tenths of a text.
_SMALL_EDIT = 2  # New statements.
# The weight, from 1 to 9, that a statement needs before a rule looks at it.
_WEIGHT_FOR_ORDER = 3
_WEIGHT_FOR_LOSS = 4
_WEIGHT_FOR_REWORDING = 5


class Successor(NamedTuple):
    """The statement of the scope that a fingerprinted one most likely became."""

    old: Fingerprint
    distance: float
    position: int


class Edit(NamedTuple):
    """A region as it was, and what has become of it."""

    region: Region
    scope: Sequence[Traits]  # The symbol that holds it now.
    now: Sequence[Traits]  # The region itself.
    added: list[Traits]  # Its new and edited statements.
    matches: list[Successor]
    changed_share: float


def compare(region: Region, scope: Sequence[Traits]) -> Finding:
    """The verdict on a region that is known to have changed. `scope` is the symbol that holds it."""
    marks = tokens_in(region.marks)
    matches = [_match(old, scope, marks) for old in region.fingerprints]
    now = _find_run(region, scope, matches) if flag.RUN in region.flags else scope
    if now is None:
        return Finding("stale", "gone", changed_share=1)
    added = [new for new in now if marks and new.mark not in marks]
    changed_share = sum(m.old.weight * m.distance for m in matches) / sum(m.old.weight for m in matches)
    change = _first_change(Edit(region, scope, now, added, matches, changed_share))
    return Finding(
        "touched" if change == "nearby" else "stale",
        change,
        lines=line_span([new.statement for new in now]),
        changed_share=round(changed_share, 2),
    )


def _match(old: Fingerprint, scope: Sequence[Traits], marks: frozenset[str]) -> Successor:
    intact = list(islice(intact_copies(old, scope, old.digest), old.copies))
    if len(intact) == old.copies:
        return Successor(old, INTACT, intact[-1])
    ranked = sorted(
        (distance(old, new), position)
        for position, new in enumerate(scope)
        # A statement that was there before cannot be what another one became.
        if old.role in (MENTION, LIST) or new.digest == old.digest or new.mark not in marks
    )
    if len(ranked) < old.copies:
        return Successor(old, GONE, 0)
    return Successor(old, *ranked[old.copies - 1])


def _find_run(region: Region, scope: Sequence[Traits], matches: list[Successor]) -> Sequence[Traits] | None:
    best = min(matches, key=lambda m: (m.distance, m.old.copies, -m.old.weight))
    position = best.position if best.distance < GONE else position_by_words(region, scope)
    return None if position is None else run_around(region, scope, position)


def _first_change(edit: Edit) -> ChangeKind:
    return next((change for rule, change in STALE_RULES if rule(edit)), "nearby")


def named_setting_changed(edit: Edit) -> bool:
    """The text names a constant, default or key, and it changed: "The TTL is five minutes", `ttl = 60`."""
    return SUBJECT in _broken_roles(edit)


def named_list_changed(edit: Edit) -> bool:
    """The text spells out a list, and an entry came or went: "Formats are json and xml", `"csv"`."""
    return LIST in _broken_roles(edit)


def word_is_gone(edit: Edit) -> bool:
    """A statement is gone, and with it the last use of a word of the text: "charge calls audit", no `audit`."""
    gone = (m.old for m in edit.matches if m.distance == GONE and m.old.weight >= _WEIGHT_FOR_LOSS)
    return any(shared_keys(old) - _keys_of(edit.now) for old in gone)


def statement_lost_a_part(edit: Edit) -> bool:
    """A small edit took a value or a part from a statement, and gave it no new name: `<= 0` became `< 0`."""
    if len(edit.added) > _SMALL_EDIT:
        return False
    kept = {word for new in edit.added for word in new.vocabulary}
    edited = (old for old in _changed(edit, _WEIGHT_FOR_LOSS) if old.role != MENTION)
    reduced = (old for old in edited if not tokens_in(old.names + old.values) <= kept)
    return any(_is_remainder(new, old) for old in reduced for new in edit.added)


def evidence_was_rewritten(edit: Edit) -> bool:
    """A key statement or much of the evidence changed, in more than wording: "Hashes with bcrypt", `argon2`."""
    tolerance = _TOLERANCE - _TOLERANCE_PER_UNEXPLAINED_TENTH * edit.region.unexplained
    rewritten = _broken_roles(edit) - {SUPPORT} or edit.changed_share >= tolerance
    return bool(rewritten) and not _is_rewording(edit)


def unmatched_region_changed(edit: Edit) -> bool:
    """Nothing in the region matched the text, so a change to any statement counts: "Ask Ops first"."""
    return flag.WHOLE in edit.region.flags and edit.region.marks != marks_of(edit.now)


def constant_is_set_again(edit: Edit) -> bool:
    """The constant that the text names has a second assignment: "RETRIES is 3", `RETRIES = 5` further down."""
    path = edit.scope[0].statement.path
    return _is_constant(edit) and any(new.statement.name and new.statement.path == path for new in edit.added)


def evidence_became_conditional(edit: Edit) -> bool:
    """The text allows no exception, and its statement has a new guard: "always calls audit", `if cents:`."""
    if flag.LIMIT not in edit.region.flags or _is_constant(edit):
        return False
    kept = (m for m in edit.matches if m.old.role != SUPPORT and m.distance < CLOSE)
    return any(m.old.guards < edit.scope[m.position].guards for m in kept)


def denied_word_appeared(edit: Edit) -> bool:
    """New code has a word that the text denies: "takes no lock", `lock()`."""
    return bool(keys_in(edit.region.denied) & _keys_of(edit.added))


def missing_word_appeared(edit: Edit) -> bool:
    """New code has a word of the text that the old code lacked: "crashes on empty input", `is_empty()`."""
    if not _is_mostly_unexplained(edit.region):
        return False
    at_risk = flag.LIMIT in edit.region.flags or edit.changed_share > 0
    return at_risk and bool(keys_in(edit.region.unseen) & _keys_of(edit.added))


def condition_was_added(edit: Edit) -> bool:
    """The text tells of a lack or a fault, and the code checks more: "never validates its input", a new `if`."""
    if flag.LIMIT not in edit.region.flags or not _is_mostly_unexplained(edit.region):
        return False
    return count_conditions(new.statement for new in edit.now) > edit.region.conditions


def evidence_was_reordered(edit: Edit) -> bool:
    """The text speaks of order, and its statements swapped places: "It validates before it saves"."""
    kept = (m for m in edit.matches if m.distance < CLOSE and m.old.copies == 1)
    positions = [m.position for m in kept if m.old.weight >= _WEIGHT_FOR_ORDER]
    return flag.ORDERED in edit.region.flags and positions != sorted(positions)


STALE_RULES: tuple[tuple[Callable[[Edit], bool], ChangeKind], ...] = (
    (named_setting_changed, "evidence"),
    (named_list_changed, "evidence"),
    (word_is_gone, "evidence"),
    (statement_lost_a_part, "evidence"),
    (evidence_was_rewritten, "evidence"),
    (unmatched_region_changed, "evidence"),
    (constant_is_set_again, "addition"),
    (evidence_became_conditional, "addition"),
    (denied_word_appeared, "addition"),
    (missing_word_appeared, "addition"),
    (condition_was_added, "addition"),
    (evidence_was_reordered, "order"),
)


def _broken_roles(edit: Edit) -> set[str]:
    return {m.old.role for m in edit.matches if m.distance >= _BROKEN}


def _changed(edit: Edit, least_weight: int) -> list[Fingerprint]:
    return [m.old for m in edit.matches if m.distance and m.old.weight >= least_weight]


def _keys_of(run: Sequence[Traits]) -> set[str]:
    return {key for traits in run for key in traits.key_digests}


def _is_constant(edit: Edit) -> bool:
    region = edit.region
    sets_it = any(old.role == SUBJECT for old in region.fingerprints)
    return sets_it and region.size == 1 and flag.RUN not in region.flags


def _is_mostly_unexplained(region: Region) -> bool:
    """A text that spells out its code is about those statements, whatever is added around them."""
    names_a_setting = any(old.role == SUBJECT and old.exact for old in region.fingerprints)
    return region.unexplained >= _MOSTLY_UNEXPLAINED and not names_a_setting


def _is_remainder(new: Traits, old: Fingerprint) -> bool:
    """Whether a statement of code starts as the old one did, in the same place, and has no name of its own."""
    same_start = new.owner == old.owner and new.first_token == old.first_token
    return new.code and same_start and tokens_in(new.names) <= tokens_in(old.names)


def _is_rewording(edit: Edit) -> bool:
    """Whether rewritten code still has all that the text took from it, and no new or lost value."""
    region = edit.region
    if flag.LIMIT in region.flags or not region.vocabulary or not keys_in(region.seen) <= _keys_of(edit.now):
        return False
    return all(_was_reworded(old, edit) for old in _changed(edit, _WEIGHT_FOR_REWORDING))


def _was_reworded(old: Fingerprint, edit: Edit) -> bool:
    if tokens_in(old.values).difference(*(tokens_in(new.values) for new in edit.now)):
        return False
    if any(new.sorted_tokens == old.sorted_tokens for new in edit.added):
        return False  # The same tokens in another order say something else.
    return old.role == SUPPORT or any(_takes_over(new, old, edit.region) for new in edit.added)


def _takes_over(new: Traits, old: Fingerprint, region: Region) -> bool:
    """Whether a new statement holds what the text names in the old one, and brings no value of its own."""
    # Beside a value that the text names, a new name may be a new unit.
    brought = new.vocabulary if old.exact and old.values else tokens_in(new.values)
    holds_keys = keys_in(old.exact or old.words) <= new.key_digests
    return new.owner == old.owner and holds_keys and brought <= tokens_in(region.vocabulary)
