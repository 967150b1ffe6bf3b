"""Follows evidence into another file, after a rename or when a symbol was moved."""

import functools
import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from gitmem.evidence.anchor import SETTING, SEVERITY, Region, parse_anchor
from gitmem.freshness.checkouts import Checkout, Commit, Staged
from gitmem.freshness.regions import Location, RegionJudge, is_missing
from gitmem.markdown.instruction_files import is_instructions
from gitmem.store.links import Link, is_repository_path

_MOST_CANDIDATES = 12
_MOST_SCANNED = 500
_MOST_UNTRACKED = 200
_GREPS_BEFORE_READING = 5
# A name after keywords, a type or a receiver, and before a sign or a bracket. An import does not look so.
_DEFINITION = rb"""[ \t]*(?:[\w<>*&#\[\]]+ +|\([^()\n]*\) +)*[*"']?%b["']?(?: *[=:{(<]| +\w.*[={])"""
_DISTINCTIVE_STATEMENTS = 3


class _LookAlike(NamedTuple):
    """A region that is missing where it was linked, and what looks like it in another file."""

    region: Region
    left: Location
    found: Location
    has_origin: bool  # This clone has the commit that the link was made at.


def _was_edited_in_place(move: _LookAlike) -> bool:
    """`fetch` is still in its file. It moved only if its very code is new in the other."""
    return bool(move.left.finding.symbol_now) and not (
        move.has_origin and move.found.finding.state == "fresh"
    )


def _differs_too_much(move: _LookAlike) -> bool:
    """Code that changed on the way is known only by its full name, and every class has an `__init__`."""
    name = move.region.label
    distinct = move.found.finding.symbol_now == name != "" and not name.startswith("__")
    return move.found.finding.state == "stale" and not (distinct and move.has_origin)


def _is_too_small_to_tell(move: _LookAlike) -> bool:
    """Any other project's file can have `port = 80`, and `A = 1` is not `B = 1` renamed."""
    region, left, found, has_origin = move
    if region.size >= _DISTINCTIVE_STATEMENTS:
        return False
    if region.symbol and not found.finding.symbol_now.endswith(region.symbol[-1]):
        return True
    if left.blob:
        return SETTING in region.flags or not has_origin
    return not has_origin and found.finding.state != "fresh"


_LOOK_ALIKE_RULES = (_was_edited_in_place, _differs_too_much, _is_too_small_to_tell)


