"""Resolves conflict markers in the section, which a host's merge or a clone without the driver leaves."""

from gitmem.core.views import views
from gitmem.core.workspace import Workspace
from gitmem.section.document import Document, parse
from gitmem.section.entry import Entry, SectionError, said_by
from gitmem.section.files import Reader, decode, in_index
from gitmem.section.merging import conflict_sides, merge_lines
from gitmem.store.cache import queries


def repairing(ws: Workspace, read: Reader) -> Reader:
    def reader(name: str) -> tuple[str, bytes | None]:
        path, content = read(name)
        sides = conflict_sides(decode(path, content)) if content and b"<<<<<<<" in content else None
        return path, _resolved(ws, path, *_documents(path, *sides)).encode() if sides else content

    return reader


def _documents(path: str, our_text: str, their_text: str) -> tuple[Document, Document]:
    ours, theirs = parse(our_text, path), parse(their_text, path)
    if not (ours and theirs) or _prose(ours) != _prose(theirs):
        raise SectionError(
            f"A conflict in the gitmem section of {path} takes in more than the list of memories.",
            hint="Resolve the conflicts in the other text, then run `git mem sync` again.",
        )
    return ours, theirs


def _resolved(ws: Workspace, path: str, ours: Document, theirs: Document) -> str:
    base = parse(decode(path, in_index(ws.repo, 1)(path)[1]), path)
    merged, disputed = merge_lines(base.lines if base else (), ours.lines, theirs.lines)
    one_sided = {line.id for line in set(ours.lines) ^ set(theirs.lines)}
    known = {view.record.id: view for view in views(ws, queries.team_memories(ws.cache, one_sided))}

    def preference(line: Entry) -> tuple[bool, bool]:
        """Words that a person typed exist nowhere else."""
        view = known.get(line.id)
        return (
            not (view and said_by(line, view.record)),
            bool(view and view.revision in line.revisions_in(view.record)),
        )

    settled = [max(filter(None, sides[1:]), key=preference) for sides in disputed]
    # Without a base, or against an edit, only the memory itself says that a deletion was meant.
    doubtful = {line.id for line in settled} if base else one_sided
    retired = {id for id in doubtful if id in known and known[id].memory.state != "active"}
    return ours.holding(line for line in merged + settled if line.id not in retired).render()


def _prose(document: Document) -> list[str]:
    return document.holding(()).render().split()
