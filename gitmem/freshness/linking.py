"""Ties a text to the code as it is in a checkout."""

from collections.abc import Sequence
from typing import Any

from gitmem.evidence.anchor import Anchor
from gitmem.freshness.blobs import Copies, may_be_encrypted
from gitmem.freshness.checkouts import Checkout, Commit, committed
from gitmem.freshness.citations import Citation, git_spelling
from gitmem.freshness.code_history import TRUNKS
from gitmem.freshness.regions import Location, holds, links_now
from gitmem.freshness.verdict_cache import VerdictCache, key_of
from gitmem.freshness.workers import for_each_file
from gitmem.freshness.working_tree import UNHASHED, WorkingTree, inner_repository
from gitmem.git.repository import Repository
from gitmem.store.fold import Revision
from gitmem.store.links import Link
from gitmem.util import limits
from gitmem.util.errors import InputError, LinkError
from gitmem.util.progress import Progress


def is_ignored(repo: Repository, path: str) -> bool:
    if repo.root is None or committed(repo).blobs([path])[path]:
        return False
    return not repo.git.call("check-ignore", "-q", f"./{path}", env={"GIT_LITERAL_PATHSPECS": "0"}).returncode


class Linker:
    def __init__(self, repo: Repository, checkout: Checkout, cache: VerdictCache) -> None:
        self._repo, self._checkout, self._cache = repo, checkout, cache
        self._copies = Copies(repo)
        self._prepared: dict[tuple[Citation, str, str | None], Anchor] = {}  # by citation, text and blob

    def link(self, citations: Sequence[Citation], text: str, *, allow_ignored: bool) -> tuple[Link, ...]:
        repo, links = self._repo, []
        cited = dict.fromkeys(map(self._respelled, citations))
        blobs = self._checkout.blobs([citation.path for citation in cited])
        for citation in cited:
            path, symbol, lines = citation
            blob = blobs[path]
            if blob is None:
                raise _no_file(repo, path)
            if not allow_ignored and is_ignored(repo, path):
                raise LinkError(
                    f"{path} is ignored by git, so a teammate would not have it.",
                    hint="Save the memory with `--scope private`, or link a tracked file.",
                )
            if blob.startswith(UNHASHED) and not is_ignored(repo, path):
                raise LinkError(
                    f"{path} is over {limits.HASHED_FILE_BYTES >> 20} MiB, and git does not have it as it is now.",
                    hint="Run `git add` on it first, or link the code that makes or reads it.",
                )
            anchor = self._anchor(citation, text, blob)
            stored = anchor and anchor.to_json() | _on_trunk(repo, self._cache, self._checkout, path, blob)
            link = Link(path, blob, symbol, lines, stored)
            links.append(link.as_encrypted() if may_be_encrypted(repo, path) else link)
        return tuple(links)

    def with_anchors(self, revision: Revision) -> Revision:
        """Work out the anchors of its encrypted files, as far as this clone can read the linked versions."""

        def anchored(link: Link) -> Link:
            found = self._work_out(link, revision.text) if link.is_encrypted else None
            return link._replace(anchor=found | (link.anchor or {})) if found else link

        versions = [one._replace(links=tuple(map(anchored, one.links))) for one in revision.versions]
        return revision._replace(versions=versions)

    def _work_out(self, link: Link, text: str) -> dict[str, Any] | None:
        key = key_of("anchor", link[:4], text)
        if self._cache.get(key) is None:
            content = self._copies.read(link.path, link.blob)
            if content is None:
                return None
            (anchor,) = _anchor_all(
                link.path, content, [(Citation(link.path, link.symbol, link.lines), text)]
            )
            self._cache.put(key, anchor.to_json() if anchor else {})
            self._cache.flush()
        return dict(self._cache.get(key))

    def prepare(self, wanted: Sequence[tuple[Citation, str]], progress: Progress | None) -> None:
        """Anchor many texts ahead of `link`, file by file. A mistake is left for `link` to report."""
        by_path: dict[str, list[tuple[Citation, str]]] = {}
        for citation, text in wanted:
            by_path.setdefault(citation.path, []).append((citation, text))
        blobs = self._checkout.blobs(by_path)
        jobs = [(p, self._checkout.read(p, blob) or b"", by_path[p]) for p, blob in blobs.items() if blob]
        self._prepared = {}
        for (path, _, items), anchors in for_each_file(_anchor_all, jobs, "Reading linked code", progress):
            for (citation, text), anchor in zip(items, anchors, strict=True):
                if anchor:
                    self._prepared[citation, text, blobs[path]] = anchor

    def _respelled(self, citation: Citation) -> Citation:
        if isinstance(self._checkout, WorkingTree):
            return citation._replace(path=git_spelling(self._repo, citation.path))
        return citation

    def _anchor(self, citation: Citation, text: str, blob: str) -> Anchor | None:
        from gitmem.evidence.anchoring import make_anchor
        from gitmem.evidence.reading import is_readable

        path, symbol, lines = citation
        anchor = self._prepared.pop((citation, text, blob), None)
        if anchor and blob in self._copies:
            return anchor
        content = self._checkout.read(path, blob)
        if content is None and (symbol or lines):
            raise _unreadable(path)
        content = content or b""  # Without its content, a file is compared whole.
        anchor = anchor or make_anchor(path, content, text, symbol=symbol, lines=lines)
        self._copies.keep(blob, content if is_readable(path, content) else b"")
        return anchor


