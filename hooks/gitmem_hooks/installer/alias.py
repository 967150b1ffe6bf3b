"""Makes `git mem` work under a short PATH, as a desktop app has. Git tries an alias only if it finds no git-mem.

The agent hooks in a project's files and in the plugin need it, since they can hold no path of this machine.
"""

import shlex
from collections.abc import Iterator
from functools import partial

from gitmem_hooks.installer import scripts
from gitmem_hooks.installer.steps import Site, Step

_KEY = "alias.mem"
# Git runs an alias at the top of the checkout.
_START = '!cd "./$GIT_PREFIX" && '


def install(site: Site) -> Iterator[Step]:
    wanted, found = _START + shlex.quote(scripts.executable()), site.config(_KEY)
    if found != [wanted] and all(value.startswith(_START) for value in found):
        yield Step(
            f"Set {_KEY} in this repository, so that `git mem` also works in apps whose PATH lacks it",
            lambda: site.git.run("config", "--local", "--replace-all", _KEY, wanted),
        )


def uninstall(site: Site) -> Iterator[Step]:
    for value in site.config(_KEY, "--local"):
        if value.startswith(_START):
            yield Step(
                f"Unset {_KEY}",
                partial(site.git.run, "config", "--local", "--fixed-value", "--unset-all", _KEY, value),
            )
