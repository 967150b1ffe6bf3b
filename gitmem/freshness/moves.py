"""Follows evidence into another file, after a rename or when a symbol was moved."""

import os
import re
from functools import partial
from pathlib import PurePosixPath

from gitmem.evidence.anchor import SETTING, Region, parse_anchor
from gitmem.evidence.verdict import SEVERITY
from gitmem.freshness.checkouts import Checkout, Commit, Staged, WorkingTree
from gitmem.freshness.findings import Place, examine
from gitmem.freshness.verdict_cache import Memo
from gitmem.git.repository import Repository
from gitmem.store.links import Link, is_repository_path

_MOST_CANDIDATES = 12
_MOST_UNTRACKED = 200


def is_missing(place: Place) -> bool:
    """Whether so little is left that the evidence may have gone somewhere else."""
    finding = place.finding
    return finding.change == "gone" or (finding.change == "evidence" and finding.damage >= 0.9)


class Moves:
    """Serves one look at a checkout: it keeps what git said."""

    def __init__(self, repo: Repository, checkout: Checkout, memo: Memo) -> None:
        self._repo, self._checkout, self._memo = repo, checkout, memo
        self._said: dict[tuple[str, ...], list[str]] = {}
        self._listing: Commit | Staged | None = None

    def follow(self, link: Link, places: list[Place], origin: str | None) -> list[Place]:
        """`origin` is the commit that the link was made at, if this clone has it."""
        if places[0].blob is None and (renamed := self._renamed(link, origin)):
            places = self._examine(link, renamed)
        anchor = parse_anchor(link.anchor)
        return [
            self._follow_region(link, index, anchor.regions[index], place, origin)
            if anchor and is_missing(place)
            else place
            for index, place in enumerate(places)
        ]

    def _renamed(self, link: Link, origin: str | None) -> str | None:
        """The file's new path, if git can tell or its blob has turned up somewhere new."""
        if found := self._changes(origin).get(link.path):
            return found
        fresh = self._checkout.blobs([path for path in self._untracked() if _same_kind(path, link.path)])
        copies = self._files().paths_of(link.blob) + [
            path for path, blob in fresh.items() if blob == link.blob
        ]
        now = self._checkout.blobs(copies)
        return next(
            (
                path
                for path in sorted(copies, key=partial(_remoteness, link.path))
                if now[path] == link.blob and (origin is None or self._then(origin, path) is None)
            ),
            None,
        )

    def _follow_region(
        self, link: Link, index: int, region: Region, place: Place, origin: str | None
    ) -> Place:
        candidates = self._defining(region.symbol[-1], link.path) if region.symbol else []
        if place.blob is None:
            name = PurePosixPath(link.path).name
            candidates += [path for path in self._files().paths() if path.rpartition("/")[2] == name]
            candidates += [*self._untracked(), *filter(None, self._changes(origin).values())]
        candidates = [p for p in set(candidates) if p != place.path and _same_kind(p, link.path)]
        if origin:
            changed = {*self._changes(origin), *self._changes(origin).values(), *self._untracked()}
            candidates = [path for path in candidates if path in changed]
        for path in sorted(candidates, key=partial(_remoteness, link.path))[:_MOST_CANDIDATES]:
            found = self._examine(link, path)[index]
            if _rank(found) < _rank(place) and self._is_new(link, index, region, found, place, origin):
                place = found
        return place

    def _is_new(
        self, link: Link, index: int, region: Region, found: Place, left: Place, origin: str | None
    ) -> bool:
        """A look-alike that another file held all along is not the evidence."""
        finding = found.finding
        same_name = bool(region.symbol) and finding.symbol_now.endswith(region.symbol[-1])
        if _is_test(found.path) and not _is_test(link.path):
            return False  # A stub.
        if left.finding.symbol_now and not (origin and finding.state == "fresh"):
            return False  # The symbol is still at home, so it was edited, unless its very code is new here.
        distinct = finding.symbol_now == region.label != "" and not region.label.startswith("__")
        if finding.state == "stale" and not (distinct and origin):
            return False
        if SETTING in region.flags and left.blob and region.size < 3:
            return False  # Any other project's file can have the same key and value.
        if region.symbol and not same_name and region.size < 3:
            return False
        if origin is None:
            return region.size > 2 or (left.blob is None and finding.state == "fresh")
        if (content := self._then(origin, found.path)) is None:
            return True
        before = examine(self._memo, link, found.path, f"{origin}:", lambda: content)[index]
        return is_missing(before) and (finding.state != "stale" or before.finding.change == "gone")

    def _examine(self, link: Link, path: str) -> list[Place]:
        blob = self._checkout.blobs([path])[path]
        return examine(self._memo, link, path, blob, lambda: self._checkout.read(path, blob or ""))

    def _then(self, origin: str, path: str) -> bytes | None:
        return self._repo.read_object(f"{origin}:{path}")

    def _changes(self, origin: str | None) -> dict[str, str | None]:
        """Each path that differs from `origin`, with its new path if it was renamed or is new."""
        if origin is None:
            return {}
        # A commit comes after the one that it is compared with, and an option before.
        selector = self._checkout.selector
        sides = (*selector, origin) if selector == Staged.selector else (origin, *selector)
        fields = iter(self._ask("diff", "-z", "--name-status", "--no-relative", "-M40%", *sides, "--"))
        changes: dict[str, str | None] = {}
        for status, path in zip(fields, fields, strict=False):
            changes[path] = next(fields) if status[0] == "R" else path if status == "A" else None
        return changes

    def _defining(self, name: str, like: str) -> list[str]:
        """Files of the same kind that hold this word."""
        selector = self._checkout.selector or ("--untracked",)
        commit = isinstance(self._checkout, Commit)
        options, where = ((), selector) if commit else (selector, ())
        pattern = "*" + PurePosixPath(like).suffix
        found = self._ask("grep", "-z", "-l", "-I", "-w", "-F", *options, "-e", name, *where, "--", pattern)
        return [path.partition(":")[2] if commit else path for path in found]

    def _untracked(self) -> list[str]:
        if not isinstance(self._checkout, WorkingTree):
            return []
        found = self._ask("ls-files", "-z", "--others", "--exclude-standard")
        return [path for path in found if is_repository_path(path)][:_MOST_UNTRACKED]

    def _files(self) -> Commit | Staged:
        if self._listing is None:
            listed = isinstance(self._checkout, Commit | Staged)
            self._listing = self._checkout if listed else Staged(self._repo)  # type: ignore[assignment]
        assert self._listing
        return self._listing

    def _ask(self, *command: str) -> list[str]:
        if command not in self._said:
            done = self._repo.git.call(*command, env={"GIT_LITERAL_PATHSPECS": "0"})
            self._said[command] = os.fsdecode(done.stdout).split("\0")[:-1]
        return self._said[command]


def _rank(place: Place) -> tuple[int, bool, float]:
    return SEVERITY[place.finding.state], place.finding.change == "gone", place.finding.damage


def _is_test(path: str) -> bool:
    return not {"test", "tests", "spec", "conftest"}.isdisjoint(re.split(r"[\W_]+", path.lower()))


def _same_kind(path: str, other: str) -> bool:
    return PurePosixPath(path).suffix == PurePosixPath(other).suffix


def _remoteness(origin: str, path: str) -> tuple[bool, int, str]:
    ours, theirs = origin.split("/"), path.split("/")
    return ours[-1] != theirs[-1], len(set(ours[:-1]) ^ set(theirs[:-1])), path
