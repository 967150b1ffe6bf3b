"""Judge an anchor against a file as it is now."""

from gitmem.evidence import anchor as flag
from gitmem.evidence.anchor import Anchor, Region
from gitmem.evidence.fingerprints import holds_any, run_digest
from gitmem.evidence.inlining import inline
from gitmem.evidence.locating import copies_of, file_digest, homes, line_span, scope_of, visible
from gitmem.evidence.outline import Outline
from gitmem.evidence.reading import read_outline
from gitmem.evidence.stale_rules import assess
from gitmem.evidence.verdict import SEVERITY, Finding


def judge(anchor: Anchor, path: str, content: bytes) -> list[Finding]:
    """One finding for each region of the anchor."""
    outline = read_outline(path, content)
    if outline is None:
        return [Finding("stale", "file", region.label, damage=1) for region in anchor.regions]
    findings = [judge_region(region, outline) for region in anchor.regions]
    for at, region in enumerate(anchor.regions[1:], 1):
        # A second guess that shares a word or two with the text is too poor a witness to withhold it.
        if flag.GUESS in region.flags and region.vague >= 8 and findings[at].state == "stale":
            findings[at] = findings[at]._replace(state="touched", change="file")
    if (
        anchor.denied
        and findings[0].state != "stale"
        and holds_any(visible(outline.statements, comments=False), anchor.denied)
    ):
        findings[0] = Finding("stale", "file")
    guessed = flag.GUESS in anchor.regions[0].flags
    if guessed and findings[0].state == "fresh" and file_digest(outline) != anchor.file:
        findings[0] = findings[0]._replace(state="touched", change="file")
    return findings


def judge_region(region: Region, outline: Outline) -> Finding:
    findings = [_judge_in(region, outline, name) for name in homes(region, outline)]
    if not findings:
        return Finding("stale", "unreadable" if outline.broken else "gone", region.label, damage=1)
    return min(findings, key=lambda finding: (SEVERITY[finding.state], finding.damage))


def _judge_in(region: Region, outline: Outline, name: tuple[str, ...]) -> Finding:
    finding = _compare(region, outline, name)._replace(symbol=region.label, symbol_now=".".join(name))
    if name == region.symbol or finding.state == "stale":
        return finding
    renamed = name[-1] != region.symbol[-1]
    if (renamed and flag.NAMED in region.flags) or outline.family == "data":
        return finding._replace(state="stale", change="renamed")
    if name[:-1] != region.symbol[:-1] and flag.OWNER_NAMED in region.flags:
        # A member that went to a base class is still the old owner's; a renamed owner is not.
        owner = region.symbol[-2]
        inherited = any(owner in statement.tokens for statement in outline.statements if statement.name)
        return finding._replace(state="touched" if inherited else "stale", change="renamed")
    return finding._replace(change="moved") if finding.state == "fresh" else finding


def _compare(region: Region, outline: Outline, name: tuple[str, ...]) -> Finding:
    scope = scope_of(region, outline, name)
    statements = [facets.statement for facets in scope]
    if flag.RUN in region.flags:
        copies = copies_of(statements, region.size, region.digest)
        if len(copies) >= region.copies:
            nearest = min(copies, key=lambda run: abs(run[0].first - region.lines[0]))
            return Finding("fresh", "none", lines=line_span(nearest))
    elif run_digest(statements, without=name[-1] if name else "") == region.digest:
        return Finding("fresh", "none", lines=line_span(statements))
    if not scope or not region.prints:
        return Finding("stale", "evidence" if scope else "gone", damage=1)
    finding = assess(region, scope)
    if finding.state == "stale" and (inlined := inline(region, outline, name, scope)):
        undone = assess(region, inlined)
        if undone.state == "touched":
            return undone._replace(lines=finding.lines or undone.lines)
    return finding
