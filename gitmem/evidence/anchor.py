"""An anchor in its stored form, and what became of it. Reading either imports no parser.

It holds names of symbols and short digests, never the content of a file. docs/internals/anchors.md describes
every field. Fields are stored by position, so their order must not change.
"""

import re
from typing import Any, Literal, NamedTuple

VERSION = 1
MAX_REGIONS = 4
MAX_FINGERPRINTS = 12
MAX_MARKS = 160
MAX_DIGIT = 9  # A fingerprint stores each of its numbers as one digit.
ALL_TENTHS = 10
_MAX_SYMBOL_CHARACTERS = 1000

# A fingerprint's role: what its statement is to the text.
SUBJECT = "s"  # It sets the thing that the text names, so any change to it matters.
KEY = "k"  # It holds a value that the text names, or matches the text best.
MENTION = "m"  # It uses an identifier that the text names.
LIST = "l"  # The text spells out its entries, so one more is a change.
SUPPORT = "c"  # It shares words with the text, or decides whether such a statement runs.

# A region's flags.
RUN = "r"  # It is a run of statements inside the symbol, not the whole symbol.
GUESS = "g"  # It was found from prose alone, so it cannot vouch for the rest of the file.
COMMENTS = "c"  # Comments are part of it.
ORDERED = "o"  # The text speaks of order.
NAMED = "n"  # The text names the symbol.
OWNER_NAMED = "w"  # The text names what the symbol belongs to.
LIMIT = "x"  # The text says what the code lacks or gets wrong, which new code may put right.
SETTING = "d"  # It is data, whose file is part of its meaning.
PLACE = "p"  # The text only says where this value lives.
WHOLE = "a"  # Nothing in it matched the text, so all of it is the evidence.

_FINGERPRINT = re.compile(
    r"([skmlc])([1-9])([1-9])([\w-]{4})([\w-]{2})([\w-]{2})([\w-]{2})(\d)((?:\.[\w-]{0,60}){4})", re.ASCII
)

State = Literal["fresh", "touched", "stale"]
ChangeKind = Literal[
    "none",
    "moved",  # The same code under another name or owner.
    "file",  # The file changed, and no region can vouch for the text.
    "nearby",  # The region changed around the evidence.
    "evidence",
    "addition",  # New code bears on what the text says.
    "order",
    "renamed",  # The text uses a name that the symbol no longer has.
    "gone",
    "unreadable",  # The file no longer parses.
]
SEVERITY: dict[str, int] = {"fresh": 0, "touched": 1, "stale": 2}


def full_name(symbol: tuple[str, ...], member: str) -> str:
    return ".".join((*symbol, member) if member else symbol)


class Fingerprint(NamedTuple):
    """One statement of evidence."""

    role: str
    weight: int
    copies: int  # How many statements looked like it, itself included. All of them must remain.
    digest: str
    owner: str
    first_token: str  # An edited statement is recognised by it.
    sorted_tokens: str
    guards: int  # How many conditions it runs under.
    exact: str  # The rest are packed digests: identifiers and values that the text names,
    words: str  # words that it shares with the text,
    values: str  # its literals and operators,
    names: str  # and its other identifiers, local variables aside.

    def encode(self) -> str:
        return "".join(map(str, self[:8])) + "." + ".".join(self[8:])


class Region(NamedTuple):
    symbol: tuple[str, ...]  # Empty for the file's top level.
    flags: str
    lines: tuple[int, int]  # Where it was. For people, and to choose between equal candidates.
    size: int
    digest: str
    copies: int
    unexplained: int  # Tenths of the text that nothing in the region accounts for.
    marks: str  # Two characters for each statement, if there are few enough.
    denied: str  # Words that the text denies and the region lacked.
    unseen: str  # Other words of the text that it lacked, in its comments too.
    seen: str  # Words of the text that it had.
    vocabulary: str  # Two characters for each of its names and values, if there are few enough.
    conditions: int
    look_alikes: str  # Other symbols of the file, which must not be taken for this one after a move.
    fingerprints: tuple[Fingerprint, ...]
    member: str = ""  # The name of the definition that this run is, as in `App.#route`. Stored apart.
    untyped: str = (
        ""  # Its digest without the annotations that the text does not name, if that differs. Stored apart.
    )

    @property
    def label(self) -> str:
        return full_name(self.symbol, self.member)

    def to_json(self) -> list[Any]:
        fingerprints = " ".join(fingerprint.encode() for fingerprint in self.fingerprints)
        return [list(self.symbol), self.flags, list(self.lines), *self[3:-3], fingerprints]