def _anchor_all(path: str, content: bytes, wanted: list[tuple[Citation, str]]) -> list[Anchor | None]:
    from gitmem.evidence.anchoring import make_anchor

    anchors: list[Anchor | None] = []
    for citation, text in wanted:
        try:
            anchors.append(make_anchor(path, content, text, symbol=citation.symbol, lines=citation.lines))
        except InputError:
            anchors.append(None)
    return anchors


def cite_again(link: Link, places: list[Location]) -> list[Citation]:
    """How one would link the same code, which is at `places` now."""
    path, blob, finding, _ = places[0]
    lost = finding.change in ("gone", "unreadable") and finding.symbol and not finding.symbol_now
    if blob is None or (lost and (link.symbol or link.lines)):
        raise LinkError(f"{link} is gone from this checkout.", hint="Link the code that took its place.")
    if places[0].unread:
        raise _unreadable(path)
    if link.is_encrypted and (finding.symbol_now != finding.symbol or (link.lines and not finding.lines)):
        raise LinkError(  # Following it would store a name that only the encrypted file has.
            f"{link} has moved within an encrypted file.", hint="Link the code that took its place."
        )
    if link.lines and not finding.lines:
        return [Citation(path, finding.symbol_now or None)]  # The lines are gone, but not what held them.
    return [Citation(now.path, now.symbol, now.lines) for now in links_now(link, places) or [link]]


def still_quotes(link: Link, places: list[Location], text: str) -> bool:
    from gitmem.markdown.quotes import is_quote_of

    return is_quote_of(link.quote, text) and (places[0].unread or holds(places))


def _unreadable(path: str) -> LinkError:
    return LinkError(
        f"{path} cannot be read here: it is not fetched, or is encrypted.",
        hint="Get its content first, as with `git lfs pull` or `git-crypt unlock`.",
    )


def _no_file(repo: Repository, path: str) -> LinkError:
    inner = repo.root and inner_repository(repo.root, repo.root / path)
    if repo.root and inner:
        folder = inner.relative_to(repo.root).as_posix()
        return LinkError(
            f"{path} belongs to another repository, {folder}.",
            hint=f"Save the memory from inside {folder}, or link {folder} itself to follow its commit.",
        )
    return LinkError(
        f"There is no file {path} in this checkout.",
        hint="Give its path from the current folder.",
    )


def _on_trunk(
    repo: Repository, cache: VerdictCache, checkout: Checkout, path: str, blob: str
) -> dict[str, Any]:
    """The file as the trunk has it, if that differs. A shallow clone cannot ask its history about that."""
    tip = None if repo.head().branch in TRUNKS else checkout.tip()
    if tip is None:
        return {}
    key = key_of("trunk", tip, path)
    if cache.get(key) is None:
        refs = (f"refs/{kind}/{name}" for name in TRUNKS for kind in ("remotes/origin", "heads"))
        trunk = next(filter(None, map(repo.resolve, refs)), None)
        there = trunk and (Commit(repo, trunk).blobs([path])[path] or "")
        cache.put(key, [there])
        cache.flush()
    (on_trunk,) = cache.get(key)
    return {} if on_trunk in (None, blob) else {"trunk": on_trunk[:12]}
