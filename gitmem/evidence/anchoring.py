"""Make the anchor for one link of a memory."""

from collections.abc import Sequence
from difflib import get_close_matches

from gitmem import limits
from gitmem.errors import LinkError
from gitmem.evidence import anchor as flag
from gitmem.evidence.anchor import MAX_MARKS, MAX_REGIONS, Anchor, Region
from gitmem.evidence.discovery import file_keys, find_blocks
from gitmem.evidence.fingerprints import count_conditions, facets_of, pack, run_digest
from gitmem.evidence.key_statements import select_evidence
from gitmem.evidence.locating import copies_of, file_digest, line_span, twins_of, visible
from gitmem.evidence.named_terms import Terms, read_terms, statement_keys, stems, token_keys
from gitmem.evidence.outline import Outline, Statement, name_parts
from gitmem.evidence.reading import read_outline


def make_anchor(
    path: str, content: bytes, text: str, *, symbol: str | None = None, lines: tuple[int, int] | None = None
) -> Anchor | None:
    """None means that the file can only be compared whole: it is binary, too large or empty."""
    outline = read_outline(path, content)
    if outline is None or not outline.statements:
        if symbol:
            why = "has no symbols that gitmem can read"
            if len(content) > limits.LINKED_FILE_BYTES:
                why = f"is larger than the limit of {limits.LINKED_FILE_BYTES:,} bytes"
            raise LinkError(f"{path} {why}.", hint=f"Link the whole file: {path}")
        return None
    terms = read_terms(text)
    if symbol:
        regions = _cited_symbol(outline, terms, path, symbol)
    elif lines:
        regions = [_cited_lines(outline, terms, path, lines)]
    else:
        regions = _discovered(outline, terms)
    regions += _constants(outline, terms, regions)
    denied = frozenset() if symbol or lines else terms.denied - file_keys(outline, comments=False)
    return Anchor(file_digest(outline), tuple(regions[:MAX_REGIONS]), pack(denied, 4))


def _cited_symbol(outline: Outline, terms: Terms, path: str, symbol: str) -> list[Region]:
    found = outline.lookup(symbol)
    if len(found) > MAX_REGIONS:
        raise LinkError(
            f"{path} has {len(found)} symbols called {symbol}.",
            hint=f"Say which one, as in {path}::{'.'.join(found[0])}",
        )
    if found:
        return [_region(outline, terms, name) for name in found]
    # Macros, broken files and languages without a grammar define names that the outline does not list.
    last = name_parts(symbol)[-1:]
    for statement in outline.statements:
        hidden = not outline.parsed or (not statement.path and "!" in statement.tokens[:3])
        if hidden and not statement.comment and last and last[0] in statement.tokens:
            return [_run(outline, terms, outline.statements[statement.index : statement.end])]
    names = {".".join(name[-len(name_parts(symbol)) :]) for name in outline.symbols}
    close = get_close_matches(symbol, sorted(names), n=1)
    raise LinkError(
        f"{path} defines no symbol {symbol}.",
        hint=f"Did you mean {path}::{close[0]}?" if close else f"Cite its lines instead: {path}:START-END",
    )


def _cited_lines(outline: Outline, terms: Terms, path: str, lines: tuple[int, int]) -> Region:
    first, last = lines
    overlapping = [s for s in outline.statements if s.first <= last and s.last >= first and s.tokens]
    run = [s for s in overlapping if s.first >= first]
    if not run and overlapping:
        # The lines are in the middle of a statement, or blank.
        inner = overlapping[-1]
        run = outline.statements[inner.index : inner.end]
    if not run:
        raise LinkError(f"Lines {first}-{last} of {path} hold no code.", hint="Check the line numbers.")
    before = outline.statements[run[0].index - 1] if run[0].index else None
    if before and before.end == run[0].index and before.last >= first and not before.comment:
        run.insert(0, before)
    # A list belongs to the statement that opens it, however many lines a formatter spreads it over.
    end = run[-1].index + 1
    while end < len(outline.statements) and (s := outline.statements[end]).entry and s.parent in run:
        if s.parent and s.parent.last > last and len(run) > 1:
            break
        end = s.end
    return _run(outline, terms, outline.statements[run[0].index : end])


def _discovered(outline: Outline, terms: Terms) -> list[Region]:
    regions = []
    for head, sure in find_blocks(outline, terms, MAX_REGIONS - 1):
        flags = "" if sure else flag.GUESS
        if head.name:
            regions.append(_region(outline, terms, head.path, flags=flags))
        else:
            regions.append(_run(outline, terms, outline.statements[head.index : head.end], flags))
    if (
        regions
        and flag.WHOLE in (first := regions[0]).flags
        and not {flag.NAMED, flag.GUESS} & {*first.flags}
    ):
        regions[0] = first._replace(flags=first.flags + flag.GUESS)
    quoted = [s for s in outline.statements if s.comment and _quotes(s, terms)]
    if quoted and not any(flag.COMMENTS in region.flags for region in regions):
        best = max(quoted, key=lambda s: len(statement_keys(s) & (terms.words | terms.exact)))
        if terms.about_comments or all(flag.WHOLE in region.flags for region in regions):
            regions = [_run(outline, terms, [best]), *(r for r in regions if flag.GUESS not in r.flags)]
    # A block that shares only a comment or its name with the text is a poor second witness.
    regions[1:] = [region for region in regions[1:] if flag.WHOLE not in region.flags]
    return regions or [_region(outline, terms, ())]


