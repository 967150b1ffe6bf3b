"""The files that ship beside the package."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import gitmem
from gitmem.setup import clients, connection

TOP = Path(__file__).parents[2]
posix_only = pytest.mark.skipif(os.name == "nt", reason="runs shell scripts")


def test_the_plugin_holds_what_connect_writes():
    claude = clients.named("claude-code")
    hooks = {
        entry.keys[1]: [entry.value]
        for entry in connection.hook_entries(claude.hooks, connection.HOOK_COMMAND)
    }

    assert json.loads((connection.PLUGIN / "hooks/hooks.json").read_text()) == {"hooks": hooks}
    assert (
        json.loads((connection.PLUGIN / ".mcp.json").read_text())
        == connection.snippet(claude, None, project=True)[0]
    )


def test_the_skill_meets_the_specification():
    header = yaml.safe_load((connection.PLUGIN / "skills" / connection.SKILL).read_text().split("---")[1])

    assert header["name"] == connection.SKILL.parent.name
    assert 0 < len(header["description"]) <= 1024


def prepare_release(folder, tag):
    for name in ("server.json", "README.md", "install.sh", "install.ps1", "gitmem/__init__.py"):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(TOP / name, folder / name)
    shutil.copytree(connection.PLUGIN, folder / "gitmem/plugin")
    command = [sys.executable, TOP / ".github/prepare_release.py", tag, "example/memory"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_release_fills_in_its_owner(tmp_path):
    tag = f"v{gitmem.__version__}"

    assert prepare_release(tmp_path, tag).stderr == ""
    assert json.loads((tmp_path / "server.json").read_text())["name"] == "io.github.example/gitmem"
    assert "mcp-name: io.github.example/gitmem" in (tmp_path / "README.md").read_text("utf-8")
    assert f"git+https://github.com/example/memory@{tag}" in (tmp_path / "install.ps1").read_text()


def test_a_release_stops_when_the_tag_disagrees(tmp_path):
    result = prepare_release(tmp_path, "v99.0.0")

    assert result.returncode == 1
    assert "plugin.json has" in result.stderr


@pytest.fixture
def install(tmp_path):
    """Run install.sh with a uv and a git-mem that only print their arguments."""
    (folder := tmp_path / "my bin").mkdir()
    (folder / "uv").write_text('#!/bin/sh\nif [ "$2" = dir ]; then dirname "$0"; else echo "uv $*"; fi\n')
    (folder / "git-mem").write_text('#!/bin/sh\necho "git-mem $*"\n')
    for script in folder.iterdir():
        script.chmod(0o755)
    env = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}
    return lambda *args: subprocess.run(
        ["sh", TOP / "install.sh", *args], env=env, cwd=tmp_path, capture_output=True, text=True
    )


@posix_only
@pytest.mark.parametrize(
    ("args", "source"),
    [
        ((), str(TOP)),
        (("https://example.com/a.git",), "git+https://example.com/a.git"),
        (("git@example.com:team/a.git",), "git+ssh://git@example.com/team/a.git"),
        (("my bin",), "/my bin"),
    ],
)
def test_the_installer_installs_its_source_then_runs_setup(install, args, source):
    installed, set_up = install(*args, "--yes").stdout.splitlines()

    assert installed.startswith("uv tool install") and installed.endswith(source)
    assert set_up == "git-mem setup --yes"


@posix_only
def test_the_installer_never_looks_a_name_up(install):
    result = install("gitmem")

    assert (result.returncode, result.stdout) == (1, "")


@posix_only
def test_the_installer_offers_pip_when_it_cannot_get_uv(tmp_path):
    for name in ("git", "dirname", "grep"):
        (tmp_path / name).symlink_to(shutil.which(name))
    env = {"PATH": str(tmp_path), "HOME": str(tmp_path)}
    result = subprocess.run(["/bin/sh", TOP / "install.sh"], env=env, capture_output=True, text=True)

    assert result.returncode == 1 and f"pip install '{TOP}' && git mem setup" in result.stderr


@posix_only
def test_the_installer_says_why_alpine_cannot_have_it(install, tmp_path):
    (tmp_path / "my bin/ldd").write_text("#!/bin/sh\necho 'musl libc (x86_64)' >&2\nexit 1\n")
    (tmp_path / "my bin/ldd").chmod(0o755)
    result = install()

    assert (result.returncode, result.stdout) == (1, "") and "musl" in result.stderr
