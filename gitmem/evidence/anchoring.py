"""Make the anchor for one link of a memory: decide which regions of the file it rests on."""

import re
from difflib import get_close_matches

from gitmem.evidence.anchor import COMMENTS, GUESS, MAX_REGIONS, NAMED, WHOLE, Anchor, Region, full_name
from gitmem.evidence.digests import FILE_KEY_WIDTH, pack
from gitmem.evidence.discovery import find_blocks
from gitmem.evidence.named_terms import Terms, file_keys, read_terms, statement_keys, stems
from gitmem.evidence.notebooks import is_notebook
from gitmem.evidence.outline import (
    Lines,
    Name,
    Outline,
    Statement,
    name_parts,
    per_outline,
    without_arguments,
)
from gitmem.evidence.reading import is_text, read_cells, read_outline
from gitmem.evidence.regions import quotes, region_of_run, region_of_symbol
from gitmem.evidence.scopes import file_digest, scope_of
from gitmem.util import limits
from gitmem.util.errors import LinkError

_LONGEST_CONSTANT = 19  # statements
_QUOTING = re.compile(r"[\s`]|\br#|\.prototype\b")
_SEPARATOR = re.compile(r"::|(?<=\w)(?:#|(?=\[))")


def make_anchor(
    path: str, content: bytes, text: str, *, symbol: str | None = None, lines: Lines | None = None
) -> Anchor | None:
    """None means that the file can only be compared whole: it is binary, too large or empty."""
    terms = read_terms(text)
    cells = read_cells(content) if is_notebook(path) else None
    outline = cells or read_outline(path, content)
    if outline is None or not outline.statements:
        if symbol:
            raise _no_symbols(path, content)
        return None
    return _anchor(outline, terms, path, symbol, lines)._replace(notebook=cells is not None)


def _anchor(outline: Outline, terms: Terms, path: str, symbol: str | None, lines: Lines | None) -> Anchor:
    denied: frozenset[str] = frozenset()
    if symbol:
        regions = _cited_symbol(outline, terms, path, symbol)
    elif lines:
        regions = [region_of_run(outline, terms, _cited_lines(outline, path, *lines))]
    else:
        regions = _discovered(outline, terms)
        denied = terms.denied - file_keys(outline, False)
    constants = _constants(outline, terms, regions)[: MAX_REGIONS - len(regions)]
    regions += [region_of_symbol(outline, terms, name) for name in constants]
    return Anchor(file_digest(outline), tuple(regions), pack(denied, FILE_KEY_WIDTH))


def _no_symbols(path: str, content: bytes) -> LinkError:
    why = "has no symbols that gitmem can read"
    limit = limits.linked_bytes(path)
    if len(content) > limit:
        why = f"is larger than the limit of {limit:,} bytes"
    elif not is_text(content):
        why = "is binary, or is UTF-16 without a byte order mark"
    return LinkError(f"{path} {why}.", hint=f"Link the whole file: {path}")


def _cited_symbol(outline: Outline, terms: Terms, path: str, symbol: str) -> list[Region]:
    found = _definitions(outline, symbol)
    if len(found) > MAX_REGIONS:
        raise LinkError(
            f"{path} has {len(found)} symbols called {symbol}.",
            hint=f"Say which one, as in {path}::{full_name(*found[0])}",
        )
    if found:
        return [region_of_symbol(outline, terms, name, member=member) for name, member in found]
    parts = name_parts(symbol)
    unlisted = _unlisted_definition(outline, parts[-1]) if parts else None
    if unlisted:
        return [region_of_run(outline, terms, outline.block(unlisted))]
    raise LinkError(f"{path} defines no symbol {symbol}.", hint=_suggestion(outline, path, symbol))


def _definitions(outline: Outline, symbol: str) -> list[tuple[Name, str]]:
    """Each is a symbol, with a member's name if one is meant."""
    members = _members(outline, symbol)
    if members:
        return members
    names = outline.lookup(symbol) or outline.lookup(without_arguments(symbol).removesuffix("!"))
    # `App#route` means the method `route`, or else the private `#route`.
    return [(name, "") for name in names] or _members(outline, symbol.replace("#", ".#"))


def _members(outline: Outline, symbol: str) -> list[tuple[Name, str]]:
    wanted = _spelling(symbol)
    return [member for member in outline.members if _spelling(full_name(*member)).endswith(wanted)]


def _spelling(name: str) -> str:
    """One spelling, with a dot before each part, for `Box<T>::operator ==` and `Box.operator==()`."""
    plain = without_arguments(_QUOTING.sub("", name)).removesuffix("()")
    return "." + _SEPARATOR.sub(".", plain)


def _suggestion(outline: Outline, path: str, symbol: str) -> str:
    known = [*outline.symbols, *((*owner, member) for owner, member in outline.members)]
    depth = len(name_parts(symbol))
    close = get_close_matches(symbol, sorted({".".join(name[-depth:]) for name in known}), n=1)
    return f"Did you mean {path}::{close[0]}?" if close else f"Cite its lines instead: {path}:START-END"


