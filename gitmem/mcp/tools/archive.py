"""The literature archive."""

from gitmem.collections import archive
from gitmem.core.lookup import Filter
from gitmem.core.render.memory import TOOLS, line
from gitmem.core.render.recall import recalled
from gitmem.mcp.server import Server


def register(server: Server) -> None:
    @server.writes
    def archive_add(
        text: str,
        source: str | None = None,
        evidence: str | None = None,
        kind: str | None = None,
        tags: list[str] | None = None,
        replaces: str | None = None,
    ) -> str:
        """Save what a publication says. source: its DOI, arXiv id or URL. evidence: how much you read: full,
        abstract or unverified. kind: finding, method, survey, resource, gap, lead or rejected."""
        with server.workspace() as ws:
            added = archive.add(
                ws, text, source=source, evidence=evidence, kind=kind, tags=tags or (), replaces=replaces
            )
        return added.text()

    @server.reads
    def archive_recall(query: str, limit: int = 8, kind: str | None = None, tag: str | None = None) -> str:
        """Search the literature archive by meaning."""
        from gitmem.core.recall import recall

        with server.workspace() as ws:
            among = Filter(kind, [tag] if tag else (), collection="archive")
            found = recall(ws, query, among, limit=limit)
        return recalled(found, TOOLS)

    @server.reads
    def archive_source(source: str) -> str:
        """List the entries for a DOI, arXiv id or URL, rejected ones too. Use it before reading a source."""
        with server.workspace() as ws:
            found = archive.listed(ws, source=source)
        return "\n".join(map(line, found)) or "The archive has nothing from this source."
