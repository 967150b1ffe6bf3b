import os
import shutil
import subprocess

import pytest

from gitmem.setup.shell import SCRIPTS
from gitmem_cli.manual import completions


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("doc", ["doctor"]),
        ("help doc", ["doctor"]),
        ("connect --yes cl", ["claude-code", "claude-desktop"]),
        ("connect codex c", []),
        ("recall why --kind p", ["pitfall"]),
        ("projects re", ["remove"]),
        ("doctor --f", ["--fix"]),
        ("remember text -f ", []),
    ],
)
def test_completions(typed, expected):
    assert completions(typed.split(" ")) == expected


def test_ids_are_completed(project, memories, monkeypatch):
    saved = memories.remember("Deploys need the VPN.").memory
    monkeypatch.chdir(project.root)

    assert completions(["forget", "--reason", "old", ""]) == [saved.short_id]


@pytest.mark.skipif(os.name == "nt", reason="runs bash")
def test_bash_completes_after_git_mem():
    script = (
        SCRIPTS["bash"] + 'COMP_WORDS=(git mem connect ge); COMP_CWORD=3; _git_mem; echo "${COMPREPLY[@]}"'
    )

    assert subprocess.check_output(["bash", "-c", script], text=True).split() == ["gemini-cli"]


@pytest.mark.skipif(os.name == "nt" or not shutil.which("man"), reason="needs man")
def test_git_finds_the_man_page_after_setup(project, monkeypatch):
    monkeypatch.delenv("MANPATH", raising=False)
    project.mem("setup", "--yes")

    page = project.mem("--help").stdout

    assert "--replaces" in page and "git mem projects add" in page
