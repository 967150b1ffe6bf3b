"""Record a symbol, or a run of statements, as a region of an anchor."""

from collections.abc import Sequence

from gitmem.evidence import anchor as flag
from gitmem.evidence.anchor import ALL_TENTHS, MAX_MARKS, Region
from gitmem.evidence.digests import KEY_WIDTH, TOKEN_WIDTH, pack
from gitmem.evidence.key_statements import Selection, select_evidence
from gitmem.evidence.locating import look_alikes_of
from gitmem.evidence.named_terms import Terms, is_number_key, statement_keys, token_keys
from gitmem.evidence.outline import Name, Outline, Statement
from gitmem.evidence.scopes import Scope, line_span, marks_of, scope_of, visible
from gitmem.evidence.traits import Traits, count_conditions

_MOST_WORDS = 32
# The share of a text's keys that a comment must have, for the text to be quoting it.
_QUOTED = 0.6
_QUOTED_IF_ABOUT_COMMENTS = 0.25


def quotes(terms: Terms, comment: Statement) -> bool:
    share = _QUOTED_IF_ABOUT_COMMENTS if terms.about_comments else _QUOTED
    return len(statement_keys(comment) & terms.said) >= max(2, share * len(terms.said))


def region_of_symbol(outline: Outline, terms: Terms, name: Name, flags: str = "", member: str = "") -> Region:
    return _region(
        outline, terms, name, outline.body(name, member), flags + (flag.RUN if member else ""), member
    )


def region_of_run(outline: Outline, terms: Terms, run: Sequence[Statement], flags: str = "") -> Region:
    code = visible(run, comments=False) or run
    for outer in (code[0], *code[0].ancestors()):
        if outer.name and not outer.local and outer.end > code[-1].index:
            if scope_of(outline, outer.path).statements == code:
                return region_of_symbol(outline, terms, outer.path, flags)
            return _region(outline, terms, outer.path, run, flags + flag.RUN)
    return _region(outline, terms, (), run, flags + flag.RUN)


def _region(
    outline: Outline, terms: Terms, name: Name, run: Sequence[Statement], flags: str, member: str = ""
) -> Region:
    comments = [statement for statement in run if statement.comment]
    quoted = terms.about_comments and any(quotes(terms, comment) for comment in comments)
    scope = scope_of(outline, name, quoted or len(comments) == len(run), member)
    statements = visible(run, comments=scope.comments)
    region = scope.traits_for(statements)
    selection = select_evidence(region, scope, comments, terms)
    present = selection.present
    marks, lines = marks_of(region), line_span(statements)
    digest, copies = scope.digest, 1
    if flag.RUN in flags:
        digest = scope.digest_of(statements)
        copies = max(1, len(list(scope.copies_of(len(statements), digest, marks, lines[0]))))
    if flag.RUN not in flags and _is_only_located(terms, statements):
        flags += flag.PLACE
    made = Region(
        symbol=name,
        flags=flags + _flags(outline, terms, scope, selection),
        lines=lines,
        size=len(statements),
        digest=digest,
        copies=copies,
        unexplained=selection.unexplained,
        marks=marks if len(region) <= MAX_MARKS else "",
        denied=pack(terms.denied - present, KEY_WIDTH),
        unseen=pack(
            terms.said.difference(terms.denied, present, *map(statement_keys, comments)),
            KEY_WIDTH,
            _MOST_WORDS,
        ),
        seen=pack(present, KEY_WIDTH, _MOST_WORDS),
        vocabulary=_vocabulary(region),
        conditions=count_conditions(statements),
        look_alikes=pack(map(".".join, look_alikes_of(outline, name)), TOKEN_WIDTH, MAX_MARKS),
        fingerprints=selection.fingerprints,
        member=member,
    )
    untyped = scope.untyped_digest(statements, made) if any(s.types for s in statements) else digest
    return made if untyped == digest else made._replace(untyped=untyped)


def _is_only_located(terms: Terms, statements: Sequence[Statement]) -> bool:
    """Whether these statements set a value, of which the text says where it lives and nothing more."""
    if not (terms.locating and statements and statements[0].name):
        return False
    if any(statement.function or "class" in statement.tokens for statement in statements):
        return False
    of_value = (
        frozenset().union(*map(statement_keys, statements)).difference(*map(token_keys, statements[0].path))
    )
    return of_value.isdisjoint(terms.keys)


def _flags(outline: Outline, terms: Terms, scope: Scope, selection: Selection) -> str:
    name = scope.name
    # "Never more than 30" tells of a number that the code has, not of something that it lacks.
    measured = any(map(is_number_key, terms.exact & selection.present))
    holds = {
        flag.COMMENTS: scope.comments,
        flag.ORDERED: terms.ordered,
        flag.NAMED: bool(name) and f"={name[-1]}" in terms.exact | terms.plain,
        flag.OWNER_NAMED: any(token_keys(part) & terms.exact for part in name[:-1]),
        flag.SETTING: outline.family == "data",
        flag.LIMIT: terms.limiting and not measured,
        flag.WHOLE: not selection.matched or selection.unexplained == ALL_TENTHS,
    }
    return "".join(letter for letter in holds if holds[letter])


def _vocabulary(region: Sequence[Traits]) -> str:
    words: set[str] = set()
    for traits in region:
        words |= traits.vocabulary
        if len(words) > MAX_MARKS:
            return ""
    return "".join(sorted(words))
