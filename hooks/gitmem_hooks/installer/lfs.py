"""Git LFS installs its hooks only where there is none. Where ours is in its way, ours does its part."""

from collections.abc import Iterator
from pathlib import Path

from gitmem_hooks.installer.steps import Site, Step, read

HOOKS = ("pre-push", "post-checkout", "post-merge", "post-commit")
# LFS sets the first in each repository that it works in. `git lfs uninstall` removes the second.
_SETTINGS = ("lfs.repositoryformatversion", "filter.lfs.clean")
IN_USE = " && ".join(f"git config {key} >/dev/null" for key in _SETTINGS)


def _is_in_use(site: Site) -> bool:
    return all(site.config(key) for key in _SETTINGS)


def is_its_script(path: Path) -> bool:
    lines = read(path).splitlines()
    return len(lines) == 3 and lines[-1].startswith("git lfs ")


def hand_back(site: Site) -> Iterator[Step]:
    """Without this, a push right after our script goes would lack the large files."""
    if " hook git pre-push " in _pre_push_script(site) and _is_in_use(site):
        # It leaves any other hook alone, and then fails.
        yield Step("Let Git LFS install its own hooks", lambda: site.git.call("lfs", "update"))


def _pre_push_script(site: Site) -> str:
    return read(site.root / site.git.text("rev-parse", "--git-path", "hooks/pre-push"))