def _quotes(comment: Statement, terms: Terms) -> bool:
    """Whether the text repeats this comment."""
    said = terms.words | terms.exact
    shared = len(statement_keys(comment) & said)
    return shared >= 2 and shared >= len(said) * (0.25 if terms.about_comments else 0.6)


def _constants(outline: Outline, terms: Terms, regions: list[Region]) -> list[Region]:
    """Constants of the same file that the regions read, if the text names them or their values."""
    bodies = [s for r in regions for s in outline.body(r.symbol) if r.lines[0] <= s.first <= r.lines[1]]
    inside = {statement.index for statement in bodies}
    used = {token for statement in bodies if not statement.comment for token in statement.tokens}
    used -= {part for statement in bodies for part in statement.name}
    found = []
    for name, (head, *_) in outline.symbols.items() if outline.family == "code" else ():
        if name[-1] in used and not (head.index in inside or head.function or head.local or head.entry):
            constant = {"=", "define"}.intersection(head.tokens) and "require" not in head.tokens
            keys = {key for s in outline.body(name) if not s.comment for key in statement_keys(s)}
            words = stems(name[-1])
            spelled = name[-1].isupper() and len(words & terms.words) * 2 >= len(words) > 0
            if constant and head.end - head.index < 20 and (keys & terms.exact or spelled):
                found.append(_region(outline, terms, name))
    return found


def _run(outline: Outline, terms: Terms, run: Sequence[Statement], flags: str = "") -> Region:
    code = [statement for statement in run if not statement.comment] or run
    scope = next(
        (
            outer
            for outer in (code[0], *code[0].ancestors())
            if outer.name and not outer.local and outer.end > code[-1].index
        ),
        None,
    )
    name = scope.path if scope else ()
    if scope and visible(outline.body(name), comments=False) == code:
        return _region(outline, terms, name, flags=flags)
    return _region(outline, terms, name, run, flags + flag.RUN)


def _region(
    outline: Outline,
    terms: Terms,
    name: tuple[str, ...],
    run: Sequence[Statement] | None = None,
    flags: str = "",
) -> Region:
    body = outline.body(name)
    everything = body if run is None else run
    comments = [statement for statement in everything if statement.comment]
    with_comments = len(comments) == len(everything) or (
        terms.about_comments and any(_quotes(comment, terms) for comment in comments)
    )
    statements = visible(everything, comments=with_comments)
    scope = facets_of(outline, visible(body, comments=with_comments), len(name))
    members = {statement.index for statement in statements}
    region = [facets for facets in scope if facets.statement.index in members]
    selection = select_evidence(region, scope, comments, terms, code=outline.family == "code")

    own = name[-1] if name and run is None else ""
    digest = run_digest(statements, without=own)
    said = terms.exact | terms.plain
    present = frozenset().union(*(facets.keys for facets in region))
    measured = any(key[1] in "#0123456789" for key in terms.exact & present)  # "never more than 30"
    facts = {
        flag.COMMENTS: with_comments,
        flag.ORDERED: terms.ordered,
        flag.NAMED: bool(name) and f"={name[-1]}" in said,
        flag.OWNER_NAMED: any(token_keys(part) & terms.exact for part in name[:-1]),
        flag.SETTING: outline.family == "data",
        flag.LIMIT: terms.limiting and not measured,
        flag.WHOLE: not selection.matched or selection.vague == 10,
    }
    remarked = frozenset().union(*map(statement_keys, comments))
    vocabulary = sorted(set().union(*(facets.vocabulary for facets in region)))
    told = terms.words | terms.exact
    return Region(
        symbol=name,
        flags=flags + "".join(letter for letter, holds in facts.items() if holds),
        lines=line_span(statements),
        size=len(statements),
        digest=digest,
        copies=1
        if run is None
        else max(1, len(copies_of([f.statement for f in scope], len(statements), digest))),
        vague=selection.vague,
        marks="".join(facets.digest[:2] for facets in region) if len(region) <= MAX_MARKS else "",
        denied=pack(terms.denied - present, 3),
        unseen=pack(told - terms.denied - present - remarked, 3, 32),
        seen=pack(told & present, 3, 32),
        vocabulary="".join(vocabulary) if len(vocabulary) <= MAX_MARKS else "",
        conditions=sum(map(count_conditions, statements)),
        twins=pack(map(".".join, twins_of(outline, name)), 2, MAX_MARKS),
        prints=selection.prints,
    )
