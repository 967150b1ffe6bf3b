"""Hooks that gave up their place: ours, which a tool renamed and may call from its own, and theirs, which we move."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from gitmem.util.files import draft_beside, replace_file
from gitmem_hooks import GIT_HOOKS
from gitmem_hooks.installer import scripts
from gitmem_hooks.installer.steps import read, write

_LARGEST_SCRIPT_BYTES = 2**16


def copies(slot: Path) -> list[Path]:
    """Our scripts for the same hook as `slot`: beside it, one folder down, or in `hooks.old`."""
    parent = slot.parent.parent
    files = sorted([*parent.glob("hooks*/*"), *parent.glob("hooks*/*/*")])
    return [
        file
        for file in files
        if file != slot
        and scripts.KEPT_FOLDER not in file.parts
        and is_ours(file)
        and f" hook git {slot.name} " in read(file)
    ]


def our_place(slot: Path) -> Path:
    """`slot`, unless another tool's script there calls a copy of ours: its code has the new suffix or folder."""
    if not is_taken(slot):
        return slot
    code = re.sub(r"(?m)^\s*#.*", "", read(slot))
    for copy in copies(slot):
        new_part = copy.parent.name
        if copy.is_relative_to(slot.parent):
            new_part = copy.relative_to(slot.parent).parts[0].removeprefix(slot.name)
        if re.search(rf"{re.escape(new_part)}\b", code):
            return copy
    return slot


def is_taken(slot: Path) -> bool:
    return os.path.lexists(slot) and not is_ours(slot)


def is_ours(file: Path) -> bool:
    if file.is_symlink() or not file.is_file() or file.stat().st_size > _LARGEST_SCRIPT_BYTES:
        return False
    return scripts.SIGNATURE in read(file)


def renew(slot: Path, script: str) -> None:
    """What others added to our script stays."""
    write(slot, script + scripts.additions(read(slot)), executable=True)


def take_place(slot: Path, kept: Path, script: str) -> None:
    """Move a hook to a folder beside its own, with links to its old neighbours, and put `script` in its place.

    It is copied first and replaced last, so it runs whenever we are killed.
    """
    kept.parent.mkdir(exist_ok=True)
    draft = draft_beside(kept)
    shutil.copy2(slot, draft, follow_symlinks=False)
    draft.replace(kept)
    for neighbour in slot.parent.iterdir():
        if neighbour.name not in GIT_HOOKS and neighbour.suffix not in (".sample", ".legacy"):
            # Windows allows links only in developer mode, and few hooks need them.
            with suppress(OSError):
                (kept.parent / neighbour.name).symlink_to(Path("..", "hooks", neighbour.name))
    replace_file(slot, script.encode(errors="surrogateescape"), executable=True)


def is_copy(kept: Path, slot: Path) -> bool:
    """Whether `take_place` was killed before its last step."""
    return os.path.lexists(kept) and is_taken(slot) and read(kept) == read(slot)
