import os
import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def home(scratch_home, monkeypatch):
    """A user who has git-mem in ~/.local/bin, as uv puts it, and none of the developer's clients."""
    monkeypatch.delenv("GEMINI_CLI_HOME", raising=False)
    monkeypatch.delenv("COPILOT_HOME", raising=False)
    monkeypatch.setenv("SHELL", "/bin/bash")
    if os.name != "nt":
        (folder := scratch_home / ".local/bin").mkdir(parents=True)
        (folder / "git-mem").symlink_to(Path(sys.executable).with_name("git-mem"))
        (folder / "git").symlink_to(shutil.which("git"))
        monkeypatch.setenv("PATH", f"{folder}:/usr/bin:/bin")
    return scratch_home
