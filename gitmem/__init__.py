"""Memory for AI coding tools that lives in the repository. Start with `Memories.open()`."""

__version__ = "0.1.0"
__all__ = ["Draft", "GitmemError", "Link", "Memories", "Memory"]

# Hooks import this package on every git command, so nothing loads until it is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.core.memory import Memory
    from gitmem.core.saving import Draft
    from gitmem.memories import Memories
    from gitmem.store.links import Link
    from gitmem.util.errors import GitmemError
else:
    _HOMES = {
        "Draft": "core.saving",
        "GitmemError": "util.errors",
        "Link": "store.links",
        "Memories": "memories",
        "Memory": "core.memory",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'gitmem' has no attribute {name!r}")
        return getattr(__import__(f"gitmem.{_HOMES[name]}", fromlist=[name]), name)
