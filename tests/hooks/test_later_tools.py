"""Tools that come after `init`, and a clone that moves: nobody's hook may stop, or run for ever."""

import shutil

import pytest

from gitmem_hooks import installer

PUSH = "pre-push refs/heads/main"
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")


@pytest.fixture(params=[".git/hooks", ".githooks"])
def users_folder(request, checkout):
    if request.param == ".githooks":
        checkout.git("config", "core.hooksPath", ".githooks")
    return request.param


def hooks_folder(checkout):
    """Where a tool that asks git puts its hook."""
    if installer.inspect(checkout.root).method == "config":
        pytest.skip("this git needs no hook files")
    return checkout.root / checkout.git("rev-parse", "--git-path", "hooks").stdout.strip()


def push(checkout):
    checkout.commit()
    checkout.calls()
    checkout.git("push", "origin", "main")
    return checkout.calls()


def large_files(checkout):
    return sorted(file.read_text() for file in checkout.root.parent.glob("remote.git/lfs/objects/*/*/*"))


def large_files_after_adding(checkout, name):
    (checkout.root / name).write_text(name)
    push(checkout)
    return large_files(checkout)


def start_lfs(checkout):
    checkout.git("remote", "set-url", "origin", (checkout.root.parent / "remote.git").as_uri())
    done = checkout.git("lfs", "install", check=False)
    checkout.git("lfs", "track", "*.bin")
    return done


@needs_lfs
@pytest.mark.parametrize("lfs_first", [False, True])
def test_large_files_are_pushed_with_gitmem_and_after_it(checkout, users_folder, lfs_first):
    if lfs_first:
        start_lfs(checkout)
    installer.install(checkout.root)
    done = start_lfs(checkout)
    assert done.returncode == 0 or "there is nothing to merge" in done.stdout + done.stderr
    assert large_files_after_adding(checkout, "a.bin") == ["a.bin"]
    assert push(checkout) == [f"gitmem {PUSH}"] and installer.inspect(checkout.root).problems == []

    (checkout.root / "b.bin").write_text("b.bin")
    checkout.commit()
    installer.uninstall(checkout.root)
    checkout.git("push", "origin", "main")
    assert large_files(checkout) == ["a.bin", "b.bin"]


@needs_lfs
def test_lfs_that_forces_its_way_in_is_kept_by_the_repair(checkout, users_folder):
    installer.install(checkout.root)
    start_lfs(checkout)
    checkout.git("lfs", "update", "--force")
    installer.install(checkout.root)
    assert large_files_after_adding(checkout, "a.bin") == ["a.bin"]
    assert push(checkout) == [f"gitmem {PUSH}"]


def rename_and_call(checkout, new_name, call):
    folder = hooks_folder(checkout)
    (folder / new_name).parent.mkdir(exist_ok=True)
    (folder / "pre-push").replace(folder / new_name)
    checkout.script(folder / "pre-push", f'echo tool >> "{checkout.log}"\n{call} "$@"')


@pytest.mark.parametrize(
    ("new_name", "call"),
    [
        ("pre-push.orig", '"$0.orig"'),
        ("pre-push.d/00-earlier", '"$(dirname "$0")"/pre-push.d/00-*'),
        ("pre-push.orig", '"$0".or?g'),  # Nothing shows that this one calls ours.
    ],
)
def test_a_tool_that_renames_our_hook_and_calls_it(checkout, users_folder, new_name, call):
    checkout.users_hook(f"{users_folder}/pre-push")
    installer.install(checkout.root)
    rename_and_call(checkout, new_name, call)
    everyone_once = [f"gitmem {PUSH}", "tool", f"user {PUSH}"]
    assert push(checkout) == everyone_once
    installer.install(checkout.root)
    assert installer.inspect(checkout.root).problems == []
    assert [line.replace(".orig", "") for line in push(checkout)] == everyone_once
    installer.uninstall(checkout.root)
    assert [line.split()[0] for line in push(checkout)][-1] == "user"


def test_a_circle_of_hooks_ends(checkout):
    installer.install(checkout.root)
    checkout.script(".git/hooks.before-gitmem/pre-push", f'"{hooks_folder(checkout)}/pre-push" "$@"')
    assert push(checkout) == [f"gitmem {PUSH}"]


def test_a_tool_may_still_call_the_script_that_it_renamed_after_uninstall(checkout):
    installer.install(checkout.root)
    rename_and_call(checkout, "pre-push.orig", '"$0.orig"')
    installer.uninstall(checkout.root)
    assert push(checkout) == ["tool"]


def test_a_hook_that_replaces_a_forwarder_is_never_lost(checkout):
    checkout.git("config", "core.hooksPath", ".githooks")
    checkout.users_hook(".githooks/pre-push")
    installer.install(checkout.root)
    checkout.script(hooks_folder(checkout) / "pre-push", f'echo tool >> "{checkout.log}"')
    installer.install(checkout.root)
    assert push(checkout) == [f"gitmem {PUSH}", "tool", f"user {PUSH}"]
    assert "hooks.added-later" in "".join(installer.uninstall(checkout.root))
    assert "echo tool" in (checkout.root / ".git/hooks.added-later/pre-push").read_text()


def test_everyones_hooks_survive_a_move_of_the_clone(checkout, users_folder):
    checkout.users_hook(f"{users_folder}/pre-push")
    installer.install(checkout.root)
    checkout.root = checkout.root.rename(checkout.root.with_name("moved"))
    assert push(checkout) == [f"gitmem {PUSH}", f"user {PUSH}"]

    checkout.git("worktree", "add", "-q", "../linked")
    checkout.git("-C", "../linked", "push", "origin", "main:other")
    assert f"user {PUSH}" in checkout.calls()


def test_git_mem_runs_under_a_short_path_and_in_the_callers_folder(checkout):
    checkout.script(checkout.program, 'echo "${PWD##*/} $*"')
    (checkout.root / "src").mkdir()
    assert checkout.git("mem", "hook", check=False).returncode
    installer.install(checkout.root)
    assert checkout.git("-C", "src", "mem", "hook").stdout == "src hook\n"


def test_the_users_own_alias_stays(checkout):
    checkout.git("config", "--global", "alias.mem", "log")
    installer.install(checkout.root)
    assert checkout.git("config", "--get-all", "alias.mem").stdout == "log\n"
