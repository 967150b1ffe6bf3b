"""Definitions whose name is no plain identifier: `#route`, `operator==`, Ruby's `name=`, Rust's `r#type`.

Listing them as symbols would change the stored fingerprints of the class around them. So such a member is
stored as a run of that class's statements, which every version can judge, with its name beside it.
"""

import re

from gitmem.evidence.anchor import COMMENTS, Region, full_name
from gitmem.evidence.digests import TOKEN_WIDTH
from gitmem.evidence.outline import Name, Outline, without_arguments
from gitmem.evidence.scopes import Scope, scope_of

_QUOTING = re.compile(r"[\s`]|\br#|\.prototype\b")
_SEPARATOR = re.compile(r"::|(?<=\w)(?:#|(?=\[))")


def find_members(outline: Outline, symbol: str) -> list[tuple[Name, str]]:
    """The members that a person may mean, each with the symbol that it is in."""
    wanted = _spelling(symbol)
    return [
        (owner, member)
        for owner, member in outline.members
        if f".{_spelling(full_name(owner, member))}".endswith(f".{wanted}")
    ]


def _spelling(name: str) -> str:
    """One spelling for `Box<T>::operator ==` and `Box.operator==()`."""
    plain = without_arguments(_QUOTING.sub("", name)).removesuffix("()")
    return _SEPARATOR.sub(".", plain)


def member_scope(region: Region, outline: Outline, owner: Name) -> Scope:
    """The region's member, or else the definition beside it that has its body under another name."""
    comments = COMMENTS in region.flags
    scope = scope_of(outline, owner, comments, region.member)
    body = region.marks[TOKEN_WIDTH:]
    if scope.statements or not body:
        return scope
    siblings = [
        scope_of(outline, path, comments, member) for path, member in outline.members if path == owner
    ]
    siblings += [scope_of(outline, path, comments) for path in outline.symbols if path[:-1] == owner]
    return next((sibling for sibling in siblings if sibling.marks[TOKEN_WIDTH:] == body), scope)
