"""Backups, and how well recall does on this store."""

from pathlib import Path

from gitmem.core.input_files import read_input
from gitmem.features.backups import bundles
from gitmem.features.backups.bundles import Bundle
from gitmem.features.stats import evaluation
from gitmem.features.stats.evaluation import Evaluation
from gitmem.memories import Memories, current
from gitmem.text import MOST_LISTED, and_more, counted, one_line


def create_backup(memories: Memories, folder: Path, *, scope: str | None = None) -> list[Bundle]:
    with current(memories) as ws:
        return bundles.create(ws, folder.resolve(), scope)


def restore_backup(memories: Memories, folder: Path, *, scope: str | None = None) -> list[Bundle]:
    with current(memories) as ws:
        return bundles.restore(ws, folder.resolve(), scope)


def evaluate(memories: Memories, file: str | None = None) -> Evaluation:
    """On a file of questions (`-` is standard input), or else on the logged queries."""
    text = None if file is None else read_input(file)
    with current(memories) as ws:
        return evaluation.evaluate(ws, evaluation.logged(ws) if text is None else evaluation.read(ws, text))


def described(found: Evaluation) -> str:
    rows = []
    if found.answerable:
        rows.append(
            f"{counted(found.answerable, 'question')} with an answer: first for {found.hit_at_1:.0%}, "
            f"among the first five for {found.hit_at_5:.0%}, mean reciprocal rank {found.mrr:.2f}"
        )
    if found.unanswerable:
        rows.append(
            f"{counted(found.unanswerable, 'question')} without: nothing returned for {found.silent:.0%}"
        )
    if found.skipped:
        rows.append(
            f"Skipped {counted(found.skipped, 'question')} whose answers are retired or withheld here"
        )
    for query, answers, shown in found.misses[:MOST_LISTED]:
        wanted, got = (" ".join(id[:-8] for id in ids) or "nothing" for ids in (answers, shown))
        rows.append(f"Missed: {one_line(query, 100)} (wanted {wanted}; got {got})")
    rows += and_more(found.misses, MOST_LISTED, ", which --json lists")
    return "\n".join([*rows, found.notice or ""]).rstrip()
