"""When `init` or a push last contacted the remote, and why the remote refused it, if it did."""

import time
from contextlib import suppress
from pathlib import Path

from gitmem.git.repository import Repository

# With nothing to send, this is how often `git push` checks that the remote still has the ref.
_CHECK_SECONDS = 24 * 3600


def note(repo: Repository, refusal: str = "") -> None:
    with suppress(OSError):
        _file(repo).write_text(refusal, encoding="utf-8")


def forget(repo: Repository) -> None:
    _file(repo).unlink(missing_ok=True)


def has_happened(repo: Repository) -> bool:
    return _file(repo).exists()


def is_recent(repo: Repository) -> bool:
    try:
        return abs(time.time() - _file(repo).stat().st_mtime) < _CHECK_SECONDS
    except OSError:
        return False


def refusal(repo: Repository) -> tuple[str, str] | None:
    """The message and the hint."""
    with suppress(OSError):
        message, _, hint = _file(repo).read_text(encoding="utf-8", errors="replace").partition("\n")
        return (message, hint) if hint else None
    return None


def _file(repo: Repository) -> Path:
    return repo.common_dir / "gitmem" / "last-push"
