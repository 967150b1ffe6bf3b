"""Scores each row of code by how much a reader needs it to judge a text. Pure."""

from collections import Counter
from collections.abc import Iterable, Sequence

from gitmem.evidence.named_terms import Terms, token_keys, weigh
from gitmem.upkeep.settling.listings import Row

_GOOD_MATCH = 0.4  # of the best one
_REACH = 32  # rows
_CHANGED = {"+": 0.9, "-": 0.4, " ": 0.0}
_GONE_SHARE = 0.7  # The code as it is now decides.
_HALVING_RANK = 40  # A listing's row of this rank counts half.
_GONE_HALVING_RANK = 10  # The same among its removed rows.
_COMMENT_SHARE = 0.4
_NEIGHBOUR_SHARES = {-2: 0.25, -1: 0.5, 1: 0.7, 2: 0.55, 3: 0.4, 4: 0.25}  # A condition's effect follows it.


def matches(terms: Terms, rows: Sequence[Row]) -> list[float]:
    """How much of the text each row holds. A word counts for less the more rows have it."""
    keys = [token_keys(row.text) & terms.keys for row in rows]
    counts = Counter(key for held in keys for key in held)
    weights = weigh(terms, frozenset(counts))
    return [sum(weights.get(key, 0) / counts[key] ** 0.5 for key in held) for held in keys]


def coverage(terms: Terms, lines: Iterable[str]) -> float:
    """How much of the text these lines hold together."""
    held = terms.keys & frozenset().union(*map(token_keys, lines))
    return sum(weigh(terms, held).values()) if held else 0


def scores(terms: Terms, rows: Sequence[Row]) -> list[float]:
    """A row counts if it matches the text or has changed, if it is near such a row, or if it encloses one."""
    shares = [_share(row) for row in rows]
    own = [match * share for match, share in zip(matches(terms, rows), shares, strict=True)]
    closeness, found = _closeness(rows, own), []
    for at, row in enumerate(rows):
        near = [own[at - by] * part for by, part in _NEIGHBOUR_SHARES.items() if 0 <= at - by < len(rows)]
        found.append(max([own[at], *near]) + (closeness[at] + _CHANGED[row.sign]) * shares[at])
    _raise_headers(rows, found)
    _taper(found, [at for at, row in enumerate(rows) if row.sign == "-"], _GONE_HALVING_RANK)
    _taper(found, range(len(rows)), _HALVING_RANK)
    return found


def _taper(found: list[float], places: Iterable[int], halving_rank: int) -> None:
    """Each further row tells less, so a long body leaves room for other code."""
    for rank, at in enumerate(sorted(places, key=lambda at: -found[at])):
        found[at] /= 1 + rank / halving_rank


def _closeness(rows: Sequence[Row], own: list[float]) -> list[float]:
    """From 1, for a row that changed or is among the best matches, down to 0 far from any such row."""
    least = _GOOD_MATCH * max(own, default=0)
    found = [float(row.sign != " " or match >= least) for row, match in zip(rows, own, strict=True)]
    for at in range(1, len(rows)):
        found[at] = max(found[at], found[at - 1] - 1 / _REACH)
    for at in reversed(range(len(rows) - 1)):
        found[at] = max(found[at], found[at + 1] - 1 / _REACH)
    return found


def _share(row: Row) -> float:
    return (_GONE_SHARE if row.sign == "-" else 1) * (_COMMENT_SHARE if row.is_comment else 1)


def _raise_headers(rows: Sequence[Row], found: list[float]) -> None:
    """A statement misleads without the conditions and the function that it stands in."""
    headers: list[int] = []
    for at, row in enumerate(rows):
        if row.sign == "-" or row.is_comment:
            continue
        while headers and rows[headers[-1]].indent >= row.indent:
            headers.pop()
        for header in headers:
            found[header] = max(found[header], found[at])
        headers.append(at)
