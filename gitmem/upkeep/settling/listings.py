"""Code then and now as rows of a diff, how much a reader needs each, and the choice of those that fit. Pure."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from pygit2 import Patch

from gitmem.core.secrets import find_secret
from gitmem.evidence.named_terms import Terms, token_keys, weigh
from gitmem.util.text import counted, one_line

_COMMENT = re.compile(r"\s*(?:#(?:[ :]|$)|//|/\*|\*(?:[ /]|$))")
_ROW_CHARACTERS = 240
_SHORTER_THAN_A_GAP = 40  # characters, give or take
_EVERY_LINE = 1_000_000  # of context

_ANY_ROW = 0.5
_CHANGED = {"+": 1.4, "-": 0.9, " ": 0.0}
_GONE_SHARE = 0.7  # The code as it is now decides.
_HALVING_RANK = 40  # A listing's row of this rank counts half.
_GONE_HALVING_RANK = 10  # The same among its removed rows.
_COMMENT_SHARE = 0.4
# By distance. A condition's effect follows it.
_NEIGHBOUR_SHARES = {-2: 0.25, -1: 0.5, 0: 1, 1: 0.7, 2: 0.55, 3: 0.4, 4: 0.25}


class DiffRow(NamedTuple):
    sign: str  # "-" if the line is gone, "+" if it is new, or else " "
    text: str  # without its indentation
    indent: int
    line: int  # in the code now; for a line that is gone, that of the one before it
    is_comment: bool


class Listing(NamedTuple):
    heading: str
    rows: list[DiffRow]
    scores: list[float]  # the higher, the more a reader needs that row


def diff_rows(then: str, now: str, first_line: int = 1) -> list[DiffRow]:
    """Every line of both, but for blank ones. A line that was only indented anew counts as the same."""
    old, new = then.split("\n"), now.split("\n")
    flat_old, flat_new = ("".join(f"{line.strip()}\n" for line in side).encode() for side in (old, new))
    hunks = Patch.create_from(flat_old, flat_new, context_lines=_EVERY_LINE).hunks
    changes = [(line.origin, line.old_lineno, line.new_lineno) for hunk in hunks for line in hunk.lines]
    old_comments, new_comments = _comments(old), _comments(new)
    rows, place = [], 1
    for sign, old_place, new_place in changes or [(" ", n, n) for n in range(1, len(new) + 1)]:
        place = max(place, new_place)
        lines, comments, at = (
            (old, old_comments, old_place - 1) if sign == "-" else (new, new_comments, new_place - 1)
        )
        text = lines[at].expandtabs(4)
        if text.strip():
            indent = len(text) - len(text.lstrip())
            rows.append(DiffRow(sign, text.strip(), indent, first_line + place - 1, comments[at]))
    return rows


def _comments(lines: list[str]) -> list[bool]:
    """Which lines look like comments or docstrings. A wrong guess only changes a row's rank."""
    found, in_string, is_docstring = [], False, False
    for line in lines:
        if not in_string:
            is_docstring = line.lstrip().startswith('"""')
        found.append(is_docstring or bool(_COMMENT.match(line)))
        in_string ^= line.count('"""') == 1
    return found


def fitted(listings: Sequence[Listing], room: int) -> list[str]:
    """The lines of these listings, with as many of the best rows as fit. Each gap is marked."""
    places = [(which, at) for which, listing in enumerate(listings) for at in range(len(listing.rows))]
    places.sort(key=lambda place: -listings[place[0]].scores[place[1]])
    # No row is shorter than two characters.
    best = [(which, at) for which, at in places[: room // 2] if listings[which].scores[at] > 0]

    def lines(count: int) -> list[str]:
        return [
            line
            for index, listing in enumerate(listings)
            for line in _lines(listing, {at for which, at in best[:count] if which == index})
        ]

    too_many = bisect_left(range(len(best) + 1), True, key=lambda count: len("\n".join(lines(count))) > room)
    return lines(max(too_many - 1, 0))


def _lines(listing: Listing, chosen: Collection[int]) -> list[str]:
    """Every line starts with a sign or a mark of ours, so code cannot pass for anything else."""
    if not chosen:
        return []
    indents = sorted({listing.rows[at].indent for at in chosen})
    lines = [f"@ {listing.heading}"]
    for shown, places in groupby(range(len(listing.rows)), key=chosen.__contains__):
        rows = [listing.rows[at] for at in places]
        if shown or sum(len(row.text) + 2 for row in rows) < _SHORTER_THAN_A_GAP:
            lines += [row.sign + " " * bisect_left(indents, row.indent) + _safe(row.text) for row in rows]
        else:
            lines.append(_gap(rows))
    return lines


@lru_cache(maxsize=4096)
def _safe(text: str) -> str:
    if find_secret(text[: 2 * _ROW_CHARACTERS]):
        return "(left out: it looks like a secret)"
    return one_line(text[: 2 * _ROW_CHARACTERS], _ROW_CHARACTERS)


def _gap(rows: list[DiffRow]) -> str:
    changed = sum(row.sign != " " for row in rows)
    return f"… {counted(len(rows), 'line')}" + (f", {changed} changed" if changed else "")


def _matches(terms: Terms, rows: Sequence[DiffRow]) -> list[float]:
    """How much of the text each row holds. A word counts for less the more rows have it."""
    keys = [token_keys(row.text) & terms.keys for row in rows]
    counts = Counter(key for held in keys for key in held)
    weights = weigh(terms, frozenset(counts))
    return [sum(weights.get(key, 0) / counts[key] ** 0.5 for key in held) for held in keys]


def coverage(terms: Terms, lines: Iterable[str]) -> float:
    """How much of the text these lines hold together."""
    held = terms.keys & frozenset().union(*map(token_keys, lines))
    return sum(weigh(terms, held).values()) if held else 0


def scores_of(terms: Terms, rows: Sequence[DiffRow]) -> list[float]:
    """A row counts if it matches the text or has changed, if it is near such a row, or if it encloses one."""
    own = [
        (_ANY_ROW + match + _CHANGED[row.sign]) * _share(row)
        for match, row in zip(_matches(terms, rows), rows, strict=True)
    ]
    found = [
        max(own[at - by] * part for by, part in _NEIGHBOUR_SHARES.items() if 0 <= at - by < len(rows))
        for at in range(len(rows))
    ]
    _raise_headers(rows, found)
    _taper(found, [at for at, row in enumerate(rows) if row.sign == "-"], _GONE_HALVING_RANK)
    _taper(found, range(len(rows)), _HALVING_RANK)
    return found


def _share(row: DiffRow) -> float:
    return (_GONE_SHARE if row.sign == "-" else 1) * (_COMMENT_SHARE if row.is_comment else 1)


def _taper(found: list[float], places: Iterable[int], halving_rank: int) -> None:
    """Each further row tells less, so a long body leaves room for other code."""
    for rank, at in enumerate(sorted(places, key=lambda at: -found[at])):
        found[at] /= 1 + rank / halving_rank


def _raise_headers(rows: Sequence[DiffRow], found: list[float]) -> None:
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
