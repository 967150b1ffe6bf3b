"""Finds the decision records (ADRs) in a note that no longer stand."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.markdown.blocks import Block, section

_DECISION = re.compile(r"(?<![a-z])(adrs?|decisions?)(?![a-z])", re.IGNORECASE)
_STATUS_HEADING = re.compile(r"[\W\d]*status\W*(:.*)?", re.IGNORECASE)
# "Status: ...", also in bold, in a list, in a table, or after the date on the same line.
_STATUS_LINE = re.compile(r"(?:^|[|·])[^\w\n]*status[*_ ]*[:|](.*)", re.IGNORECASE | re.MULTILINE)
# "Superseded by 12", also after a date or what it was before. "Supersedes" and "partly superseded" still stand.
_WITHDRAWN = re.compile(
    r"(?:[\W\d_]|accepted|proposed)*+(super[sc]eded|rejected|deprecated|obsolete|withdrawn)(?![a-z])(?! in part)",
    re.IGNORECASE,
)


class Withdrawn(NamedTuple):
    status: str
    blocks: list[Block]


def withdrawn(path: str, stated_status: str, blocks: list[Block]) -> Iterator[Withdrawn]:
    """A status in the front matter is the whole file's. Any other belongs to the section that it stands in."""
    stated = _WITHDRAWN.match(stated_status)
    if stated and blocks:
        yield Withdrawn(stated[1].lower(), blocks)
        return
    above: list[int] = []  # the places of the headings
    for place, block in enumerate(blocks):
        if block.type == "heading":
            above = [*(at for at in above if blocks[at].level < block.level), place]
        owners = [at for at in above if not _STATUS_HEADING.fullmatch(blocks[at].text)]
        status = _withdrawn_status(block, is_under_status=owners != above)
        record = section(blocks, owners[-1]) if status and owners else blocks
        if status and _is_decision(path, record):
            yield Withdrawn(status, record)


def _withdrawn_status(block: Block, *, is_under_status: bool) -> str | None:
    if block.type in ("code", "comment"):
        return None
    values = _STATUS_LINE.findall(block.text) + (block.text.split("\n") if is_under_status else [])
    return next((found[1].lower() for found in map(_WITHDRAWN.match, values) if found), None)


def _is_decision(path: str, record: list[Block]) -> bool:
    """Elsewhere, "Status: deprecated" is a warning that is worth keeping."""
    return any(map(_DECISION.search, [path, *(block.text for block in record if block.type == "heading")]))