class Moves:
    """Serves one state of a checkout: it keeps what git said."""

    def __init__(self, regions: RegionJudge, checkout: Checkout) -> None:
        self._regions, self._checkout, self._repo = regions, checkout, regions.repo
        self._said: dict[tuple[str, ...], list[str] | None] = {}
        self._content = functools.lru_cache(maxsize=_MOST_SCANNED)(self._read)
        self._words = functools.cache(lambda path: _words(self._content(path)))
        self._greps = 0
        self._changed_contents = functools.lru_cache(maxsize=4)(self._read_changed)
        self._at = functools.cache(lambda commit: Moves(regions, Commit(regions.repo, commit)))

    def judge_in(self, link: Link, path: str) -> list[Location]:
        return self._regions.places(link, path, self._blob(path), self._checkout.read)

    def follow(self, link: Link, home: str, origin: str | None) -> list[Location]:
        """Where each region is, given that it was in the file `home` at the commit `origin`, if that is known."""
        if self._blob(home) is None:
            home = self._changes(origin).get(home) or self._new_copy(link, origin) or home
        places = self.judge_in(link, home)
        anchor = parse_anchor(link.anchor)
        for index, region in enumerate(anchor.regions if anchor else ()):
            if is_missing(places[index]) and not self._regions.is_late():
                places[index] = self._follow_region(link, index, region, places[index], origin)
        return places

    def may_have_arrived(self, link: Link, since: str) -> bool:
        """False if code that was nowhere at the commit `since` cannot be in a file that has changed since."""
        changes = self._changes(since)
        changed = [*filter(None, changes.values()), *changes, *self._untracked()]
        # A file that is gone may be any new one, whatever its symbols are called now.
        new = [] if self._blob(link.path) else [*filter(None, changes.values())]
        if len(changed) > _MOST_SCANNED or len(new) > _MOST_CANDIDATES:
            return True
        if not all(is_missing(place) for path in new for place in self.judge_in(link, path)):
            return True
        anchor = parse_anchor(link.anchor)
        names = [region.symbol[-1].encode() for region in (anchor.regions if anchor else ()) if region.symbol]
        return any(name in self._content(p) for p in changed if _same_kind(p, link.path) for name in names)

    def _read(self, path: str) -> bytes:
        blob = self._blob(path)
        return (self._checkout.read(path, blob) if blob else None) or b""

    def _blob(self, path: str) -> str | None:
        return self._checkout.blobs([path])[path]

    def _new_copy(self, link: Link, origin: str | None) -> str | None:
        """A path at which the linked blob has turned up, in a rename that git cannot see yet."""
        tracked = [path for path, blob in self._tracked.items() if blob == link.blob]
        blobs = self._checkout.blobs(tracked + [p for p in self._untracked() if _same_kind(p, link.path)])
        for path in _nearest_first(blobs, link.path):
            if blobs[path] == link.blob and (origin is None or self._at(origin)._blob(path) is None):
                return path
        return None

    def _follow_region(
        self, link: Link, index: int, region: Region, place: Location, origin: str | None
    ) -> Location:
        likeliest = self._likeliest(self._candidates(link, region, place, origin), region)
        for path in self._resembling(likeliest, link, region):
            if self._regions.is_late():
                break
            if _is_test(path) and not _is_test(place.path):
                continue  # A test defines its own `fetch`.
            found = self.judge_in(link, path)[index]
            move = _LookAlike(region, place, found, origin is not None)
            if rank(found) >= rank(place) or any(rule(move) for rule in _LOOK_ALIKE_RULES):
                continue
            if origin is None or self._is_new(link, index, found, origin):
                place = found
        return place

    def _candidates(self, link: Link, region: Region, left: Location, origin: str | None) -> list[str]:
        """The files that a region may have gone to, nearest first."""
        paths = set(self._holding_word(region.symbol[-1], left.path, origin) if region.symbol else ())
        if link.is_note:
            paths.update(filter(is_instructions, [*self._changes(origin), *self._untracked()]))
        if left.blob is None:
            name = PurePosixPath(left.path).name
            paths.update(path for path in self._tracked if path.rpartition("/")[2] == name)
            paths.update(self._untracked(), filter(None, self._changes(origin).values()))
        paths = {path for path in paths if path != left.path and _same_kind(path, left.path)}
        if paths and origin:
            paths &= self._changed_paths(origin)
        return _nearest_first(paths, left.path)

    def _likeliest(self, paths: list[str], region: Region) -> list[str]:
        """The nearest files, and those of the rest that define the symbol: many may only use it."""
        nearest, rest = paths[:_MOST_CANDIDATES], paths[_MOST_CANDIDATES:_MOST_SCANNED]
        if not (rest and region.symbol):
            return nearest
        self._checkout.blobs(rest)  # In one go, ahead of reading each.
        defining = (path for path in rest if _defines(self._content(path), region.symbol[-1].encode()))
        return nearest + list(islice(defining, _MOST_CANDIDATES))

    def _resembling(self, paths: list[str], link: Link, region: Region) -> list[str]:
        """Those with the region's name, or with half of its words. Parsing the others would find nothing."""
        then = self._regions.as_linked(link.blob) if paths else None
        first, last = region.lines
        words = _words(b" ".join((then or b"").splitlines()[first - 1 : last]))
        name = region.symbol[-1].encode() if region.symbol else None

        def resembles(path: str) -> bool:
            content = self._content(path)
            cannot_tell = not content or b"\0" in content
            return (
                cannot_tell
                or bool(name and name in content)
                or 2 * len(words & self._words(path)) >= len(words)
            )

        return list(filter(resembles, paths)) if words else paths

    def _is_new(self, link: Link, index: int, found: Location, origin: str) -> bool:
        """A look-alike that the other file held all along is not the evidence."""
        before = self._at(origin).judge_in(link, found.path)[index]
        return is_missing(before) and (found.finding.state != "stale" or before.finding.change == "gone")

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

    def _changed_paths(self, origin: str) -> set[str]:
        """Both ends of each change since `origin`, and the untracked files."""
        changes = self._changes(origin)
        return {*changes, *filter(None, changes.values()), *self._untracked()}

    def _holding_word(self, name: str, like: str, origin: str | None) -> list[str]:
        """Files of the same kind that hold this word. Those that are as at `origin` may be left out."""
        suffix = _suffix(like)
        # For a backlog, reading the changed files once is much quicker than starting git for each name.
        is_backlog = self._greps >= _GREPS_BEFORE_READING
        contents = self._changed_contents(origin, suffix) if origin and is_backlog else None
        if contents is None:
            return self._grep(name, suffix)
        # With the word in front, the search can skip ahead to it.
        word = re.escape(name.encode())
        whole_word = re.compile(rb"%b(?<!\w%b)(?!\w)" % (word, word))
        return [path for path, content in contents.items() if whole_word.search(content)]

    def _read_changed(self, origin: str, suffix: str) -> dict[str, bytes] | None:
        """None if there are too many such files, or one cannot be read."""
        paths = [path for path in self._changed_paths(origin) if path.endswith(suffix)]
        if len(paths) > _MOST_SCANNED:
            return None
        contents = {path: self._content(path) for path, blob in self._checkout.blobs(paths).items() if blob}
        return contents if all(contents.values()) else None

    def _grep(self, name: str, suffix: str) -> list[str]:
        self._greps += 1
        selector = self._checkout.selector or ("--untracked",)
        commit = isinstance(self._checkout, Commit)
        options, where = ((), selector) if commit else (selector, ())
        found = self._ask(
            "grep", "-z", "-l", "-I", "-w", "-F", *options, "-e", name, *where, "--", f"*{suffix}"
        )
        return [path.partition(":")[2] if commit else path for path in found]

    def _untracked(self) -> list[str]:
        if isinstance(self._checkout, Commit | Staged):
            return []
        found = self._ask("ls-files", "-z", "--others", "--exclude-standard")
        return [path for path in found if is_repository_path(path)][:_MOST_UNTRACKED]

    @functools.cached_property
    def _tracked(self) -> dict[str, str]:
        return (self._checkout if isinstance(self._checkout, Commit | Staged) else Staged(self._repo)).files

    def _ask(self, *command: str) -> list[str]:
        if command not in self._said:
            done = self._repo.git.call(*command, env={"GIT_LITERAL_PATHSPECS": "0"})
            # `grep` exits 1 when it finds nothing, and only warns of a blob that it cannot read.
            failed = done.returncode > 1 or b"unable to read" in done.stderr
            self._said[command] = None if failed else os.fsdecode(done.stdout).split("\0")[:-1]
        answer = self._said[command]
        if answer is None:
            self._regions.cache.gaps += 1
        return answer or []


def rank(place: Location) -> tuple[int, bool, float]:
    """Lower for a place that holds more of the evidence."""
    return SEVERITY[place.finding.state], place.finding.change == "gone", place.finding.changed_share


def _words(content: bytes) -> frozenset[bytes]:
    return frozenset(re.findall(rb"\w+", content))


def _defines(content: bytes, name: bytes) -> bool:
    if name not in content:
        return False
    definition = re.compile(_DEFINITION % re.escape(name))
    return any(definition.match(line) for line in content.split(b"\n") if name in line)


def _is_test(path: str) -> bool:
    return not {"test", "tests", "spec", "conftest"}.isdisjoint(re.split(r"[\W_]+", path.lower()))


def _same_kind(path: str, other: str) -> bool:
    return _suffix(path) == _suffix(other)


@functools.lru_cache(maxsize=10_000)
def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix


def _nearest_first(paths: Iterable[str], home: str) -> list[str]:
    """A file of the same name, then those whose folders differ least."""
    *folders, name = home.split("/")

    def distance(path: str) -> tuple[bool, int, str]:
        *others, other = path.split("/")
        return other != name, len(set(folders) ^ set(others)), path

    return sorted(paths, key=distance)
