"""The literature archive."""

from gitmem.mcp.server import Server

TOOL_SET = "archive"


def register(server: Server) -> None:
    from gitmem.collections.archive import entries, replies
    from gitmem.core.render.memory import TOOLS, line
    from gitmem.core.render.recall import recalled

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
            added = entries.add(
                ws, text, source=source, evidence=evidence, kind=kind, tags=tags or (), replaces=replaces
            )
        return replies.added(added)

    @server.reads
    def archive_recall(query: str, limit: int = 8, kind: str | None = None, tag: str | None = None) -> str:
        """Search the literature archive by meaning."""
        with server.workspace() as ws:
            found = entries.recall(ws, query, limit=limit, kind=kind, tags=[tag] if tag else ())
        return recalled(found, TOOLS)

    @server.reads
    def archive_source(source: str) -> str:
        """List the entries for a DOI, arXiv id or URL, rejected ones too. Use it before reading a source."""
        with server.workspace() as ws:
            found = entries.listed(ws, source=source)
        return "\n".join(map(line, found)) or "The archive has nothing from this source."
