"""Changing a memory. Nothing is deleted."""

from typing import Annotated

from typer import Argument

from gitmem.core.render.memory import line, where_it_applies
from gitmem_cli.options import (
    AllowSecret,
    Everywhere,
    Id,
    Ids,
    Json,
    Links,
    Reason,
    new_app,
    open_for,
    open_memories,
)
from gitmem_cli.terminal import report

GROUP = "Change"
app = new_app()


@app.command()
def confirm(id: Id, files: Links = None, reason: Reason = None, json: Json = False) -> None:
    """Say that a memory is true of the code as it is now."""
    with open_memories() as memories:
        memory = memories.confirm(id, files=files, reason=reason)
    report(memory, f"Confirmed {line(memory)}", as_json=json)


@app.command()
def edit(
    id: Id,
    text: Annotated[str, Argument(metavar="TEXT", help="The whole new text.")],
    files: Links = None,
    reason: Reason = None,
    everywhere: Everywhere = False,
    allow_secret: AllowSecret = False,
    json: Json = False,
) -> None:
    """Change a memory's text, and keep its id."""
    with open_for(id) as memories:
        memory = memories.edit(
            id, text, files=files, reason=reason, everywhere=everywhere, allow_secret=allow_secret
        )
    report(memory, f"Edited {line(memory)}", as_json=json)


@app.command()
def replace(
    old: Annotated[str, Argument(metavar="OLD", help="The id of the memory to retire.")],
    new: Annotated[str, Argument(metavar="NEW", help="The id of its successor.")],
    reason: Reason = None,
    everywhere: Everywhere = False,
    json: Json = False,
) -> None:
    """Retire a memory in favour of another. For a new text, use `remember --replaces`."""
    with open_for(old, new) as memories:
        both = before, after = memories.replace(old, new, reason=reason, everywhere=everywhere)
    where = "" if everywhere else where_it_applies(before)
    report({"memories": both}, f"Replaced [{before.short_id}] with [{after.short_id}]{where}", as_json=json)


@app.command()
def forget(ids: Ids, reason: Reason = None, everywhere: Everywhere = False, json: Json = False) -> None:
    """Hide memories from recall; history keeps them."""
    with open_for(*ids) as memories:
        found = memories.forget(*ids, reason=reason, everywhere=everywhere)
    rows = [f"Forgot [{memory.short_id}]{'' if everywhere else where_it_applies(memory)}" for memory in found]
    rows.append(f"To undo: git mem restore {' '.join(memory.short_id for memory in found)}")
    report({"memories": found}, "\n".join(rows), as_json=json)


@app.command()
def restore(ids: Ids, reason: Reason = None, json: Json = False) -> None:
    """Bring back retired memories, or undo an answer to settle."""
    from gitmem.core.lookup import find
    from gitmem.core.stamps import successors
    from gitmem.memories import current
    from gitmem.upkeep.inbox.replies import still_active

    with open_for(*ids) as memories:
        with current(memories) as ws:
            replacements = [new for id in ids for new in successors(ws, find(ws, id).memory).values()]
        found = memories.restore(*ids, reason=reason)
    rows = [*(f"Restored {line(memory)}" for memory in found), *still_active(replacements)]
    report({"memories": found}, "\n".join(rows), as_json=json)