def _unlisted_definition(outline: Outline, name: str) -> Statement | None:
    """Macros, broken files and languages without a grammar define names that the outline does not list."""
    for statement in outline.statements:
        macro = not statement.path and "!" in statement.tokens[:3]
        if (macro or not outline.parsed) and not statement.comment and name in statement.tokens:
            return statement
    return None


def _cited_lines(outline: Outline, path: str, first: int, last: int) -> list[Statement]:
    overlapping = [s for s in outline.statements if s.first <= last and s.last >= first and s.tokens]
    if not overlapping:
        raise LinkError(f"Lines {first}-{last} of {path} hold no code.", hint="Check the line numbers.")
    # If no statement starts on those lines, they are blank or in the middle of one.
    run = [s for s in overlapping if s.first >= first] or outline.block(overlapping[-1])
    run = _begun_above(outline, run[0], first) + run
    return outline.statements[run[0].index : _end_of_list(outline, run, last)]


def _begun_above(outline: Outline, following: Statement, line: int) -> list[Statement]:
    """The statement before, if it reaches down to this line."""
    before = outline.statements[: following.index][-1:]
    return [s for s in before if s.end == following.index and s.last >= line and not s.comment]


def _end_of_list(outline: Outline, run: list[Statement], last_line: int) -> int:
    """A list belongs to the statement that opens it, however many lines a formatter spreads it over."""
    end = run[-1].index + 1
    while end < len(outline.statements):
        entry = outline.statements[end]
        opener = entry.parent
        if not entry.entry or opener is None or opener not in run:
            break
        if opener.last > last_line and len(run) > 1:
            break
        end = entry.end
    return end


def _discovered(outline: Outline, terms: Terms) -> list[Region]:
    blocks = find_blocks(outline, terms, MAX_REGIONS - 1)
    regions = [_region_of_block(outline, terms, head, "" if sure else GUESS) for head, sure in blocks]
    if regions and WHOLE in regions[0].flags and {NAMED, GUESS}.isdisjoint(regions[0].flags):
        regions[0] = regions[0]._replace(flags=regions[0].flags + GUESS)
    regions = _with_quoted_comment(outline, terms, regions)
    if not regions:
        return [region_of_symbol(outline, terms, ())]
    # A further block that shares only a comment or its name with the text is no evidence.
    return [regions[0], *(region for region in regions[1:] if WHOLE not in region.flags)]


def _region_of_block(outline: Outline, terms: Terms, head: Statement, flags: str) -> Region:
    if head.name:
        return region_of_symbol(outline, terms, head.path, flags)
    return region_of_run(outline, terms, outline.block(head), flags)


def _with_quoted_comment(outline: Outline, terms: Terms, regions: list[Region]) -> list[Region]:
    """A comment that the text repeats replaces the guesses, if the text is about a comment or matches no code."""
    if any(COMMENTS in region.flags for region in regions):
        return regions
    if not (terms.about_comments or all(WHOLE in region.flags for region in regions)):
        return regions
    comment = _most_quoted_comment(outline, terms)
    if comment is None:
        return regions
    return [region_of_run(outline, terms, [comment]), *(r for r in regions if GUESS not in r.flags)]


def _most_quoted_comment(outline: Outline, terms: Terms) -> Statement | None:
    quoted = (s for s in outline.statements if s.comment and quotes(terms, s))
    return max(quoted, key=lambda comment: len(statement_keys(comment) & terms.said), default=None)


def _constants(outline: Outline, terms: Terms, regions: list[Region]) -> list[Name]:
    """Constants of the same file that the regions read, if the text names them or their values."""
    named = [name for name, keys in _file_constants(outline).items() if _names_constant(terms, name, keys)]
    if not named:
        return []
    inside = {s for region in regions for s in outline.body(region.symbol) if _is_within(s, region)}
    used = _names_read_by(inside)
    return [name for name in named if name[-1] in used and outline.symbols[name][0] not in inside]


def _is_within(statement: Statement, region: Region) -> bool:
    return region.lines[0] <= statement.first <= region.lines[1]


def _names_read_by(statements: set[Statement]) -> set[str]:
    tokens = {token for statement in statements if not statement.comment for token in statement.tokens}
    return tokens.difference(*(statement.name for statement in statements))


def _names_constant(terms: Terms, name: Name, keys: frozenset[str]) -> bool:
    """By its name, by its value, or by half the words of a name in capitals: "retries" for MAX_RETRIES."""
    words = stems(name[-1]) if name[-1].isupper() else frozenset()
    return not keys.isdisjoint(terms.exact) or 2 * len(words & terms.words) >= len(words) > 0


@per_outline
def _file_constants(outline: Outline) -> dict[Name, frozenset[str]]:
    """Each constant, with the keys of its statements."""
    found = {}
    for name, (head, *_) in outline.symbols.items():
        if outline.family == "code" and _is_constant(head):
            found[name] = frozenset().union(*map(statement_keys, scope_of(outline, name).statements))
    return found


def _is_constant(head: Statement) -> bool:
    if head.function or head.local or head.entry or head.size > _LONGEST_CONSTANT:
        return False
    return not {"=", "define"}.isdisjoint(head.tokens) and "require" not in head.tokens
