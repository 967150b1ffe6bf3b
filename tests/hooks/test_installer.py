"""These run under whichever method the git on PATH gets."""

import shutil

import pytest

from gitmem_hooks import REFUSED, installer
from gitmem_hooks.installer import scripts

BOTH_ON_PUSH = ["gitmem pre-push refs/heads/main", "user pre-push refs/heads/main"]


def in_git_directory(checkout):
    return ".git/hooks"


def tracked_hooks_path(checkout):
    checkout.git("config", "core.hooksPath", ".githooks")
    return ".githooks"


def global_hooks_path(checkout):
    checkout.git("config", "--global", "core.hooksPath", str(checkout.root / "shared hooks"))
    return "shared hooks"


def linked_hooks_folder(checkout):
    (checkout.root / ".git/hooks").rename(checkout.root / "tools")
    (checkout.root / ".git/hooks").symlink_to("../tools")
    return "tools"


@pytest.fixture(params=[in_git_directory, tracked_hooks_path, global_hooks_path, linked_hooks_folder])
def folder(request, checkout):
    folder = request.param(checkout)
    for name in ("pre-push", "commit-msg"):
        checkout.users_hook(f"{folder}/{name}")
    checkout.commit()
    checkout.calls()
    return folder


@pytest.fixture
def old_git(checkout):
    if installer.inspect(checkout.root).method == "config":
        pytest.skip("this git needs no hook files")


def test_both_hooks_run_and_both_get_stdin(checkout, folder):
    installer.install(checkout.root)
    assert checkout.git("status", "--porcelain").stdout == ""
    checkout.commit()
    assert checkout.calls() == ["gitmem pre-commit", "user commit-msg"]
    checkout.git("push", "origin", "main")
    assert checkout.calls() == BOTH_ON_PUSH


def test_plan_changes_nothing_install_repeats_and_uninstall_restores_every_byte(checkout, folder):
    before = checkout.snapshot()
    plan = installer.plan(checkout.root)
    assert not installer.inspect(checkout.root).installed
    assert checkout.snapshot() == before
    assert installer.install(checkout.root) == plan != []
    assert installer.install(checkout.root) == installer.inspect(checkout.root).problems == []
    assert installer.uninstall(checkout.root, dry_run=True) == installer.uninstall(checkout.root)
    assert checkout.snapshot() == before


def test_the_users_hook_still_refuses(checkout, folder):
    checkout.script(f"{folder}/pre-commit", "exit 1")
    installer.install(checkout.root)
    assert checkout.commit(check=False).returncode


def test_gitmem_does_not_run_for_a_push_that_the_users_hook_refuses(checkout, folder):
    checkout.script(f"{folder}/pre-push", "exit 1")
    installer.install(checkout.root)
    assert checkout.git("push", "origin", "main", check=False).returncode and checkout.calls() == []


def test_hooks_run_in_a_linked_worktree(checkout, folder):
    installer.install(checkout.root)
    checkout.git("worktree", "add", "-q", "../other")
    assert checkout.calls() == ["gitmem post-checkout"]
    checkout.git("-C", "../other", "commit", "--allow-empty", "-m", "Empty")
    assert checkout.calls() == ["gitmem pre-commit", "user commit-msg"]


@pytest.mark.parametrize("status", [1, 2, 127, REFUSED])
def test_only_a_deliberate_refusal_stops_a_commit(checkout, status):
    installer.install(checkout.root)
    checkout.exit_with(status)
    assert bool(checkout.commit(check=False).returncode) == (status == REFUSED)


def test_a_missing_program_is_silent_and_a_moved_one_is_reported(checkout, monkeypatch):
    monkeypatch.setattr(scripts, "executable", lambda: "/gone/git-mem")
    installer.install(checkout.root)
    assert checkout.commit().stderr == ""
    monkeypatch.setattr(scripts, "executable", checkout.program.as_posix)
    assert installer.inspect(checkout.root).problems
    installer.install(checkout.root)
    checkout.commit()
    assert checkout.calls() == ["gitmem pre-commit"]


def test_a_hook_still_finds_its_helpers_and_its_link_target(checkout):
    checkout.users_hook(".git/hooks/pre-commit.d/lint")
    checkout.script(".git/hooks/pre-commit", '"$0.d/lint"')
    checkout.users_hook("tools/push")
    (checkout.root / ".git/hooks/pre-push").symlink_to("../../tools/push")
    checkout.commit()
    checkout.calls()
    before = checkout.snapshot()
    installer.install(checkout.root)
    installer.uninstall(checkout.root)
    assert checkout.snapshot() == before
    installer.install(checkout.root)
    checkout.commit()
    checkout.git("push", "origin", "main")
    assert checkout.calls() == sorted([*BOTH_ON_PUSH, "gitmem pre-commit", "user lint"])


def test_lines_added_to_our_script_outlive_uninstall(checkout, old_git):
    checkout.users_hook(".git/hooks/pre-commit")
    checkout.users_hook("lint")
    installer.install(checkout.root)
    with open(checkout.root / ".git/hooks/pre-commit", "a") as script:
        script.write("./lint\n")
    assert installer.inspect(checkout.root).problems == []
    installer.uninstall(checkout.root)
    checkout.commit()
    assert checkout.calls() == ["user lint", "user pre-commit"]


def test_an_overwritten_script_is_reported_and_repaired(checkout, old_git):
    checkout.script(".git/hooks/pre-push", "exit 1")
    installer.install(checkout.root)
    checkout.users_hook(".git/hooks/pre-push")
    assert len(installer.inspect(checkout.root).problems) == 1
    installer.install(checkout.root)
    checkout.git("push", "origin", "main")
    assert checkout.calls() == BOTH_ON_PUSH


def test_a_bare_repository_needs_nothing(checkout):
    assert installer.install(checkout.root.parent / "remote.git") == []


def test_a_hooks_folder_that_we_made_goes_again(checkout):
    shutil.rmtree(checkout.root / ".git/hooks")
    before = checkout.snapshot()
    installer.install(checkout.root)
    installer.uninstall(checkout.root)
    assert checkout.snapshot() == before