class Anchor(NamedTuple):
    file: str  # A digest of all the file's tokens.
    regions: tuple[Region, ...]
    denied: str = ""  # For a bare path, words that the text denies and the whole file lacked.
    notebook: bool = False  # The regions are in the cells of a notebook.
    quote: dict[str, Any] | None = None  # The blocks of a note that an imported memory was made from.

    def to_json(self) -> dict[str, Any]:
        regions = [region.to_json() for region in self.regions]
        stored = {"v": VERSION, "file": self.file, "regions": regions, "denied": self.denied}
        if any(region.member for region in self.regions):
            stored["members"] = [region.member for region in self.regions]
        if any(region.untyped for region in self.regions):
            stored["untyped"] = [region.untyped for region in self.regions]
        return {"notebook": stored} if self.notebook else stored


class Finding(NamedTuple):
    """The verdict on one region."""

    state: State
    change: ChangeKind
    symbol: str = ""
    symbol_now: str = ""
    lines: tuple[int, int] | None = None  # Where the region is now.
    changed_share: float = 0.0  # Of the evidence. Chooses between places that the region may have moved to.


def parse_anchor(stored: object) -> Anchor | None:
    """Read an anchor that anyone may have written; None if it is malformed or from another version."""
    if isinstance(stored, dict) and "notebook" in stored:
        return _parse_version_1(stored["notebook"], notebook=True)
    anchor = _parse_version_1(stored, notebook=False)
    match stored:
        case {"quote": {"own": [_, *_] as own, "context": list(context)} as quote} if anchor:
            if all(isinstance(digest, str) for digest in (*own, *context)):
                return anchor._replace(quote=dict(quote))
    return anchor


def without_fingerprints(stored: dict[str, Any] | None) -> dict[str, Any] | None:
    """The stored anchor, less the fields that count only once a region's digest has changed."""
    if stored is None or "notebook" in stored or "quote" in stored:
        return None
    regions = stored.get("regions")
    if not isinstance(regions, list):
        return None
    return stored | {"regions": list(map(_bare_region, regions)), "untyped": None}


def _bare_region(stored: object) -> object:
    match stored:
        case [symbol, flags, lines, size, digest, copies, _, marks, _, _, _, _, _, look_alikes, _]:
            return [symbol, flags, lines, size, digest, copies, 0, marks, "", "", "", "", 0, look_alikes, ""]
    return stored


def _parse_version_1(stored: object, *, notebook: bool) -> Anchor | None:
    match stored:
        case {"v": 1, "file": str(file), "regions": list(entries), "denied": str(denied), **others}:
            none = [""] * len(entries)
            members, untyped = others.get("members", none), others.get("untyped") or none
            if isinstance(members, list) and isinstance(untyped, list) and 0 < len(entries) <= MAX_REGIONS:
                regions = tuple(filter(None, map(_parse_region, entries, members, untyped)))
                return Anchor(file, regions, denied, notebook) if len(regions) == len(entries) else None
    return None


def _parse_region(stored: object, member: object, untyped: object) -> Region | None:
    match stored:
        case [
            list(symbol), str(flags), [int(first), int(last)], int(), str(), int(), int(),
            str(), str(), str(), str(), str(), int(), str(), str(encoded),
        ]:  # fmt: skip
            items = encoded.split()
            fingerprints = tuple(filter(None, map(_parse_fingerprint, items[:MAX_FINGERPRINTS])))
            region = Region._make(
                (tuple(symbol), flags, (first, last), *stored[3:-1], fingerprints, member, untyped)
            )
            if len(fingerprints) == len(items) and _is_in_bounds(region):
                return region
    return None


def _parse_fingerprint(encoded: str) -> Fingerprint | None:
    m = _FINGERPRINT.fullmatch(encoded)
    if m is None:
        return None
    return Fingerprint(m[1], int(m[2]), int(m[3]), m[4], m[5], m[6], m[7], int(m[8]), *m[9][1:].split("."))


def _is_in_bounds(region: Region) -> bool:
    names = (*region.symbol, region.member, region.untyped)
    packed = (region.marks, region.denied, region.unseen, region.seen, region.vocabulary, region.look_alikes)
    return (
        all(isinstance(part, str) and part.isprintable() for part in names)
        and sum(map(len, names)) <= _MAX_SYMBOL_CHARACTERS
        and 0 < region.lines[0] <= region.lines[1]
        and region.size >= 0
        and region.copies > 0
        and 0 <= region.unexplained <= ALL_TENTHS
        and max(map(len, packed)) <= 2 * MAX_MARKS
    )
