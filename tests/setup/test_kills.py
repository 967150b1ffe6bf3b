"""`init` and `setup` are killed before each change to a file in turn."""

import os
import shutil
import sys
from itertools import count

import pytest

from gitmem.git import user_files
from gitmem.setup import clients, connection, ledger
from gitmem_hooks import installer

pytestmark = [
    pytest.mark.skipif(os.name == "nt", reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
KILLED = 9


def is_killed(work, step):
    """Runs `work` in a fork that dies, with no clean-up, just before its `step`th rename or deletion."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, KILLED)
        return status == KILLED
    steps = count()

    def watch(event, arguments):
        is_change = event == "os.rename" or (event == "os.remove" and os.path.lexists(arguments[0]))
        if is_change and next(steps) == step:
            os._exit(KILLED)

    sys.addaudithook(watch)
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("work", [installer.install, installer.uninstall])
def test_the_users_hook_always_runs_and_uninstall_leaves_nothing(project, work):
    git = project.root / ".git"
    project.write({"tools/check": "#!/bin/sh\necho mine\n"})
    (project.root / "tools/check").chmod(0o755)
    (git / "hooks/pre-commit").symlink_to("../../tools/check")
    shutil.copy(project.root / "tools/check", git / "hooks/post-merge")
    before = files_in(project.root)

    for step in count():
        if work is installer.uninstall:
            installer.install(project.root)
        if not is_killed(lambda: work(project.root), step):
            break
        for name in ("pre-commit", "post-merge"):
            assert project.git("-c", f"alias.run=!GITMEM_OFF=1 .git/hooks/{name}", "run") == "mine"
        if step % 2:
            installer.install(project.root)
        installer.uninstall(project.root)
        assert files_in(project.root) == before and not (git / "hooks.before-gitmem").exists()
        assert (git / "hooks/pre-commit").is_symlink()
    assert step > 0


def test_uninstall_knows_every_change_to_a_clients_files(home):
    user_files.write(home / ".claude.json", '{"theme": "dark"}')
    before = files_in(home)
    wanted = connection.wanted(clients.named("claude-code"), None, project=False)

    for step in count():
        if not is_killed(lambda: ledger.apply(wanted), step):
            break
        if step % 2:
            ledger.apply(wanted)
        ledger.undo(lambda owner, root: True, write=True)
        assert files_in(home) == before, step
    assert step > len(wanted)
