"""The real husky, lefthook and pre-commit. Each test needs its program on PATH."""

import os
import shutil
from pathlib import Path

import pytest

from gitmem_hooks import installer

PUSH = "pre-push refs/heads/main"


def husky(checkout):
    checkout.users_hook(".husky/pre-commit")
    checkout.users_hook(".husky/pre-push")
    return ["husky"], PUSH


def lefthook(checkout):
    checkout.users_hook("tools/pre-commit")
    checkout.users_hook("tools/pre-push")
    (checkout.root / "lefthook.yml").write_text(
        "pre-commit:\n  commands:\n    own:\n      run: tools/pre-commit </dev/null\n"
        "pre-push:\n  commands:\n    own:\n      run: tools/pre-push\n      use_stdin: true\n"
    )
    return ["lefthook", "install"], PUSH


def pre_commit(checkout):
    hooks = ""
    for name in ("pre-commit", "pre-push"):
        checkout.users_hook(f"tools/{name}")
        hooks += f"  - {{id: {name}, name: own, entry: tools/{name}, language: script, stages: [{name}]}}\n"
    (checkout.root / ".pre-commit-config.yaml").write_text(f"repos:\n- repo: local\n  hooks:\n{hooks}")
    return ["pre-commit", "install", "-t", "pre-commit", "-t", "pre-push"], "pre-push"


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


@pytest.fixture(params=[husky, lefthook, pre_commit])
def manager(request, checkout):
    command, on_push = request.param(checkout)
    need(command[0])
    checkout.commit()
    checkout.git("push", "-u", "origin", "main")

    def assert_both_run():
        checkout.commit()
        checkout.git("push")
        expected = ["gitmem pre-commit", f"gitmem {PUSH}", "user pre-commit", f"user {on_push}"]
        assert checkout.calls() == expected

    return lambda: checkout.run(*command), assert_both_run


def test_both_run_also_after_the_manager_reinstalls_itself(checkout, manager):
    install_manager, assert_both_run = manager
    install_manager()
    installer.install(checkout.root)
    assert checkout.git("status", "--porcelain").stdout == ""
    assert_both_run()
    install_manager()
    assert_both_run()
    # Only pre-commit's script loses something: the line that makes gitmem run last.
    assert all("a line to pre-commit's" in problem for problem in installer.inspect(checkout.root).problems)


def test_gitmem_does_not_run_for_a_push_that_the_manager_refuses(checkout, manager):
    manager[0]()
    installer.install(checkout.root)
    for folder in (".husky", "tools"):
        checkout.script(f"{folder}/pre-push", "exit 1")
    checkout.commit(), checkout.calls()
    assert checkout.git("push", check=False).returncode and checkout.calls() == []


def test_uninstall_restores_every_byte(checkout, manager):
    manager[0]()
    before = checkout.snapshot()
    installer.install(checkout.root)
    installer.uninstall(checkout.root)
    assert checkout.snapshot() == before


def test_a_manager_that_comes_second_needs_at_most_a_repair(checkout, manager):
    install_manager, assert_both_run = manager
    installer.install(checkout.root)
    install_manager()
    if installer.inspect(checkout.root).problems:
        installer.install(checkout.root)
    assert_both_run()
    installer.uninstall(checkout.root)
    checkout.commit()
    assert checkout.calls() == ["user pre-commit"]


def test_the_published_hooks_run_gitmem_and_pass_without_it(checkout, monkeypatch):
    need("pre-commit")
    shutil.copy(Path(__file__).parents[2] / ".pre-commit-hooks.yaml", checkout.root)
    checkout.commit()
    checkout.run("pre-commit", "try-repo", ".", "gitmem-pre-commit")
    assert checkout.calls() == []
    monkeypatch.setenv("PATH", str(checkout.program.parent), prepend=os.pathsep)
    checkout.run("pre-commit", "try-repo", ".", "gitmem-pre-commit")
    assert checkout.calls() == ["gitmem pre-commit"]


@pytest.mark.parametrize("local", [b"", b"colors: false", b"\xef\xbb\xbfcolors: false\r\n"])
def test_a_local_lefthook_file_comes_back_as_it_was(checkout, local):
    lefthook(checkout)
    (checkout.root / "lefthook-local.yml").write_bytes(local)
    before = checkout.snapshot()
    installer.install(checkout.root)
    installer.uninstall(checkout.root)
    assert checkout.snapshot() == before
