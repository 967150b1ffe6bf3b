"""Judge an anchor against a file as it is now."""

from itertools import islice
from typing import Any

from gitmem.evidence import anchor as flag
from gitmem.evidence.anchor import SEVERITY, Anchor, Finding, Region
from gitmem.evidence.digests import FILE_KEY_WIDTH, short, unpack
from gitmem.evidence.inlining import inline
from gitmem.evidence.locating import candidate_symbols, member_scope
from gitmem.evidence.named_terms import file_keys
from gitmem.evidence.outline import Name, Outline, Statement, per_outline
from gitmem.evidence.reading import decode, read_cells, read_outline
from gitmem.evidence.scopes import Scope, file_digest, line_span, scope_for
from gitmem.evidence.stale_rules import compare

_WEAK_GUESS = 8  # Tenths of the text that a guessed region leaves unexplained.
_MOST_RUNS = 20


def judge(anchor: Anchor, path: str, content: bytes) -> list[Finding]:
    """One finding for each region of the anchor. Judge the links to one file together, to parse it once."""
    outline = read_cells(content) if anchor.notebook else read_outline(path, content)
    if outline is None:
        return [Finding("stale", "file", region.label, changed_share=1) for region in anchor.regions]
    main, *others = anchor.regions
    if anchor.quote:
        return [_judge_quote(anchor.quote, region, outline, path, content) for region in anchor.regions]
    return [_judge_main(anchor, main, outline), *(_judge_further(region, outline) for region in others)]


def _judge_quote(
    quote: dict[str, Any], region: Region, outline: Outline, path: str, content: bytes
) -> Finding:
    """Any change to its words counts. The region only tells what the paragraph has become."""
    from gitmem.markdown.quotes import locate

    lines = locate(quote, path, decode(content))
    if lines:
        return Finding("fresh", "none", region.label, region.label, lines)
    finding = _judge_region(region, outline)
    return finding._replace(state="stale", change="gone" if finding.change == "gone" else "evidence")


def _judge_main(anchor: Anchor, region: Region, outline: Outline) -> Finding:
    """The first region's finding also speaks for the rest of the file."""
    finding = _judge_region(region, outline)
    if finding.state != "stale" and has_denied_word(anchor, outline):
        return Finding("stale", "file")
    if finding.state == "fresh" and is_guess(region) and file_digest(outline) != anchor.file:
        return finding._replace(state="touched", change="file")
    return finding


def _judge_further(region: Region, outline: Outline) -> Finding:
    """A second guess that shares only a word or two with the text cannot withhold it."""
    finding = _judge_region(region, outline)
    if finding.state == "stale" and flag.GUESS in region.flags and region.unexplained >= _WEAK_GUESS:
        return finding._replace(state="touched", change="file")
    return finding


def is_guess(region: Region) -> bool:
    return flag.GUESS in region.flags and flag.PLACE not in region.flags


def has_denied_word(anchor: Anchor, outline: Outline) -> bool:
    return any(word in _key_digests(outline) for word in unpack(anchor.denied, FILE_KEY_WIDTH))


@per_outline
def _key_digests(outline: Outline) -> set[str]:
    return {short(key, FILE_KEY_WIDTH) for key in file_keys(outline, False)}


def _judge_region(region: Region, outline: Outline) -> Finding:
    findings = [_judge_symbol(region, outline, name) for name in candidate_symbols(region, outline)]
    if not findings:
        return Finding("stale", "unreadable" if outline.broken else "gone", region.label, changed_share=1)
    return min(findings, key=lambda finding: (SEVERITY[finding.state], finding.changed_share))


def _judge_symbol(region: Region, outline: Outline, name: Name) -> Finding:
    if region.member:
        scope = member_scope(region, outline, name)
        region = region._replace(flags=region.flags.replace(flag.RUN, ""))
    else:
        scope = scope_for(region, outline, name)
    unchanged = _find_unchanged(region, scope)
    if unchanged is None:
        finding = _judge_changed(region, outline, scope)
        symbol_now = "" if region.member and not scope.statements else scope.label
        finding = finding._replace(symbol=region.label, symbol_now=symbol_now)
    else:
        finding = Finding("fresh", "none", region.label, scope.label, line_span(unchanged))
    if name == region.symbol or finding.state == "stale":
        return finding
    return _judge_new_name(region, outline, name, finding)


def _find_unchanged(region: Region, scope: Scope) -> list[Statement] | None:
    """The region's statements, if they have the same digest as before. No rule is then needed."""
    if flag.PLACE in region.flags and scope.name == region.symbol:
        return scope.statements or None
    if flag.RUN not in region.flags:
        return scope.statements if scope.digest == region.digest else None
    found = scope.copies_of(region.size, region.digest, region.marks, region.lines[0])
    copies = list(islice(found, min(region.copies, len(scope.statements))))
    return copies[0] if len(copies) == region.copies else None


def _judge_changed(region: Region, outline: Outline, scope: Scope) -> Finding:
    if not scope.statements:
        return Finding("stale", "gone", changed_share=1)
    if not region.fingerprints:
        return Finding("stale", "evidence", changed_share=1)
    finding = compare(region, scope.traits)
    if finding.state == "touched" and _only_annotations_changed(region, scope):
        return Finding("fresh", "none", lines=finding.lines)
    inlined = inline(region, outline, scope) if finding.state == "stale" else []
    if inlined:
        undone = compare(region, inlined)
        if undone.state == "touched":
            return undone._replace(lines=finding.lines or undone.lines)
    return finding


def _only_annotations_changed(region: Region, scope: Scope) -> bool:
    is_run = flag.RUN in region.flags
    runs = islice(scope.runs_like(region.size, region.marks), _MOST_RUNS) if is_run else [scope.statements]
    return any(scope.untyped_digest(run, region) == (region.untyped or region.digest) for run in runs)


def _judge_new_name(region: Region, outline: Outline, name: Name, finding: Finding) -> Finding:
    """The evidence holds under another name or owner. That matters if the text uses the old one."""
    renamed = name[-1] != region.symbol[-1]
    if (renamed and flag.NAMED in region.flags) or outline.family == "data":
        return finding._replace(state="stale", change="renamed")
    if name[:-1] != region.symbol[:-1] and flag.OWNER_NAMED in region.flags:
        # A member that went to a base class is still the old owner's; a renamed owner is not.
        inherited = _is_declared(outline, region.symbol[-2])
        return finding._replace(state="touched" if inherited else "stale", change="renamed")
    return finding._replace(change="moved") if finding.state == "fresh" else finding


def _is_declared(outline: Outline, word: str) -> bool:
    return any(word in statement.tokens for statement in outline.statements if statement.name)
